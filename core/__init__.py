"""The Transformer, by hand. Read it in this order:

probe, masks, embedding, attention, layers, transformer, decoding, beam, edits.
"""

from .analysis.merging import merge_words
from .analysis.positions import similarity
from .analysis.roles import Case, accuracies, best_head, contest, simple_roles
from .attention import attend
from .beam import Hypothesis, Search, beam_search
from .decoding import Drafts, Sampling, generate, greedy
from .edits import attention_name, heads_off
from .embedding import sinusoids
from .masks import look_ahead_mask, padding_mask
from .probe import NO_PROBE, Edit, Probe
from .transformer import EncoderDecoder, Shape, original_transformer

__all__ = [
    "NO_PROBE",
    "Case",
    "Drafts",
    "Edit",
    "EncoderDecoder",
    "Hypothesis",
    "Probe",
    "Sampling",
    "Search",
    "Shape",
    "accuracies",
    "attend",
    "attention_name",
    "beam_search",
    "best_head",
    "contest",
    "generate",
    "greedy",
    "heads_off",
    "look_ahead_mask",
    "merge_words",
    "original_transformer",
    "padding_mask",
    "similarity",
    "simple_roles",
    "sinusoids",
]
