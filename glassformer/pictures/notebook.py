"""The same canvas in a notebook or a script: for a run, for any tensor, or for someone's own module."""

import math
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import regex
import torch
from torch import Tensor, nn

from glassformer.errors import InputError
from glassformer.explaining.watching import Captured, capture
from glassformer.running.run import Run

from .badges import usual_head
from .panels import Grid, Map, largest
from .scene import Drawing
from .scenes.attention import attention_scene, grid_drawing
from .selection import Selection
from .web_page import Pane, web_page
from .wording import Wording

MOST_CELLS = 12_000_000  # BERT-base at 288 tokens; a notebook has no server to fetch a head from
CROSS = regex.compile(r"cross|multihead_attn|src_att|enc\w*_att", regex.I)


@dataclass(frozen=True, eq=False)
class Picture:
    """Jupyter draws it. Anywhere else, `export` it."""

    scenes: dict[str, Drawing] = field(repr=False)
    say: Wording = field(repr=False)
    grids: dict[str, Grid] = field(default_factory=dict, repr=False)
    notes: list[str] = field(default_factory=list)
    output: Any = field(default=None, repr=False)

    @property
    def attention(self) -> dict[str, Tensor]:
        """Each is [layers, heads, queries, keys]."""
        return {name: torch.stack(list(grid.layers.values())) for name, grid in self.grids.items()}

    @property
    def html(self) -> str:
        """One page that needs no network."""
        return web_page([Pane(self.scenes)], self.say, notes=self.notes)

    def _repr_html_(self) -> str:
        style = "width:100%; height:640px; border:0"
        return f'<iframe title="Attention" srcdoc="{escape(self.html)}" style="{style}"></iframe>'


def run_html(run: Run) -> str:
    layer, head = usual_head(run, run.kinds[-1])
    say = Wording("en")
    try:
        return Picture(every_kind(run, Selection(run.kinds[-1], layer, head), say), say)._repr_html_()
    except InputError as error:  # it was only displayed, which must not fail
        return f"<p>{escape(run.output)}</p><p>{escape(str(error))}</p>"


def every_kind(run: Run, selection: Selection, say: Wording) -> dict[str, Drawing]:
    """A tab for each kind of attention, with the selected one first."""
    check_run_size(run)
    selections = {selection.kind: selection} | {
        kind: replace(selection, kind=kind, layer=layer, head=head, row=-1, key=-1)
        for kind in run.kinds
        if kind != selection.kind
        for layer, head in [usual_head(run, kind)]
    }
    return {
        say(f"kind.{kind}"): dict(attention_scene(run, each, say, math.inf).drawing)
        for kind, each in selections.items()
    }


def show(
    attention: Any, tokens: Sequence[str], key_tokens: Sequence[str] | None = None, *, lang: str = "en"
) -> Picture:
    """Draw [layers, heads, queries, keys], its last axes, or the tuple that `transformers` returns."""
    say, weights = _wording(lang), _as_layers(attention)
    # Only an exact triangle of zeros is taken for a mask.
    triangle = torch.ones(weights.shape[2:], dtype=torch.bool).tril()
    is_causal = weights.size(2) == weights.size(3) and torch.equal(
        (weights != 0).any(dim=1).any(dim=0), triangle
    )
    mask = triangle if is_causal else (weights != -torch.inf).any(dim=1).any(dim=0)
    keys = tokens if key_tokens is None else key_tokens
    return _picture([_grid("attention", weights, mask, tokens, keys, say)], say)


def watch(
    module: nn.Module,
    *inputs: Any,
    tokens: Sequence[str] | None = None,
    target_tokens: Sequence[str] | None = None,
    lang: str = "en",
    **options: Any,
) -> Picture:
    """Call `module(*inputs, **options)`, and draw its attention for the first sentence of the batch."""
    say = _wording(lang)
    if not isinstance(module, nn.Module):
        raise InputError(f"watch() takes a torch.nn.Module, not {type(module).__name__}.")
    output, captured, mistakes = capture(module, *inputs, **options)
    if not captured:
        raise InputError(
            "No attention was computed: no softmax over scores, and none of torch's own attention."
        )
    groups: dict[str, list[Captured]] = defaultdict(list)
    for each in captured:
        name = _every_layer(each.name)
        is_like = name not in groups or groups[name][0].weights.shape == each.weights.shape
        groups[name if is_like else f"{name} {list(each.weights.shape[1:])}"].append(each)
    attention = {name: torch.stack([each.weights[0] for each in group]) for name, group in groups.items()}
    lengths = {length for weights in attention.values() for length in weights.shape[2:]}
    for given in (tokens, target_tokens):
        if given is not None and len(given) not in lengths:
            raise InputError(f"There are {len(given)} tokens, but the attention is over {sorted(lengths)}.")

    def labels(count: int, of_target: bool) -> Sequence[str]:
        lists = (
            (target_tokens, tokens) if of_target and target_tokens is not None else (tokens, target_tokens)
        )
        return next(
            (each for each in lists if each is not None and len(each) == count), list(map(str, range(count)))
        )

    grids = []
    for name, weights in attention.items():
        is_cross, decodes = bool(CROSS.search(name)), "dec" in name.lower()
        mask = torch.stack([each.mask[0].any(dim=0) for each in groups[name]]).any(dim=0)
        queries, keys = (
            labels(weights.size(2), decodes or is_cross),
            labels(weights.size(3), decodes and not is_cross),
        )
        grids.append(_grid(name, weights, mask, queries, keys, say))
    notes = [say(f"watch.{each.kind}", name=_every_layer(each.name), axis=each.axis) for each in mistakes]
    notes = list(dict.fromkeys(notes))
    for note in notes:  # a script has no picture to carry them
        warnings.warn(note, stacklevel=2)
    return _picture(grids, say, notes=notes, output=output)


def _label(token: object) -> str:
    """Without the mark by which `transformers` shows a word's leading space."""
    return str(regex.sub(r"^[Ġ▁](?=.)", "", str(token)))


def _every_layer(name: str) -> str:
    return str(regex.sub(r"\d+(?=\.)|(?<=\.|^)\d+$", "*", name))


def _wording(lang: str) -> Wording:
    if lang not in ("en", "zh"):
        raise InputError(f"lang must be 'en' or 'zh', not {lang!r}.")
    return Wording(lang)


def _as_layers(attention: Any) -> Tensor:
    try:
        if (
            isinstance(attention, list | tuple)
            and attention
            and not isinstance(attention[0], list | int | float)
        ):
            weights = torch.stack([torch.as_tensor(layer) for layer in attention])
        else:
            weights = torch.as_tensor(attention)
    except (TypeError, ValueError, RuntimeError) as error:
        advice = "From transformers, use output_attentions=True and attn_implementation='eager'."
        raise InputError(
            f"The attention must be a tensor, or one of the same shape for each layer. {advice}"
        ) from error
    if weights.ndim == 5 and weights.size(1) > 1:
        raise InputError(
            f"This is a batch of {weights.size(1)} sentences. Pass one: [layer[0] for layer in attention]"
        )
    if not 2 <= weights.ndim <= 5 or not weights.numel():
        raise InputError(f"The attention must be [layers, heads, queries, keys], not {list(weights.shape)}.")
    if weights.isnan().any():
        raise InputError("The attention has NaN in it, as softmax gives for a row with every key masked.")
    weights = weights[:, 0] if weights.ndim == 5 else weights[(None,) * (4 - weights.ndim)]
    return weights.detach().float().cpu()


def _grid(
    name: str, weights: Tensor, mask: Tensor, queries: Sequence[str], keys: Sequence[str], say: Wording
) -> Grid:
    if (len(queries), len(keys)) != weights.shape[2:]:
        raise InputError(
            f"The attention has {weights.size(2)} queries and {weights.size(3)} keys, "
            f"but there are {len(queries)} tokens and {len(keys)} key tokens."
        )
    _check_cells(weights.numel())
    names = {"kind": "given", "rows": say("rows.text"), "columns": say("columns.given"), "predicted": None}
    axes = names | {"queries": list(map(_label, queries)), "keys": list(map(_label, keys))}
    signed = not 0 <= weights.min() <= weights.max() <= 1.000001  # scores, say, and not weights
    quantity = say("canvas.value" if signed else "canvas.weight")
    like = Map(name, weights[-1, 0], axes, quantity, mask, signed, shared_limit=largest(weights))
    return Grid(name, dict(enumerate(weights)), like)


def _picture(grids: Sequence[Grid], say: Wording, **more: Any) -> Picture:
    def drawing(grid: Grid) -> Drawing:
        like = grid.like
        assert like.mask is not None
        return grid_drawing(list(grid.layers.values()), like.mask, like.axes) | {
            "text": " ".join(like.axes["queries"]),
            "selection": {"layer": len(grid.layers) - 1, "head": 0, "mean": 0},
            "limit": like.limit if like.signed else None,
        }

    named = {grid.kind: grid for grid in grids}
    return Picture({name: drawing(grid) for name, grid in named.items()}, say, named, **more)


def check_run_size(run: Run) -> None:
    _check_cells(sum(layer.numel() for kind in run.kinds for layer in run.layers(kind)))


def _check_cells(cells: int) -> None:
    if cells > MOST_CELLS:
        sizes = {"cells": cells, "most": MOST_CELLS}
        raise InputError(Wording("en")("error.many_cells", **sizes), "many_cells", **sizes)
