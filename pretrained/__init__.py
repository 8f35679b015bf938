"""Where weights come from: the bundled translator and its trainer, and published checkpoints."""

from typing import TYPE_CHECKING

from . import folder
from .breaking import shuffled_positions
from .checks import check_type
from .families import FAMILIES
from .files import read_bytes
from .findings import Finding, save_findings
from .loading import BUNDLED_NAME, load, model_name
from .model import Model
from .run import Run
from .sentence_files import read_sentences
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
    "check_type",
    "folder",
    "load",
    "model_name",
    "padded",
    "read_bytes",
    "read_sentences",
    "save_findings",
    "shuffled_positions",
    "split_words",
    "training",
]
