"""What a lecturer and a class share."""
