"""What a head does, by measurement: a score is worth something only beside a baseline."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

CLEARLY = 0.35  # a role's share must go this far along the way from even attention to 100%
BROAD = 0.85  # of the entropy of even attention
LEAST_LEAD = 0.05  # over a baseline, however many cases there are


class Role(NamedTuple):
    name: str
    layer: int
    head: int
    score: float
    baseline: float


def simple_roles(layers: Sequence[Tensor], mask: Tensor, sinks: Tensor, reads_itself: bool) -> Iterator[Role]:
    """The roles that one sentence can show, each against attention spread evenly over the open keys.

    each layer [heads, queries, keys]; mask [queries, keys]; sinks [keys]
    """
    choices = mask.sum(dim=-1, keepdim=True)
    even = mask / choices.clamp(min=1)
    has_a_choice = choices[:, 0] > 1
    offsets = torch.arange(mask.size(1)) - torch.arange(mask.size(0))[:, None]
    patterns = (
        {"previous": offsets == -1, "next": offsets == 1, "itself": offsets == 0} if reads_itself else {}
    )
    for name, cells in (patterns | {"sink": sinks.expand_as(mask)}).items():
        rows = has_a_choice & (cells & mask).any(dim=-1)
        if rows.any():
            baseline = float((even * cells)[rows].sum(dim=-1).mean())
            counted = (cells & rows[:, None]).flatten().to(layers[0].dtype) / rows.sum()
            scores = torch.stack([layer.flatten(1) @ counted for layer in layers])
            yield from _heads(name, scores, baseline, above=baseline + CLEARLY * (1 - baseline) + 1e-6)
    if has_a_choice.any():
        sums = [torch.linalg.vecdot(layer, layer.clamp(min=1e-12).log_()) for layer in layers]
        entropy = -torch.stack(sums) / choices[:, 0].log()
        yield from _heads("broad", entropy[:, :, has_a_choice].mean(dim=-1), 1.0, above=BROAD)


def _heads(name: str, scores: Tensor, baseline: float, above: float) -> Iterator[Role]:
    for layer, head in (scores > above).nonzero().tolist():
        yield Role(name, layer, head, float(scores[layer, head]), baseline)


class Case(NamedTuple):
    """One labelled link: from a query, to any of the right keys."""

    query: int
    right_keys: Sequence[int]
    top_keys: Tensor  # [layers, heads]: where each head attends most

    @property
    def hits(self) -> Tensor:
        return torch.isin(self.top_keys, torch.tensor(self.right_keys))

    @property
    def rules(self) -> set[tuple[str, int]]:
        """The rules that would get it right while knowing no words: "2 to the left", "always key 1"."""
        return {rule for key in self.right_keys for rule in (("offset", key - self.query), ("position", key))}


def accuracies(cases: Sequence[Case]) -> Tensor:
    """[layers, heads]"""
    return torch.stack([case.hits for case in cases]).float().mean(dim=0)


def best_head(scores: Tensor) -> tuple[int, int]:
    return divmod(int(scores.argmax()), scores.size(1))


def contest(name: str, choosing: Sequence[Case], scoring: Sequence[Case]) -> tuple[Role, bool]:
    """The best head against the best rule, and whether it wins by more than luck would explain.

    Both are chosen on some cases and scored on others, or the best of many would flatter itself.
    """
    layer, head = best_head(accuracies(choosing))
    votes = Counter(rule for case in choosing for rule in sorted(case.rules))
    [(rule, _)] = votes.most_common(1)
    by_head = torch.tensor([float(case.hits[layer, head]) for case in scoring])
    by_rule = torch.tensor([float(rule in case.rules) for case in scoring])
    lead = by_head - by_rule
    standard_error = float(lead.std(correction=0)) / math.sqrt(len(lead))
    wins = float(lead.mean()) > max(LEAST_LEAD, 2 * standard_error)
    return Role(name, layer, head, float(by_head.mean()), float(by_rule.mean())), wins
