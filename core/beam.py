"""Beam search: follow several drafts at once, since the best next token may lead nowhere."""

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


def beam_search(drafts: Drafts, width: int, end_id: int, limit: int) -> Search:
    """Search from one draft. A hypothesis that ends keeps its place, so the beam narrows to nothing."""
    alive = [Hypothesis(tuple(drafts.tokens[0, 1:].tolist()), 0.0)]
    ended: list[Hypothesis] = []
    steps = []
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
        ended += [hypothesis for hypothesis in kept if hypothesis.tokens[-1] == end_id]
        alive = [hypothesis for hypothesis in kept if hypothesis.tokens[-1] != end_id]
        drafts.keep(parents[tokens != end_id])
        drafts.append(tokens[tokens != end_id])
    return Search(steps, max(ended or alive, key=lambda hypothesis: hypothesis.score))
