"""What is on show, as a page, a figure, or its numbers. docs/api.md describes the formats."""

from .api import export, figure
from .files import FORMATS

__all__ = ["FORMATS", "export", "figure"]
