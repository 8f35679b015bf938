"""Beam search: follow several drafts at once, since the best next token may lead nowhere."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import torch

from .decoding import Drafts


@dataclass(frozen=True)
class Hypothesis:
    """A node of the search tree. Its parent is the one with the same tokens but the last."""

    tokens: tuple[int, ...]
    log_probability: float

    @property
    def score(self) -> float:
        """Per token, or else the shortest sentence would nearly always win."""
        return self.log_probability / max(1, len(self.tokens))


@dataclass(frozen=True)
class Search:
    steps: list[list[Hypothesis]]  # what each step kept, likeliest first
    best: Hypothesis


def beam_search(
    drafts: Drafts, width: int, ends: Collection[int], limit: int, prefix: Sequence[int] = ()
) -> Search:
    """Search from one draft. A hypothesis that ends keeps its place, so the beam narrows to nothing."""
    alive = [Hypothesis((), 0.0)]
    ended: list[Hypothesis] = []
    steps = []
    for token in prefix:  # a forced token has no rivals, but its probability counts like any other's
        total = alive[0].log_probability + float(drafts.logits().log_softmax(dim=-1)[0, token])
        alive = [Hypothesis((*alive[0].tokens, token), total)]
        steps.append(alive)
        drafts.append(torch.tensor([token]))
    while alive and drafts.step < limit:
        so_far = torch.tensor([hypothesis.log_probability for hypothesis in alive])
        totals = so_far[:, None] + drafts.next_logits().log_softmax(dim=-1)  # [alive, vocabulary]
        top = totals.flatten().topk(min(width - len(ended), totals.numel()))
        parents, tokens = top.indices // totals.size(1), top.indices % totals.size(1)
        kept = [
            Hypothesis((*alive[parent].tokens, token), total)
            for parent, token, total in zip(
                parents.tolist(), tokens.tolist(), top.values.tolist(), strict=True
            )
        ]
        steps.append(kept)
        ended += [hypothesis for hypothesis in kept if hypothesis.tokens[-1] in ends]
        going_on = [rank for rank, hypothesis in enumerate(kept) if hypothesis.tokens[-1] not in ends]
        alive = [kept[rank] for rank in going_on]
        drafts.keep(parents[going_on])
        drafts.append(tokens[going_on])
    return Search(steps, max(ended + alive, key=lambda hypothesis: hypothesis.score))
