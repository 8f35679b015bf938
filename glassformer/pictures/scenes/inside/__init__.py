"""One block of the model: its place, its formula, its numbers and its source."""
