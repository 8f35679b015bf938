"""From text to token ids and back. A published checkpoint's own is read in hub/."""
