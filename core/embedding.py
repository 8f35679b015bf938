"""From token ids to vectors, and from vectors back to a score for each token."""

import torch.nn.functional as F
from torch import Tensor, nn

from .positions import Positions
from .probe import Probe


class Embedding(nn.Module):
    """table[token] * scale, and its position if the scheme enters here."""

    def __init__(self, table: nn.Embedding, positions: Positions, scale: float = 1.0) -> None:
        super().__init__()
        self.table = table
        self.positions = positions
        self.scale = scale

    def placed(self, tokens: Tensor, length: int, probe: Probe) -> Tensor:
        # A model with no padding token pads with -1. Any vector will do, since the mask hides it.
        meaning = self.table(tokens.clamp(min=0)) * self.scale
        meaning = probe("tokens", meaning)
        return self.positions.in_embeddings(meaning, length, probe)

    def forward(self, tokens: Tensor, length: int, probe: Probe) -> Tensor:
        """tokens [batch, new tokens] -> [batch, new tokens, width]"""
        x = self.placed(tokens, length, probe)
        return probe("output", x)


class PairEmbedding(Embedding):
    """BERT's: a third vector says whether a token is in the first sentence or the second."""

    def __init__(self, table: nn.Embedding, positions: Positions, segments: int, norm: nn.Module) -> None:
        super().__init__(table, positions)
        self.segments = nn.Embedding(segments, table.embedding_dim)
        self.separator = -1  # the id of [SEP], which only the tokenizer knows
        self.norm = norm

    def forward(self, tokens: Tensor, length: int, probe: Probe) -> Tensor:
        separators = (tokens == self.separator).long()
        # The number of separators before a token. Filler, which follows the last, is back in segment 0.
        segment = (separators.cumsum(dim=1) - separators) % separators.sum(dim=1, keepdim=True).clamp(min=1)
        segment = segment.clamp(max=self.segments.num_embeddings - 1)
        segments = probe("segments", self.segments(segment))
        x = self.norm(self.placed(tokens, length, probe) + segments)
        return probe("output", x)


class Output(nn.Module):
    """Score each token by how well its vector matches the state. Softmax makes these probabilities."""

    def __init__(self, table: nn.Embedding, before: nn.Module | None = None) -> None:
        super().__init__()
        self.before = before or nn.Identity()
        self.table = table
        self.bias: nn.Parameter | None = None

    def match(self, states: Tensor) -> Tensor:
        return F.linear(states, self.table.weight, self.bias)

    def forward(self, states: Tensor, probe: Probe) -> Tensor:
        """[batch, length, width] -> [batch, length, vocabulary]"""
        logits = self.match(self.before(states))
        return probe("logits", logits)
