"""What a model's parts do, found by running it again or by watching it."""
