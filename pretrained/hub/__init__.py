"""Published checkpoints, from the Hugging Face Hub or from a folder."""
