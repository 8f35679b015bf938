"""What each page shows, as pure functions of a run and a selection."""
