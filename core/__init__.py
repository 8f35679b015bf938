"""The Transformer, by hand. Read it in this order:

probe, masks, positions, embedding, attention, layers, transformer, original, decoding, beam.
Then, to break it: names, edits, switches. To save memory: blockwise.
"""

from .analysis.ablation import head_losses, mean_with_interval
from .analysis.arithmetic import Worked, work_out
from .analysis.cost import Comparison, compare_costs
from .analysis.flow import as_shares, hide_sinks, layer_value_norms, rollout, times_value_norms
from .analysis.merging import merge_words
from .analysis.positions import similarity
from .analysis.roles import Case, accuracies, best_head, contest, simple_roles
from .analysis.vectors import batch_norm, layer_norm, logit_lens, nearest_tokens
from .attention import CrossAttention, Heads, SelfAttention, attention_weights
from .beam import Search, beam_search
from .blockwise import blockwise_attention, whole_attention
from .decoding import Drafts, Sampling, generate, greedy
from .edits import combined, cut_link, in_blocks, sliding_window, zero_heads
from .embedding import Embedding, Output, PairEmbedding
from .layers import FeedForward, GatedFeedForward, Layer, Memory, PostNorm, PreNorm
from .masks import look_ahead_mask
from .names import Head, attention_at, attention_name, residual_at
from .original import Shape, original_layer, original_transformer
from .positions import Learned, Positions, RelativePositionBias, Rotary, SinesFirst, Sinusoidal, sinusoids
from .probe import NO_PROBE, Edit, Probe, no_dropout
from .switches import PARTS, Switches, untrained, without_norms
from .transformer import Stack, Transformer

__all__ = [
    "NO_PROBE",
    "PARTS",
    "Case",
    "Comparison",
    "CrossAttention",
    "Drafts",
    "Edit",
    "Embedding",
    "FeedForward",
    "GatedFeedForward",
    "Head",
    "Heads",
    "Layer",
    "Learned",
    "Memory",
    "Output",
    "PairEmbedding",
    "Positions",
    "PostNorm",
    "PreNorm",
    "Probe",
    "RelativePositionBias",
    "Rotary",
    "Sampling",
    "Search",
    "SelfAttention",
    "Shape",
    "SinesFirst",
    "Sinusoidal",
    "Stack",
    "Switches",
    "Transformer",
    "Worked",
    "accuracies",
    "as_shares",
    "attention_at",
    "attention_name",
    "attention_weights",
    "batch_norm",
    "beam_search",
    "best_head",
    "blockwise_attention",
    "combined",
    "compare_costs",
    "contest",
    "cut_link",
    "generate",
    "greedy",
    "head_losses",
    "hide_sinks",
    "in_blocks",
    "layer_norm",
    "layer_value_norms",
    "logit_lens",
    "look_ahead_mask",
    "mean_with_interval",
    "merge_words",
    "nearest_tokens",
    "no_dropout",
    "original_layer",
    "original_transformer",
    "residual_at",
    "rollout",
    "similarity",
    "simple_roles",
    "sinusoids",
    "sliding_window",
    "times_value_norms",
    "untrained",
    "whole_attention",
    "without_norms",
    "work_out",
    "zero_heads",
]
