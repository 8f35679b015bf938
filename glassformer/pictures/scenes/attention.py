"""Every head at a glance, and one head up close."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from glassformer.running.run import Run

from ..badges import badges
from ..maps import hidden_share, read_attention
from ..scene import Drawing, Scene, packed
from ..selection import Selection
from ..wording import Wording

MOST_CELLS = 2_600_000  # BERT-base at 128 tokens. With more, only the chosen head goes in full
THUMBNAIL = 48


def head_grid(layers: Sequence[Tensor], mask: Tensor, shrink: bool, means: Sequence[Tensor] = ()) -> Drawing:
    """Every head of every layer, and the layer's mean as one more head."""
    means = means or [layer.mean(dim=0) for layer in layers]
    window = [-(-size // THUMBNAIL) for size in mask.shape]

    def small(maps: Tensor) -> Tensor:
        # A thumbnail keeps each block's largest weight, or a sharp diagonal would fade away.
        return F.max_pool2d(maps, window, ceil_mode=True) if shrink else maps

    rows = [torch.cat([small(layer), small(mean[None])]) for layer, mean in zip(layers, means, strict=True)]
    return {"weights": packed(torch.stack(rows)), "grid_mask": packed(small(mask[None].float())[0] > 0)}


def place_in_grid(selection: Selection, heads: int) -> int:
    return selection.layer * (heads + 1) + (heads if selection.mean else selection.head)


def grid_drawing(
    layers: Sequence[Tensor],
    mask: Tensor,
    axes: dict[str, Any],
    shrink: bool = False,
    means: Sequence[Tensor] = (),
) -> Drawing:
    """Each of `layers` is [heads, queries, keys]."""
    best, strongest = torch.full(mask.shape, -torch.inf), torch.zeros(mask.shape, dtype=torch.long)
    for index, layer in enumerate(layers):
        values, heads = layer.max(dim=0)
        strongest = torch.where(values > best, index * len(layer) + heads, strongest)
        best = torch.maximum(best, values)
    return head_grid(layers, mask, shrink, means) | {
        "type": "attention",
        "axes": axes,
        "mask": packed(mask),
        "masked": not mask.all(),
        "strongest": packed(strongest.masked_fill(best == 0, -1)),  # no head, where all give nothing
    }


def attention_scene(run: Run, selection: Selection, say: Wording, most_cells: float = MOST_CELLS) -> Scene:
    layers, means, mask, axes, quantity, hidden = reading = read_attention(run, selection, say)
    shown, heads = reading.map(selection, say), len(layers[0])
    shrink = len(layers) * (heads + 1) * mask.numel() > most_cells
    drawing = grid_drawing(layers, mask, axes, shrink, means) | {
        "text": run.text,
        "quantity": quantity,
        "badges": badges(run, selection.kind, say),
        "selection": {name: getattr(selection, name) for name in ("layer", "head", "mean", "row", "key")},
    }
    if shrink:
        drawing["in_full"] = {"index": place_in_grid(selection, heads), "map": packed(shown.values)}
    if hidden is not None:
        drawing["hidden"] = [hidden_share(shares, say) for shares in hidden.flatten()]
    if selection.measure == "norms":
        texts = say.section("canvas")
        drawing["mean_is"] = {f"mean{part}": texts[f"sum{part}"] for part in ("", "_name", "_detail")}
    return Scene(drawing, [shown], run, selection, name="attention")
