"""Any panel or chart as a list of its cells, which is a tidy table."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from torch import Tensor

from ..maps import row_labels
from ..panels import Column, Grid, Ledger, Map, Tree
from ..scene import Scene
from ..wording import Wording
from .plots import coordinates, plots

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Cell(NamedTuple):
    panel: str
    quantity: str
    row_position: int | str = ""
    row: Any = ""
    column_position: int | str = ""
    column: Any = ""
    value: Any = ""
    label: str = ""  # of a cell that holds words


def cells(scene: Scene, say: Wording) -> Iterator[Cell]:
    if not isinstance(scene.drawing, dict):
        yield from _of_chart(scene.drawing, say(f"view.{scene.name}"))
    for panel in scene.panels:
        match panel:
            case Map():
                values = panel.values.numpy()
                yield from _of_matrix(
                    panel.title, panel.quantity, values, row_labels(panel), panel.axes["keys"]
                )
            case Ledger():
                yield from _of_ledger(panel)
            case Tree():
                yield from _of_tree(panel, say)


def matrix_cells(scene: Scene) -> int:
    """How many its maps have, without listing them. Only maps can have too many for a spreadsheet."""
    if not isinstance(scene.drawing, dict):
        return sum(np.size(trace.z) for trace in scene.drawing.data if trace.type == "heatmap")
    grids = [layer for panel in scene.panels if isinstance(panel, Grid) for layer in panel.layers.values()]
    return sum(map(Tensor.numel, grids + [panel.values for panel in scene.panels if isinstance(panel, Map)]))


def _of_matrix(panel: str, quantity: str, values: Any, rows: list[Any], columns: list[Any]) -> Iterator[Cell]:
    for (row, column), value in np.ndenumerate(values.astype(int) if values.dtype == bool else values):
        yield Cell(panel, quantity, row, rows[row], column, columns[column], value)


def _of_chart(chart: Figure, untitled: str) -> Iterator[Cell]:
    for plot in plots(chart):
        for trace in plot.traces:
            if trace.type == "heatmap":
                values = np.asarray(trace.z)
                labels = map(coordinates, (trace.y, trace.x), values.shape, strict=True)
                yield from _of_matrix(plot.title or untitled, trace.colorbar.title.text, values, *labels)
                continue
            panel, xs = plot.title or plot.y.title.text or untitled, coordinates(trace.x, len(trace.y))
            for index, (x, y) in enumerate(zip(xs, trace.y, strict=True)):
                yield Cell(panel, trace.name or "", column_position=index, column=x, value=y)


def _of_ledger(ledger: Ledger) -> Iterator[Cell]:
    """Its first column of words that is not faint names the rows."""
    names = next(
        (each for each in ledger.columns if each.kind == "words" and not each.options["faint"]), None
    )
    first = ledger.options.get("first", 0)
    for column, quantity in zip(ledger.columns, _quantities(ledger), strict=True):
        if column is names:
            continue
        where = Cell(ledger.title, quantity)
        for row in range(len(column.values)):
            label = names.values[row] if names else ""
            yield from _in_row(where._replace(row_position=first + row, row=label), column, row)
        for side in ("head", "foot"):
            margin, here = getattr(column, side), where._replace(row=getattr(names, side, ""))
            if isinstance(margin, Column):
                yield from _in_row(
                    here._replace(quantity=margin.title if side == "head" else quantity), margin, 0
                )
            elif isinstance(margin, float):
                yield here._replace(value=margin)


def _quantities(ledger: Ledger) -> list[str]:
    """A column with no title goes by the one before it, and columns of one title are numbered."""
    titles: list[str] = []
    for column in ledger.columns:
        titles.append(column.title or (titles[-1] if titles and column.shares else ""))
    counts = Counter(titles)
    return [
        f"{title} {titles[: index + 1].count(title)}" if counts[title] > 1 else title
        for index, title in enumerate(titles)
    ]


def _in_row(where: Cell, column: Column, row: int) -> Iterator[Cell]:
    if not isinstance(column.values, Tensor):
        yield where._replace(value=column.shares[row] if column.shares else "", label=column.values[row])
    elif column.kind != "strips":
        yield where._replace(value=column.values[row].numpy()[()])
    else:
        units = column.options.get("units") or range(column.values.size(1))
        for index, (unit, value) in enumerate(zip(units, column.values[row].numpy(), strict=True)):
            yield where._replace(column_position=index, column=unit, value=value)


def _of_tree(tree: Tree, say: Wording) -> Iterator[Cell]:
    for step, nodes in enumerate(tree.columns):
        for rank, node in enumerate(nodes):
            values = {"total": node.total, "score": node.score, "parent": node.parent, "best": int(node.best)}
            for name, value in values.items():
                if value is not None:
                    yield Cell(
                        tree.title, say(f"export.{name}"), rank, node.label, step, step, value, node.text
                    )
