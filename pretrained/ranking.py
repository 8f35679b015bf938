"""All of a model's heads, by how much its own output loses when each is off."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import pandas as pd
import torch

from glassformer.core import Head, head_losses, mean_with_interval
from glassformer.errors import InputError

from .run import Run

if TYPE_CHECKING:
    from .model import Model

MAX_SENTENCES = 2000


def rank_heads(
    model: "Model", texts: Sequence[str | Run], progress: Callable[[int, int], object]
) -> pd.DataFrame:
    _check(model, texts)
    heads = list(_every_head(model))
    by_sentence = []
    for number, text in enumerate(texts):
        run = text if isinstance(text, Run) else model.run(text, record=())
        if not run.scored:
            raise InputError("This text is too short to give a token to predict.", "nothing_scored")
        source, target = (torch.tensor([ids], dtype=torch.long) for ids in (run.source_ids, run.target_ids))
        network, probe = model.switched(run.switches)
        losses = torch.empty(0, len(run.scored), dtype=torch.float32)
        for batch in head_losses(network, source, target, run.scored, heads, probe):
            losses = torch.cat([losses, batch])
            progress(number * len(heads) + len(losses), len(texts) * len(heads))
        by_sentence.append(losses.mean(dim=1))
    # One sentence has only its tokens to vary over.
    loss, low, high = mean_with_interval(losses if len(texts) == 1 else torch.stack(by_sentence, dim=1))
    table = pd.DataFrame(heads, columns=["kind", "layer", "head"]).assign(
        loss=loss.numpy(), low=low.numpy(), high=high.numpy()
    )
    return table.sort_values("loss", ascending=False, ignore_index=True)


def _check(model: "Model", texts: Sequence[str | Run]) -> None:
    if not model.network.output:
        raise InputError("This model was published without an output layer, so it has no loss.", "no_output")
    if not texts:
        raise InputError("There is no sentence to rank the heads on.", "no_sentences")
    if len(texts) > MAX_SENTENCES:
        message = f"There are {len(texts)} sentences, and the limit is {MAX_SENTENCES}."
        raise InputError(message, "many_sentences", count=len(texts), limit=MAX_SENTENCES)
    for number, text in enumerate(texts, start=1):
        try:
            if isinstance(text, Run):
                model.check_own(text)
            else:
                model.read(text)
        except InputError as error:
            raise InputError(
                f"Sentence {number}: {error}", error.reason, sentence=number, **error.details
            ) from None


def _every_head(model: "Model") -> Iterable[Head]:
    for kind in model.kinds:
        for layer in range(model.layers(kind)):
            yield from ((kind, layer, head) for head in range(model.heads(kind)))
