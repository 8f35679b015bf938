"""Timings, side by side with what they are measured against. docs/performance.md has the figures."""
