"""The trainer, and the measures of what it made."""
