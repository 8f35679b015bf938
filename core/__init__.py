"""The Transformer, by hand. Read it in this order:

probe, masks, embedding, attention, layers, transformer, decoding, beam, edits.
"""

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
    "Drafts",
    "Edit",
    "EncoderDecoder",
    "Hypothesis",
    "Probe",
    "Sampling",
    "Search",
    "Shape",
    "attend",
    "attention_name",
    "beam_search",
    "generate",
    "greedy",
    "heads_off",
    "look_ahead_mask",
    "original_transformer",
    "padding_mask",
    "sinusoids",
]
