"""A layer is attention, then a feed-forward network, each inside a residual. A stack repeats it."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .attention import Cache
from .probe import Probe


class FeedForward(nn.Module):
    """max(0, x W_1 + b_1) W_2 + b_2, for each token on its own."""

    def __init__(self, width: int, hidden_width: int) -> None:
        super().__init__()
        self.widen = nn.Linear(width, hidden_width)
        self.narrow = nn.Linear(hidden_width, width)

    def forward(self, x: Tensor, probe: Probe) -> Tensor:
        hidden = probe("widened", self.widen(x))
        hidden = probe("activated", hidden.relu())
        return probe("output", self.narrow(hidden))


class PostNorm(nn.Module):
    """LayerNorm(x + sublayer(x)): the sublayer only adds to what passes through."""

    def __init__(self, sublayer: nn.Module, width: int) -> None:
        super().__init__()
        self.sublayer = sublayer
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, *context: object, probe: Probe) -> Tensor:
        x = probe("sum", x + self.sublayer(x, *context, probe))
        return probe("normed", self.norm(x))


class Memory(NamedTuple):
    """What the encoder hands to the decoder."""

    states: Tensor  # [batch, source length, width]
    mask: Tensor  # [batch, 1, 1, source length]


class Layer(nn.Module):
    """With cross-attention it is a decoder's layer; without, an encoder's."""

    def __init__(self, attention: nn.Module, cross: nn.Module | None, feed_forward: nn.Module) -> None:
        super().__init__()
        self.attention = attention
        self.cross = cross
        self.feed_forward = feed_forward

    def forward(self, x: Tensor, mask: Tensor, memory: Memory | None, cache: Cache, probe: Probe) -> Tensor:
        x = self.attention(x, mask, cache, probe=probe.within("self"))
        if self.cross is not None and memory is not None:
            x = self.cross(x, memory.states, memory.mask, cache, probe=probe.within("cross"))
        return self.feed_forward(x, probe=probe.within("feed_forward"))


class Stack(nn.Module):
    """An encoder or a decoder. Whether it may look ahead is up to the mask."""

    def __init__(self, embedding: nn.Module, layers: Iterable[Layer]) -> None:
        super().__init__()
        self.embedding = embedding
        self.layers = nn.ModuleList(layers)

    def forward(
        self, tokens: Tensor, mask: Tensor, memory: Memory | None, cache: Cache, probe: Probe
    ) -> Tensor:
        """tokens [batch, length] -> [batch, length, width]"""
        # The mask spans all tokens so far. Those that are not in the cache yet are the last ones.
        positions = torch.arange(mask.size(-1), device=tokens.device)[-tokens.size(1) :]
        x = self.embedding(tokens, positions, probe.within("embedding"))
        for index, layer in enumerate(self.layers):
            x = layer(x, mask, memory, cache, probe.within(index))
        return x
