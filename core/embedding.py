"""From token ids to vectors that know their place in the sentence."""

import math

import torch
from torch import Tensor, nn

from .probe import Probe


def sinusoids(positions: Tensor, width: int, base: float = 10_000.0) -> Tensor:
    """One vector for each position. [length] -> [length, width]

    PE(pos, 2i)     = sin(pos / base^(2i / width))
    PE(pos, 2i + 1) = cos(pos / base^(2i / width))
    """
    frequencies = base ** -(torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions[:, None] * frequencies
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


class SinusoidalEmbedding(nn.Module):
    """embedding(token) * sqrt(width) + PE(position)

    Attention treats its input as a set. Without the second term, word order would be lost.
    """

    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        self.table = table

    def forward(self, tokens: Tensor, positions: Tensor, probe: Probe) -> Tensor:
        """tokens [batch, length], positions [length] -> [batch, length, width]"""
        width = self.table.embedding_dim
        meaning = probe("tokens", self.table(tokens) * math.sqrt(width))
        place = probe("positions", sinusoids(positions, width)[None])
        return probe("output", meaning + place)
