"""Where weights come from: the bundled translator, its tokenizer, and the trainer that made both."""

from typing import TYPE_CHECKING

from . import folder
from .files import read_lines
from .findings import Finding, load_findings, save_findings
from .run import Run
from .translator import Translator

if TYPE_CHECKING:  # it loads only for those who ask for it
    from . import training

__all__ = [
    "Finding",
    "Run",
    "Translator",
    "folder",
    "load_findings",
    "read_lines",
    "save_findings",
    "training",
]
