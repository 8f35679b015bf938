"""The files that users bring: sentences, and pairs of them."""
