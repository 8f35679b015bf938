"""The trainer, and the measures of what it made."""

from . import head_survey
from .evaluation import alignment_scores, translation_scores
from .pairs import read_pairs
from .trainer import check_plan, train

__all__ = ["alignment_scores", "check_plan", "head_survey", "read_pairs", "train", "translation_scores"]
