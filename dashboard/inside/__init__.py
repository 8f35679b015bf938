"""What the Inside page shows for each block of the model."""
