"""A run's attention, read as a selection asks, as labelled maps."""

from dataclasses import asdict
from typing import Any, NamedTuple

import torch
from torch import Tensor

from glassformer.core import (
    as_shares,
    attention_at,
    attention_name,
    hide_sinks,
    layer_value_norms,
    rollout,
    times_value_norms,
)
from glassformer.running.run import Run

from .badges import sinks_of
from .panels import Map
from .selection import Selection
from .wording import Wording


class Reading(NamedTuple):
    """One kind of attention, read as a selection asks."""

    layers: list[Tensor]  # each [heads, queries, keys]
    means: list[Tensor]  # each [queries, keys]: the layer as a whole
    mask: Tensor
    axes: dict[str, Any]
    quantity: str
    hidden: Tensor | None  # [layers, heads and then the mean]: the share that went to the hidden sinks

    def shown(self, selection: Selection) -> Tensor:
        return self.means[selection.layer] if selection.mean else self.layers[selection.layer][selection.head]

    def map(self, selection: Selection, say: Wording) -> Map:
        slot = -1 if selection.mean else selection.head
        footer = "" if self.hidden is None else hidden_share(self.hidden[selection.layer, slot], say)
        title = head_name(selection, say)
        return Map(title, self.shown(selection), self.axes, self.quantity, self.mask, footer=footer)


def axes_of(run: Run, kind: str, say: Wording, words: bool = False) -> dict[str, Any]:
    role = "text" if len(run.kinds) == 1 else kind
    names = {"rows": say(f"rows.{role}"), "columns": say(f"columns.{role}")}
    return {"kind": kind, **names, **asdict(run.axes(kind, words))}


def head_name(selection: Selection, say: Wording) -> str:
    whole = "sum_name" if selection.measure == "norms" else "mean_name"
    return say(
        f"canvas.{whole if selection.mean else 'head_name'}", layer=selection.layer, head=selection.head
    )


@torch.inference_mode()
def read_attention(run: Run, selection: Selection, say: Wording) -> Reading:
    kind, words = selection.kind, selection.unit == "words"
    (layers, means), mask = _measured(run, kind, selection.measure), run.mask(kind)
    axes, hidden = axes_of(run, kind, say, words), None
    if selection.measure == "rollout":  # through other tokens, it reaches keys that one layer cannot
        mask = mask | (layers[-1] > 0).any(dim=0)
    if selection.sinks:
        sinks = sinks_of(run, kind, punctuation=False)
        layers, shares = map(list, zip(*(hide_sinks(layer, sinks) for layer in layers), strict=True))
        rest, of_means = hide_sinks(torch.stack(means), sinks)
        means, hidden = list(rest), torch.column_stack([torch.stack(shares), of_means])
        marks = (~sinks).float().expand(mask.shape)
        axes["hidden"] = ((run.merged(marks, kind) if words else marks)[0] == 0).tolist()
    if words:
        layers, means = ([run.merged(each, kind) for each in maps] for maps in (layers, means))
        mask = run.merged(mask.float(), kind) > 0
    quantity = "rest" if selection.sinks and selection.measure == "weights" else selection.measure
    return Reading(layers, means, mask, axes, say(f"quantity.{quantity}"), hidden)


def _measured(run: Run, kind: str, measure: str) -> tuple[list[Tensor], list[Tensor]]:
    """Each layer's heads, and each layer as a whole."""
    if measure == "norms":
        network = run.network
        parts = [
            (
                weights,
                run[f"{attention_name(kind, layer)}.values"],
                attention_at(network, kind, layer).output.weight,
            )
            for layer, weights in enumerate(_passed_on(run, kind))
        ]
        return [as_shares(times_value_norms(*p)) for p in parts], [
            as_shares(layer_value_norms(*p)) for p in parts
        ]
    if measure == "weights":
        return run.layers(kind), [layer.mean(dim=0) for layer in run.layers(kind)]
    stack = "encoder" if kind == "cross" else kind
    layers = list(rollout(_passed_on(run, stack), residual="residuals" not in run.switches.without))
    if kind == "cross":
        layers = [weights @ as_shares(layers[-1].mean(dim=0)) for weights in _passed_on(run, kind)]
    return layers, [as_shares(layer.mean(dim=0)) for layer in layers]


def _passed_on(run: Run, kind: str) -> list[Tensor]:
    """The weights, less those of the heads that are off."""
    layers = run.layers(kind)
    for _, layer, head in (head for head in run.switches.off if head[0] == kind):
        layers[layer] = layers[layer].index_fill(0, torch.tensor(head), 0.0)
    return layers


def head_maps(run: Run, selection: Selection, say: Wording) -> list[Map]:
    """The head on show."""
    return [read_attention(run, selection, say).map(selection, say)]


def hidden_share(share: Tensor, say: Wording) -> str:
    return say("sinks.share", share=float(share))


def row_labels(chart: Map) -> list[str]:
    """A decoder's row reads one token and predicts the next."""
    queries, predicted = chart.axes["queries"], chart.axes["predicted"]
    return (
        [f"{read} → {after}" for read, after in zip(queries, predicted, strict=True)]
        if predicted
        else queries
    )
