"""A layer is attention, then a feed-forward network, each inside a residual."""

from typing import NamedTuple

from torch import Tensor, nn

from .attention import Cache
from .probe import Probe


class FeedForward(nn.Module):
    """activation(x W_1 + b_1) W_2 + b_2, for each token on its own."""

    def __init__(self, width: int, hidden_width: int, activation: nn.Module) -> None:
        super().__init__()
        self.widen = nn.Linear(width, hidden_width)
        self.activation = activation
        self.narrow = nn.Linear(hidden_width, width)

    def hidden(self, x: Tensor, probe: Probe) -> Tensor:
        x = self.widen(x)
        x = probe("widened", x)
        x = self.activation(x)
        return probe("activated", x)

    def forward(self, x: Tensor, probe: Probe) -> Tensor:
        x = self.narrow(self.hidden(x, probe))
        return probe("output", x)


class GatedFeedForward(FeedForward):
    """(activation(x W_1) * x W_3) W_2: the activated units say how much of a second widening passes."""

    def __init__(self, width: int, hidden_width: int, activation: nn.Module) -> None:
        super().__init__(width, hidden_width, activation)
        self.content = nn.Linear(width, hidden_width)

    def hidden(self, x: Tensor, probe: Probe) -> Tensor:
        x = super().hidden(x, probe) * self.content(x)
        return probe("gated", x)


class Residual(nn.Module):
    """A sublayer only adds to what passes through. The norm is a LayerNorm or an RMSNorm."""

    def __init__(self, sublayer: nn.Module, norm: nn.Module) -> None:
        super().__init__()
        self.sublayer = sublayer
        self.norm = norm


class PostNorm(Residual):
    """norm(x + sublayer(x)), as in the original and BERT."""

    def forward(self, x: Tensor, *context: object, probe: Probe) -> Tensor:
        added = self.sublayer(x, *context, probe)
        x = probe("passed", x)
        x = x + probe.dropout(added)
        x = probe("sum", x)
        x = self.norm(x)
        return probe("normed", x)


class PreNorm(Residual):
    """x + sublayer(norm(x)), as in GPT-2, T5 and Llama. Deep stacks train more easily so."""

    def forward(self, x: Tensor, *context: object, probe: Probe) -> Tensor:
        normed = self.norm(x)
        normed = probe("normed", normed)
        added = self.sublayer(normed, *context, probe)
        x = probe("passed", x)
        x = x + probe.dropout(added)
        return probe("sum", x)


class Memory(NamedTuple):
    """What the encoder hands to the decoder."""

    states: Tensor  # [batch, source length, width]
    mask: Tensor  # [batch, 1, 1 or queries, source length]


class Layer(nn.Module):
    def __init__(self, attention: Residual, cross: Residual | None, feed_forward: Residual) -> None:
        super().__init__()
        self.attention = attention
        self.cross = cross  # only in a decoder that has an encoder to read
        self.feed_forward = feed_forward

    def forward(self, x: Tensor, mask: Tensor, memory: Memory | None, cache: Cache, probe: Probe) -> Tensor:
        x = probe("input", x)  # the residual stream, under one name in every family
        x = self.attention(x, mask, cache, probe=probe.within("self"))
        if self.cross and memory:
            x = self.cross(x, memory.states, memory.mask, cache, probe=probe.within("cross"))
        return self.feed_forward(x, probe=probe.within("feed_forward"))
