"""Which heads matter: how much less likely the output becomes with each one off.

A small loss does not prove a head unused, since later layers can make up for it.
"""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import groupby

import torch
from torch import Tensor

from ..edits import combined
from ..names import Head, attention_at, attention_name
from ..probe import NO_PROBE, Edit, Probe
from ..transformer import Transformer

BATCH_TOKENS = 800
RESAMPLINGS = 2000


def head_losses(
    model: Transformer,
    source: Tensor,
    target: Tensor,
    scored: Sequence[tuple[int, int]],
    heads: Sequence[Head],
    probe: Probe = NO_PROBE,
) -> Iterator[Tensor]:
    """For one sentence. `scored` pairs a row with its token. -> [some heads, tokens], a batch at a time"""
    rows, tokens = torch.tensor(scored).T

    def log_probabilities(probe: Probe) -> Tensor:
        states = model.states(model.encode(source, probe), target, probe)
        is_edited = any(fnmatchcase("logits", name) for name in probe.edits)  # an edit expects every row
        logits = model.predict(states, probe)[:, rows] if is_edited else model.predict(states[:, rows], probe)
        return logits.log_softmax(dim=-1)[:, torch.arange(len(rows)), tokens]

    intact = log_probabilities(probe)
    size = max(1, BATCH_TOKENS // max(source.size(1), target.size(1)))
    for _, group in groupby(heads, key=lambda head: head[0]):
        of_a_kind = list(group)
        for first in range(0, len(of_a_kind), size):
            edits = combined([*probe.edits.items(), *_each_off(model, of_a_kind[first : first + size])])
            yield intact - log_probabilities(Probe(edits))


def _each_off(model: Transformer, heads: Sequence[Head]) -> Iterator[tuple[str, Edit]]:
    """Row i of the batch loses head i. The batch is one row until the first gate broadcasts it to many."""
    for kind, layer in {head[:2] for head in heads}:
        count = attention_at(model, kind, layer).heads.number
        gates = torch.tensor([[(kind, layer, head) != off for head in range(count)] for off in heads])
        yield f"{attention_name(kind, layer)}.heads", gates[:, :, None, None].float().mul


def mean_with_interval(samples: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each row's mean, and the ends of its 95% bootstrap interval. samples [heads, count]"""
    count = samples.size(1)
    draws = torch.randint(count, (RESAMPLINGS, count), generator=torch.Generator().manual_seed(0))
    shares = samples.new_zeros(draws.shape).scatter_add(1, draws, samples.new_ones(draws.shape)) / count
    low, high = (samples @ shares.T).quantile(samples.new_tensor([0.025, 0.975]), dim=1)
    return samples.mean(dim=1), low, high
