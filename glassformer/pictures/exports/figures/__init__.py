"""What is on show, as a figure for a paper. Each kind of panel has one renderer here."""

from .figure import drawn, saved

__all__ = ["drawn", "saved"]
