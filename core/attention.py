"""Attention: each token asks a question, and takes a blend of the tokens that answer it best."""

import torch
from torch import Tensor, nn

from .probe import Probe

# The keys and values that each attention block has computed so far in one decoding run.
Cache = dict[nn.Module, tuple[Tensor, Tensor]]


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, scale: float, probe: Probe) -> Tensor:
    """Scaled dot-product attention: softmax(Q K^T / sqrt(d_k)) V

    queries [batch, heads, queries, d_k], keys and values [batch, heads, keys, d_k]
    -> [batch, heads, queries, d_k]
    """
    scores = probe("scores", queries @ keys.transpose(-2, -1) * scale)
    hidden = ~probe("mask", mask)
    # exp(-inf) is exactly 0. A merely large negative number could lose to a real score.
    scores = probe("masked_scores", scores.masked_fill(hidden, -torch.inf))
    # A row with every key hidden is 0/0. It attends to nothing.
    weights = probe("weights", scores.softmax(dim=-1).masked_fill(hidden, 0.0))
    return weights @ values


class MultiHeadAttention(nn.Module):
    """Concat(head_0, ..., head_h) W_O, where each head attends in its own slice of the width."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        # A dot product of d_k terms grows like sqrt(d_k), which would push softmax to all-or-nothing.
        self.scale = (width // heads) ** -0.5
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def split_heads(self, x: Tensor) -> Tensor:
        """[batch, length, width] -> [batch, heads, length, d_k]"""
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def keys_and_values(self, x: Tensor, probe: Probe) -> tuple[Tensor, Tensor]:
        keys = probe("keys", self.split_heads(self.key(x)))
        values = probe("values", self.split_heads(self.value(x)))
        return keys, values

    def read(self, x: Tensor, keys: Tensor, values: Tensor, mask: Tensor, probe: Probe) -> Tensor:
        """x [batch, queries, width] -> [batch, queries, width]"""
        queries = probe("queries", self.split_heads(self.query(x)))
        heads = probe("heads", attend(queries, keys, values, mask, self.scale, probe))
        return probe("output", self.output(heads.transpose(1, 2).flatten(2)))


class SelfAttention(MultiHeadAttention):
    """A sentence reads itself: queries, keys and values all come from x."""

    def forward(self, x: Tensor, mask: Tensor, cache: Cache, probe: Probe) -> Tensor:
        keys, values = self.keys_and_values(x, probe)
        if self in cache:  # x holds only the newest tokens; the earlier ones cannot have changed
            earlier_keys, earlier_values = cache[self]
            keys = torch.cat([earlier_keys, keys], dim=2)
            values = torch.cat([earlier_values, values], dim=2)
        cache[self] = keys, values
        return self.read(x, keys, values, mask, probe)


class CrossAttention(MultiHeadAttention):
    """The decoder reads the source: queries come from x, keys and values from the encoder."""

    def forward(self, x: Tensor, memory: Tensor, mask: Tensor, cache: Cache, probe: Probe) -> Tensor:
        if self not in cache:  # the source is the same at every step
            cache[self] = self.keys_and_values(memory, probe)
        return self.read(x, *cache[self], mask, probe)
