"""A run to take home: a page, a figure, or its numbers. docs/api.md describes the formats."""

from .files import FORMATS, contents, export

__all__ = ["FORMATS", "contents", "export"]
