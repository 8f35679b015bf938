"""Attention treats its input as a set. A position scheme tells it the order.

Position can enter in three places: the embeddings, the queries and keys, or the scores. Each scheme
uses one. While decoding, x holds only the newest tokens of a sentence that is `length` long so far.
"""

import math
from functools import lru_cache

import torch
from torch import Tensor, nn

from .probe import Probe


def newest(x: Tensor, length: int) -> Tensor:
    """The positions of x's rows."""
    return torch.arange(length - x.size(-2), length, device=x.device)


@lru_cache(maxsize=8)
def frequencies(width: int, base: float, device: torch.device) -> Tensor:
    """1 / base^(2i / width): clock hands that turn ever more slowly. -> [width / 2]"""
    return 1 / base ** (torch.arange(0, width, 2, dtype=torch.float32, device=device) / width)


def angles(positions: Tensor, width: int, base: float) -> Tensor:
    """Where each hand points at each position. -> [length, width / 2]"""
    return positions[:, None] * frequencies(width, base, positions.device)


def sinusoids(positions: Tensor, width: int, base: float = 10_000.0) -> Tensor:
    """Each hand's sine, then its cosine. -> [length, width]"""
    hands = angles(positions, width, base)
    return torch.stack([hands.sin(), hands.cos()], dim=-1).flatten(1)


class Positions(nn.Module):
    """No scheme at all: it leaves the three places alone."""

    def in_embeddings(self, x: Tensor, length: int, probe: Probe) -> Tensor:
        return x

    def in_queries_and_keys(self, x: Tensor, length: int, probe: Probe) -> Tensor:
        return x

    def in_scores(self, scores: Tensor, probe: Probe) -> Tensor:
        return scores


class Sinusoidal(Positions):
    """The original: add fixed waves."""

    def in_embeddings(self, x: Tensor, length: int, probe: Probe) -> Tensor:
        waves = sinusoids(newest(x, length), x.size(-1))
        return x + probe("positions", waves[None])


class SinesFirst(Positions):
    """Marian: the same fixed waves, with all the sines before all the cosines."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def in_embeddings(self, x: Tensor, length: int, probe: Probe) -> Tensor:
        hands = angles(newest(x, length), self.width, base=10_000.0)
        waves = torch.cat([hands.sin(), hands.cos()], dim=-1)
        return x + probe("positions", waves[None])


class Learned(Positions):
    """BERT and GPT-2: add a vector that was learnt for each position."""

    def __init__(self, longest: int, width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(longest, width)

    def in_embeddings(self, x: Tensor, length: int, probe: Probe) -> Tensor:
        vectors = self.table(newest(x, length))
        return x + probe("positions", vectors[None])


class Rotary(Positions):
    """Llama: turn each pair of dimensions by its hand's angle. A dot product sees only the difference."""

    def __init__(self, size: int, base: float) -> None:
        super().__init__()
        self.size = size
        self.base = base

    def in_queries_and_keys(self, x: Tensor, length: int, probe: Probe) -> Tensor:
        hands = angles(newest(x, length), self.size, self.base)
        hands = probe("angles", hands[None])
        cos, sin = hands.cos(), hands.sin()
        a, b = x.chunk(2, dim=-1)
        return torch.cat([a * cos - b * sin, a * sin + b * cos], dim=-1)


class RelativePositionBias(Positions):
    """T5: add to each score a number that its head learnt for that distance."""

    def __init__(self, buckets: int, heads: int, farthest: int, looks_ahead: bool) -> None:
        super().__init__()
        self.table = nn.Embedding(buckets, heads)
        self.farthest = farthest
        self.sides = 2 if looks_ahead else 1

    def bucket(self, offsets: Tensor) -> Tensor:
        """Near distances have a bucket each, and far ones share ever wider ones. offset = key - query"""
        count = self.table.num_embeddings // self.sides
        exact = count // 2
        ahead = (offsets > 0) * (self.sides - 1)
        distance = (offsets * (2 * ahead - 1)).clamp(min=0)
        far = (
            (distance.clamp(min=exact).float() / exact).log()
            / math.log(self.farthest / exact)
            * (count - exact)
        )
        return ahead * count + torch.where(distance < exact, distance, exact + far.long()).clamp(
            max=count - 1
        )

    def in_scores(self, scores: Tensor, probe: Probe) -> Tensor:
        length = scores.size(-1)
        offsets = torch.arange(length, device=scores.device) - newest(scores, length)[:, None]
        bias = self.table(self.bucket(offsets)).permute(2, 0, 1)
        return scores + probe("position_bias", bias[None])
