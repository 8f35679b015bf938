"""All of a model's heads, by how much its own output loses when each is off."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from glassformer.core import Head, head_losses, mean_with_interval
from glassformer.errors import InputError, numbered
from glassformer.pretrained import Pretrained
from glassformer.running.checks import check_type
from glassformer.running.passes import run_request
from glassformer.running.progress import Progress
from glassformer.running.prompts import read_prompt
from glassformer.running.request import Request
from glassformer.running.switching import HEAD_FIELDS, switched

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_SENTENCES = 2000


def every_head(model: Pretrained) -> list[Head]:
    return [
        (kind, layer, head)
        for kind in model.kinds
        for layer in range(model.layers(kind))
        for head in range(model.heads(kind))
    ]


@torch.inference_mode()
def _sentence_losses(model: Pretrained, request: Request, on_heads_done: Callable[[int], object]) -> Tensor:
    """-> [heads, tokens]"""
    run = run_request(model, request, record=())
    if not run.scored:
        raise InputError("This text is too short to give a token to predict.", "nothing_scored")
    source, target = (torch.tensor([ids], dtype=torch.long) for ids in (run.source_ids, run.target_ids))
    network, probe = switched(model, run.switches, request.edits)
    batches: list[Tensor] = []
    for batch in head_losses(network, source, target, run.scored, every_head(model), probe):
        batches.append(batch)
        on_heads_done(sum(map(len, batches)))
    return torch.cat(batches)


def rank_heads(model: Pretrained, requests: Sequence[Request], progress: Progress) -> DataFrame:
    import pandas as pd  # a translation need not wait for it

    check_type("progress", progress, Callable, "a function")
    _check(model, requests)
    heads = every_head(model)
    losses: list[Tensor] = []

    def report(done: int) -> None:
        progress(len(losses) * len(heads) + done, len(requests) * len(heads))

    for number, request in enumerate(requests, start=1):
        with numbered("Sentence", number):
            losses.append(_sentence_losses(model, request, report))
    # One sentence has only its tokens to vary over.
    samples = losses[0] if len(losses) == 1 else torch.stack([each.mean(dim=1) for each in losses], dim=1)
    loss, low, high = (column.numpy() for column in mean_with_interval(samples))
    table = pd.DataFrame(heads, columns=list(HEAD_FIELDS)).assign(loss=loss, low=low, high=high)
    return table.sort_values("loss", ascending=False, ignore_index=True)


def _check(model: Pretrained, requests: Sequence[Request]) -> None:
    if not model.network.output:
        raise InputError("This model was published without an output layer, so it has no loss.", "no_output")
    check_count(len(requests))
    for number, request in enumerate(requests, start=1):
        with numbered("Sentence", number):
            read_prompt(model, request)


def check_count(count: int) -> None:
    if not count:
        raise InputError("There is no sentence to rank the heads on.", "no_sentences")
    if count > MAX_SENTENCES:
        message = f"There are {count} sentences, and the limit is {MAX_SENTENCES}."
        raise InputError(message, "many_sentences", count=count, limit=MAX_SENTENCES)
