"""A map is one labelled matrix. The canvas and the exported figures both draw these."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from glassformer import Run
from glassformer.core import (
    as_shares,
    attention_at,
    attention_name,
    hide_sinks,
    layer_value_norms,
    rollout,
    times_value_norms,
)

from .badges import sinks_of
from .view import View
from .wording import Wording

Layers = Mapping[str, Sequence[int]]  # by kind of attention


@dataclass(frozen=True)
class Map:
    title: str
    values: Tensor  # [rows, columns]
    axes: dict[str, Any]
    quantity: str
    mask: Tensor | None = None
    signed: bool = False  # or else the values run from 0 to 1
    footer: str = ""

    @property
    def limit(self) -> float:
        """Where the colour scale ends."""
        return float(self.values.nan_to_num(neginf=0).abs().max()) or 1 if self.signed else 1


class Reading(NamedTuple):
    """One kind of attention, read as the view asks."""

    layers: list[Tensor]  # each [heads, queries, keys]
    means: list[Tensor]  # each [queries, keys]: the layer as a whole
    mask: Tensor
    axes: dict[str, Any]
    quantity: str
    hidden: Tensor | None  # [layers, heads and then the mean]: the share that went to the hidden sinks

    def shown(self, view: View) -> Tensor:
        return self.means[view.layer] if view.mean else self.layers[view.layer][view.head]


def axes_of(run: Run, kind: str, say: Wording, words: bool = False) -> dict[str, Any]:
    role = "text" if len(run.kinds) == 1 else kind
    names = {"rows": say(f"rows.{role}"), "columns": say(f"columns.{role}")}
    return {"kind": kind, **names, **asdict(run.axes(kind, words))}


def head_name(view: View, say: Wording) -> str:
    whole = "sum_name" if view.measure == "norms" else "mean_name"
    return say(f"canvas.{whole if view.mean else 'head_name'}", layer=view.layer, head=view.head)


@torch.inference_mode()
def read_attention(run: Run, view: View, say: Wording) -> Reading:
    kind, words = view.kind, view.unit == "words"
    (layers, means), mask = _measured(run, kind, view.measure), run.mask(kind)
    axes, hidden = axes_of(run, kind, say, words), None
    if view.measure == "rollout":  # through other tokens, it reaches keys that one layer cannot
        mask = mask | (layers[-1] > 0).any(dim=0)
    if view.sinks:
        sinks = sinks_of(run, kind, punctuation=False)
        layers, shares = map(list, zip(*(hide_sinks(layer, sinks) for layer in layers), strict=True))
        rest, of_means = hide_sinks(torch.stack(means), sinks)
        means, hidden = list(rest), torch.column_stack([torch.stack(shares), of_means])
        marks = (~sinks).float().expand(mask.shape)
        axes["hidden"] = ((run.merged(marks, kind) if words else marks)[0] == 0).tolist()
    if words:
        layers, means = ([run.merged(each, kind) for each in maps] for maps in (layers, means))
        mask = run.merged(mask.float(), kind) > 0
    quantity = "rest" if view.sinks and view.measure == "weights" else view.measure
    return Reading(layers, means, mask, axes, say(f"quantity.{quantity}"), hidden)


def _measured(run: Run, kind: str, measure: str) -> tuple[list[Tensor], list[Tensor]]:
    """Each layer's heads, and each layer as a whole."""
    if measure == "norms":
        network, _ = run.model.switched(run.switches)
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


def head_maps(run: Run, view: View, say: Wording, layers: Sequence[int] = ()) -> list[Map]:
    """The head on show, or every head of these layers."""
    reading = read_attention(run, view, say)

    def one(view: View) -> Map:
        slot = -1 if view.mean else view.head
        footer = "" if reading.hidden is None else hidden_share(reading.hidden[view.layer, slot], say)
        return Map(
            head_name(view, say),
            reading.shown(view),
            reading.axes,
            reading.quantity,
            reading.mask,
            footer=footer,
        )

    heads = range(run.model.heads(view.kind))
    return [one(replace(view, layer=layer, head=head, mean=0)) for layer in layers for head in heads] or [
        one(view)
    ]


def all_layers(run: Run, kinds: Sequence[str]) -> Layers:
    return {kind: range(run.model.layers(kind)) for kind in kinds}


def vector_map(
    title: str,
    values: Tensor,
    rows: Sequence[object],
    say: Wording,
    names: tuple[str, str] = ("token", "dimension"),
) -> Map:
    labels = {
        "queries": list(map(str, rows)),
        "keys": list(map(str, range(values.size(1)))),
        "predicted": None,
    }
    axes = {"kind": "given", "rows": say(f"chart.{names[0]}"), "columns": say(f"chart.{names[1]}"), **labels}
    return Map(title, values, axes, say("chart.value"), signed=True)


def block_maps(run: Run, view: View, say: Wording) -> list[Map]:
    """A block's recorded tensors, under their own names."""
    name, labels = view.block_name, run.axes(view.kind if view.block == "attention" else view.stack)
    if view.block == "attention":
        shared = view.head // attention_at(run.model.network, view.kind, view.layer).heads.group
        vectors = [
            ("Q", run[f"{name}.queries"][view.head], labels.queries),
            ("K", run[f"{name}.keys"][shared], labels.keys),
            ("V", run[f"{name}.values"][shared], labels.keys),
        ]
        return [
            *(vector_map(*each, say) for each in vectors),
            *head_maps(run, replace(view.raw, mean=0), say),
        ]
    parts = {
        "tokens": ["tokens"],
        "embedding": ["tokens", "positions", "output"],
        "feed_forward": ["widened", "activated", "output"],
    }.get(view.block, ["passed", "output", "sum", "normed"])
    names = [f"{view.stack}.states"] if view.block == "output" else [f"{name}.{part}" for part in parts]
    return [vector_map(each, run[each], labels.queries, say) for each in names if each in run.recorded]


def hidden_share(share: Tensor, say: Wording) -> str:
    return say("sinks.share", share=float(share))
