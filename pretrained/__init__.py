"""Where weights come from: the bundled translator and its trainer, and published checkpoints."""

from typing import TYPE_CHECKING

from . import folder
from .files import read_lines
from .findings import Finding, save_findings
from .loading import BUNDLED_NAME, load
from .model import Model
from .run import Run
from .words import split_words

if TYPE_CHECKING:  # it loads only for those who ask for it
    from . import training

__all__ = [
    "BUNDLED_NAME",
    "Finding",
    "Model",
    "Run",
    "folder",
    "load",
    "read_lines",
    "save_findings",
    "split_words",
    "training",
]
