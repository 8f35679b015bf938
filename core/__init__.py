"""The Transformer, by hand. Read it in this order:

probe, masks, positions, embedding, attention, layers, transformer, original, decoding, beam, edits.
"""

from .analysis.merging import merge_words
from .analysis.positions import similarity
from .analysis.roles import Case, accuracies, best_head, contest, simple_roles
from .analysis.watching import Captured, capture
from .attention import CrossAttention, Heads, SelfAttention, attention_weights
from .beam import Search, beam_search
from .decoding import Drafts, Sampling, generate, greedy
from .edits import attention_name, heads_off
from .embedding import Embedding, Output, PairEmbedding
from .layers import FeedForward, GatedFeedForward, Layer, PostNorm, PreNorm
from .masks import look_ahead_mask
from .original import Shape, original_layer, original_transformer
from .positions import Buckets, Learned, Positions, Rotary, Sinusoidal, sinusoids
from .probe import NO_PROBE, Edit, Probe
from .transformer import Stack, Transformer

__all__ = [
    "NO_PROBE",
    "Buckets",
    "Captured",
    "Case",
    "CrossAttention",
    "Drafts",
    "Edit",
    "Embedding",
    "FeedForward",
    "GatedFeedForward",
    "Heads",
    "Layer",
    "Learned",
    "Output",
    "PairEmbedding",
    "Positions",
    "PostNorm",
    "PreNorm",
    "Probe",
    "Rotary",
    "Sampling",
    "Search",
    "SelfAttention",
    "Shape",
    "Sinusoidal",
    "Stack",
    "Transformer",
    "accuracies",
    "attention_name",
    "attention_weights",
    "beam_search",
    "best_head",
    "capture",
    "contest",
    "generate",
    "greedy",
    "heads_off",
    "look_ahead_mask",
    "merge_words",
    "original_layer",
    "original_transformer",
    "similarity",
    "simple_roles",
    "sinusoids",
]
