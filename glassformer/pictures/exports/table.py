"""The numbers on show, for a spreadsheet. A million rows must be quick, so lines are joined by hand."""

import json
import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import regex
from torch import Tensor

from glassformer.errors import InputError

from ..panels import Grid, Map
from ..scene import Scene
from ..wording import Wording
from .cells import Cell, cells, matrix_cells
from .provenance import side_provenance
from .shown import Shown

EXCEL_ROWS = 1_048_575
FORMULA = regex.compile(r"[\s']*[=+\-@＝＋－＠]")
NEEDS_QUOTES = regex.compile(r'[,"\r\n]')
ATTENTION = ["kind", "layer", "head", "query_position", "query", "predicts", "key_position", "key"]


def table(shown: Shown) -> bytes:
    """One row for each number. Where they came from stands in the last columns of each side's first row."""
    check_rows(sum(map(matrix_cells, shown.scenes)), shown.is_attention)
    lines: list[str] = []
    for side, scene in enumerate(shown.sides, start=1):
        names, rows = _numbers(shown, scene)
        about = side_provenance(scene, shown.view)
        which = {"side": side} if len(shown.sides) > 1 else {}
        lines = lines or [_line([*names, *about, *which])]
        lines += [f"{row},{_line([*about.values(), *which.values()])}" for row in rows[:1]]
        blanks = "," + _line([*[""] * len(about), *which.values()])
        lines += [row + blanks for row in rows[1:]]
    return "\r\n".join([*lines, ""]).encode("utf-8-sig")  # by its byte-order mark, Excel knows UTF-8


def check_rows(rows: int, of_all_heads: bool) -> None:
    if rows > EXCEL_ROWS:
        reason = "many_rows" if of_all_heads else "many_numbers"
        sizes = {"rows": rows, "most": EXCEL_ROWS}
        raise InputError(Wording("en")(f"error.{reason}", **sizes), reason, **sizes)


def _numbers(shown: Shown, side: Scene) -> tuple[list[str], list[str]]:
    """-> the columns' names, and the rows"""
    if side.table is not None:
        return list(side.table), list(map(_line, side.table.itertuples(index=False)))
    if not shown.is_attention:
        found = (cell for scene in shown.scenes for cell in cells(scene, shown.say))
        return list(Cell._fields), [_line(_finite(cell)) for cell in found]
    assert side.selection
    is_raw = side.selection.measure == "weights" and not side.selection.sinks
    is_signed = shown.picture and any(grid.like.signed for grid in shown.picture.grids.values())
    quantity = "value" if is_signed else "weight" if is_raw else "share"
    return [*ATTENTION, quantity], list(_attention_rows(side))


def _attention_rows(scene: Scene) -> Iterator[str]:
    for panel in scene.panels:
        if isinstance(panel, Grid):
            links = _links(panel.like)
            for layer, heads in panel.layers.items():
                for head, weights in enumerate(heads):
                    yield from _head_rows([panel.kind, layer, head], links, weights)
        elif isinstance(panel, Map) and (chosen := scene.selection):
            place = [chosen.kind, chosen.layer, "mean" if chosen.mean else chosen.head]
            yield from _head_rows(place, _links(panel), panel.values)


def _links(chart: Map) -> list[str]:
    queries = chart.axes["queries"]
    predicted = chart.axes["predicted"] or [""] * len(queries)
    rows = [_line([row, *labels]) for row, labels in enumerate(zip(queries, predicted, strict=True))]
    columns = list(map(_line, enumerate(chart.axes["keys"])))
    return [f"{row},{column}" for row in rows for column in columns]


def _head_rows(place: list[Any], links: list[str], weights: Tensor) -> list[str]:
    head, values = _line(place), weights.flatten().numpy()
    written = map(str if weights.isfinite().all() else _field, values)
    return [f"{head},{link},{value}" for link, value in zip(links, written, strict=True)]


def _finite(cell: Cell) -> Cell:
    """A spreadsheet has no −∞. It becomes a label, so that the values stay a column of numbers."""
    return cell._replace(label="−∞") if cell.value == -math.inf else cell


def _line(values: Iterable[Any]) -> str:
    return ",".join(map(_field, values))


def _field(value: Any) -> str:
    """A number has the fewest digits that give it back exactly."""
    if isinstance(value, str):
        return _text_field(value)
    if isinstance(value, dict):
        return _text_field(json.dumps(value, ensure_ascii=False))
    return str(value) if math.isfinite(value) else ""


@lru_cache(4096)
def _text_field(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    text = "'" * bool(FORMULA.match(text)) + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
