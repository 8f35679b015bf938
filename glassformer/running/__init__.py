"""From a request to a run: reading, switches, generation and the record."""
