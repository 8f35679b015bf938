"""A scene is one picture, for every surface: the screen, a notebook, and each export."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from glassformer.running.request import Request
from glassformer.running.run import Run

from .columns import cell_text, written
from .panels import Column, Ledger, Map, Panel
from .selection import Selection

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure

type Drawing = dict[str, Any]  # plain data for the canvas; "type" names the script that draws it
type Rerun = Callable[[Request], Run]  # how a scene gets a further run. The dashboard's is cached


@dataclass(frozen=True, eq=False)
class Scene:
    drawing: Drawing | Figure  # a single chart is Plotly's, and holds its own numbers
    panels: Sequence[Panel] = ()  # what the drawing was made from, for a figure or a table
    run: Run | None = None
    selection: Selection | None = None
    table: DataFrame | None = None  # its numbers, if it draws only some of them
    subject: str = ""  # what it is about, if not the run's text
    name: str = ""  # which view it is: a key of [view] in wording.toml
    remarks: Sequence[str] = ()  # what the drawing says in words, for a figure's caption


def packed(tensor: Tensor) -> Drawing:
    """As raw bytes, which are small, and can hold the -inf that JSON cannot."""

    def text(values: Tensor) -> str:
        return b64encode(values.numpy().tobytes()).decode()

    more = {}
    if not tensor.is_floating_point():
        tensor = tensor.to(torch.uint8 if tensor.dtype == torch.bool else torch.int16)
    elif tensor.min() >= 0 and tensor.max() <= 1.0001:
        # Weights are shown in thousandths. Nearly all fit one byte; 255 says "take the next large one".
        thousandths = (tensor * 1000).round_().to(torch.int16)
        tensor, more = thousandths.clamp(max=255).byte(), {"large": text(thousandths[thousandths >= 255])}
    return {"shape": list(tensor.shape), "type": str(tensor.dtype), "bytes": text(tensor), **more}


def drawn_map(chart: Map) -> Drawing:
    mask = None if chart.mask is None or chart.mask.all() else packed(chart.mask)
    return vars(chart) | {
        "values": packed(chart.values),
        "mask": mask,
        "masked": bool(mask),
        "limit": chart.limit,
    }


def drawn_ledger(ledger: Ledger) -> Drawing:
    columns = list(map(_drawn_column, ledger.columns))
    return {"title": ledger.title, "hint": ledger.hint, "columns": columns, **ledger.options}


def _drawn_column(column: Column) -> Drawing:
    drawing = {"kind": column.kind, "title": column.title, "values": column.values, **column.options}
    for name, cell in (("head", column.head), ("foot", column.foot)):
        drawing[name] = _drawn_column(cell) if isinstance(cell, Column) else cell_text(cell)
    if not isinstance(column.values, Tensor):
        return drawing | {"shares": column.shares}
    if column.kind == "strips":
        return drawing | {"values": packed(column.values), "limit": column.limit}
    shares = (column.values / column.limit).nan_to_num().tolist() if column.kind == "bars" else ()
    return drawing | {
        "values": list(map(written, column.values.tolist())),
        "shares": shares,
        "colour": column.colour,
    }


def maps_scene(maps: Sequence[Map], run: Run | None = None) -> Scene:
    return Scene({"type": "maps", "maps": list(map(drawn_map, maps))}, maps, run)
