"""What a visitor has chosen, and how each event changes it."""
