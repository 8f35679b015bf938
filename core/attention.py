"""Attention: each token asks a question, and takes a blend of the tokens that answer it best."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .positions import Positions
from .probe import Probe

# The keys and values that each attention block has computed so far in one decoding run.
Cache = dict[nn.Module, tuple[Tensor, Tensor]]


def attention_weights(scores: Tensor, mask: Tensor, probe: Probe) -> Tensor:
    """Softmax over the keys that the mask leaves open. [batch, heads, queries, keys]"""
    hidden = ~probe("mask", mask)
    # exp(-inf) is exactly 0. A merely large negative number could lose to a real score.
    scores = scores.masked_fill(hidden, -torch.inf)
    scores = probe("masked_scores", scores)
    # A row with every key hidden is 0/0. It attends to nothing.
    weights = scores.softmax(dim=-1).masked_fill(hidden, 0.0)
    return probe("weights", weights)


class Heads(NamedTuple):
    number: int
    size: int  # d_k
    key_number: int  # with fewer than `number`, a group of query heads shares its keys and values
    scale: float

    @classmethod
    def dividing(cls, width: int, number: int) -> Heads:
        """The usual ones. A dot product of d_k terms grows like sqrt(d_k), and would saturate softmax."""
        return cls(number, width // number, number, (width // number) ** -0.5)

    @property
    def group(self) -> int:
        """How many query heads read each key head."""
        return self.number // self.key_number


class MultiHeadAttention(nn.Module):
    """Concat(head_0, ..., head_h) W_O, where head = softmax(Q K^T / sqrt(d_k)) V"""

    def __init__(self, width: int, heads: Heads, positions: Positions | None = None) -> None:
        super().__init__()
        self.heads = heads
        self.positions = positions or Positions()
        self.query = nn.Linear(width, heads.number * heads.size)
        self.key = nn.Linear(width, heads.key_number * heads.size)
        self.value = nn.Linear(width, heads.key_number * heads.size)
        self.output = nn.Linear(heads.number * heads.size, width)
        self.query_norm: nn.Module = nn.Identity()  # Qwen3 puts norms here
        self.key_norm: nn.Module = nn.Identity()

    def split_heads(self, x: Tensor) -> Tensor:
        """[batch, length, heads * d_k] -> [batch, heads, length, d_k]"""
        return x.unflatten(-1, (-1, self.heads.size)).transpose(1, 2)

    def keys_and_values(self, x: Tensor, length: int, probe: Probe) -> tuple[Tensor, Tensor]:
        keys = self.key_norm(self.split_heads(self.key(x)))
        keys = self.positions.in_queries_and_keys(keys, length, probe)
        values = self.split_heads(self.value(x))
        return probe("keys", keys), probe("values", values)

    def attend(self, x: Tensor, keys: Tensor, values: Tensor, mask: Tensor, probe: Probe) -> Tensor:
        """x [batch, queries, width] -> [batch, queries, width]"""
        queries = self.query_norm(self.split_heads(self.query(x)))
        queries = self.positions.in_queries_and_keys(queries, keys.size(2), probe)
        queries = probe("queries", queries)
        if (group := self.heads.group) > 1:
            keys, values = keys.repeat_interleave(group, dim=1), values.repeat_interleave(group, dim=1)

        scores = queries @ keys.transpose(-2, -1) * self.heads.scale
        scores = self.positions.in_scores(scores, probe)
        scores = probe("scores", scores)
        blends = attention_weights(scores, mask, probe) @ values
        blends = probe("heads", blends)
        output = self.output(blends.transpose(1, 2).flatten(2))
        return probe("output", output)


class SelfAttention(MultiHeadAttention):
    """A sentence reads itself: queries, keys and values all come from x."""

    def forward(self, x: Tensor, mask: Tensor, cache: Cache, probe: Probe) -> Tensor:
        keys, values = self.keys_and_values(x, mask.size(-1), probe)
        if self in cache:  # x holds only the newest tokens; the earlier ones cannot have changed
            earlier_keys, earlier_values = cache[self]
            keys = torch.cat([earlier_keys, keys], dim=2)
            values = torch.cat([earlier_values, values], dim=2)
        cache[self] = keys, values
        return self.attend(x, keys, values, mask, probe)


class CrossAttention(MultiHeadAttention):
    """The decoder reads the source: queries come from x, keys and values from the encoder."""

    def forward(self, x: Tensor, memory: Tensor, mask: Tensor, cache: Cache, probe: Probe) -> Tensor:
        if self not in cache:  # the source is the same at every step
            cache[self] = self.keys_and_values(memory, memory.size(1), probe)
        return self.attend(x, *cache[self], mask, probe)
