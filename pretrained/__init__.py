"""Where weights come from: the bundled translator, a trained folder, or a published checkpoint."""

from . import folder
from .families import FAMILIES
from .folder import Trained
from .head_roles import Finding, save_findings
from .loading import BUNDLED_NAME, is_on_disk, model_name, open_model
from .model import Pretrained
from .tokenizers.base import Prompt, Tokenizer, padded
from .tokenizers.bilingual import END, MAX_TOKENS, PAD, UNKNOWN, BilingualTokenizer, clean
from .tokenizers.casing import Casing
from .tokenizers.text import STOPS, joined, with_gaps
from .tokenizers.words import split_words

__all__ = [
    "BUNDLED_NAME",
    "END",
    "FAMILIES",
    "MAX_TOKENS",
    "PAD",
    "STOPS",
    "UNKNOWN",
    "BilingualTokenizer",
    "Casing",
    "Finding",
    "Pretrained",
    "Prompt",
    "Tokenizer",
    "Trained",
    "clean",
    "folder",
    "is_on_disk",
    "joined",
    "model_name",
    "open_model",
    "padded",
    "save_findings",
    "split_words",
    "with_gaps",
]
