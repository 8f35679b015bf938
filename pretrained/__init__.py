"""Where weights come from: the bundled translator and its trainer, and published checkpoints."""

from typing import TYPE_CHECKING

from . import folder
from .breaking import shuffled_positions
from .families import FAMILIES
from .files import decoded, lines_of, read_lines
from .findings import Finding, save_findings
from .loading import BUNDLED_NAME, load, model_name
from .model import Model
from .run import Run
from .tables import sentences_in
from .tokens import padded
from .words import split_words

if TYPE_CHECKING:  # it loads only for those who ask for it
    from . import training

__all__ = [
    "BUNDLED_NAME",
    "FAMILIES",
    "Finding",
    "Model",
    "Run",
    "decoded",
    "folder",
    "lines_of",
    "load",
    "model_name",
    "padded",
    "read_lines",
    "save_findings",
    "sentences_in",
    "shuffled_positions",
    "split_words",
    "training",
]
