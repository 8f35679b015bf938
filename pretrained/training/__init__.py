"""The trainer, and the recipe that made the bundled weights."""
