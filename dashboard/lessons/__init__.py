"""The guided tour: its stops, and the numbers that each one's text quotes."""
