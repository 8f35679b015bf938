"""A map is one labelled matrix. The canvas and the exported figures both draw these."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from glassformer import Run
from glassformer.core import as_shares, attention_at, attention_name, hide_sinks, rollout, times_value_norms

from .badges import sinks_of
from .view import View
from .wording import Wording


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
    mask: Tensor
    axes: dict[str, Any]
    quantity: str
    hidden: Tensor | None  # [layers, heads]: the share that went to the hidden sinks


def axes_of(run: Run, kind: str, say: Wording, words: bool = False) -> dict[str, Any]:
    role = "text" if len(run.kinds) == 1 else kind
    names = {"rows": say(f"rows.{role}"), "columns": say(f"columns.{role}")}
    return {"kind": kind, **names, **asdict(run.axes(kind, words))}


def head_name(view: View, say: Wording) -> str:
    return say("canvas.mean_name" if view.mean else "canvas.head_name", layer=view.layer, head=view.head)


@torch.inference_mode()
def read_attention(run: Run, view: View, say: Wording) -> Reading:
    kind, words = view.kind, view.unit == "words"
    layers, mask = _measured(run, kind, view.measure), run.mask(kind)
    axes, hidden = axes_of(run, kind, say, words), None
    if view.measure == "rollout":  # through other tokens, it reaches keys that one layer cannot
        mask = mask | (layers[-1] > 0).any(dim=0)
    if view.sinks:
        sinks = sinks_of(run, kind, punctuation=False)
        layers, shares = map(list, zip(*(hide_sinks(layer, sinks) for layer in layers), strict=True))
        hidden, marks = torch.stack(shares), (~sinks).float().expand(mask.shape)
        axes["hidden"] = ((run.merged(marks, kind) if words else marks)[0] == 0).tolist()
    if words:
        layers, mask = [run.merged(layer, kind) for layer in layers], run.merged(mask.float(), kind) > 0
    quantity = "rest" if view.sinks and view.measure == "weights" else view.measure
    return Reading(layers, mask, axes, say(f"quantity.{quantity}"), hidden)


def _measured(run: Run, kind: str, measure: str) -> list[Tensor]:
    layers = run.layers(kind)
    if measure == "norms":
        network, _ = run.model.switched(run.switches)
        return [
            as_shares(
                times_value_norms(
                    weights,
                    run[f"{attention_name(kind, layer)}.values"],
                    attention_at(network, kind, layer).output.weight,
                )
            )
            for layer, weights in enumerate(layers)
        ]
    if measure == "rollout" and kind == "cross":
        *_, encoder = rollout(run.layers("encoder"))
        return [weights @ encoder.mean(dim=0) for weights in layers]
    return list(rollout(layers)) if measure == "rollout" else layers


def head_maps(run: Run, view: View, say: Wording, every: bool = False) -> list[Map]:
    """The head on show, or every head of its kind."""
    reading = read_attention(run, view, say)

    def one(layer: int, head: int | slice, title: str) -> Map:
        values = reading.layers[layer][head].view(-1, *reading.mask.shape).mean(dim=0)
        footer = "" if reading.hidden is None else hidden_share(reading.hidden[layer, head], say)
        return Map(title, values, reading.axes, reading.quantity, reading.mask, footer=footer)

    if not every:
        return [one(view.layer, slice(None) if view.mean else view.head, head_name(view, say))]
    return [
        one(layer, head, say("canvas.head_name", layer=layer, head=head))
        for layer in range(len(reading.layers))
        for head in range(len(reading.layers[0]))
    ]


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


def hidden_share(shares: Tensor, say: Wording) -> str:
    return say("sinks.share", share=float(shares.mean()))
