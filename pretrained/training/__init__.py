"""The trainer, and the recipe that made the bundled weights."""

from . import head_survey
from .evaluation import alignment_scores, translation_scores
from .pairs import read_pairs
from .trainer import train

__all__ = ["alignment_scores", "head_survey", "read_pairs", "train", "translation_scores"]
