"""One map, or the grid of all heads."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colorizer import Colorizer
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Rectangle

from ...maps import row_labels
from ...panels import Grid, Map
from ...theme import SLATE
from ...wording import Wording
from .lettering import SMALL, length, line_height, printable, shortened, wrapped
from .sheet import COLOUR_BAR, FAINT, INK, Block, Sheet, paint, shading, widest

CELL, LABEL, LONGEST_LABEL = 0.26, 0.115, 1.6  # inches
LEAST_SIDE, USUAL_SIDE, SQUEEZED_SIDE, LONGEST_SIDE, LARGEST_GRID = 1.2, 3.6, 5.0, 9.0, 12.0
AXIS_NAME = 0.2  # the room that one takes
HATCHING: dict[str, Any] = {"hatch": "//////", "fill": False, "color": SLATE, "linewidth": 0, "zorder": -1}
OPEN = "#a6b1c8"  # slate, as it shows on white
MOST_WRITTEN = 170  # of a map with more cells, the numbers would be clutter


def map_block(chart: Map, title: str, say: Wording, tallest: float) -> Block:
    """Cells are square, unless only one side has too many for its labels."""
    (rows, columns), is_mask = chart.values.shape, chart.values.numpy().dtype == bool
    queries, keys = _labels(chart)
    margin = AXIS_NAME + widest(queries) + 0.05
    around = margin + COLOUR_BAR
    longest, most = max(rows, columns), tallest / min(rows, columns)
    least = min(max(LABEL, LEAST_SIDE / longest), CELL, SQUEEZED_SIDE / columns, most)
    natural = min(max(LABEL * 1.1, USUAL_SIDE / longest), CELL * 1.3, LONGEST_SIDE / columns, most)

    def draw(sheet: Sheet, left: float, top: float, width: float) -> float:
        cell = min(natural, (width - around) / columns)
        row_height = min(max(cell, min(LABEL, cell * columns / rows)), tallest / rows)
        inset = max(0, min(margin, width - length(title) * 1.15))
        top = sheet.title(left + inset, top, width - inset, title)
        body = left + margin, top, cell * columns, row_height * rows
        axes, shades = sheet.axes(*body), _mask_shading() if is_mask else shading(chart.signed, chart.limit)
        mask = None if chart.mask is None else chart.mask.numpy()
        _paint_open(axes, chart.values.numpy().astype(np.float32), mask, shades)
        if is_mask:
            _mask_legend(sheet, body[0] + body[2] + 0.07, top, say)
        else:
            sheet.colour_bar(body[0] + body[2], top, body[3], shades, chart.quantity)
            if cell >= CELL * 0.85 and rows * columns <= MOST_WRITTEN:
                _write_values(sheet, axes, chart)
        _label(axes.yaxis, range(rows), queries, row_height)
        _label(axes.xaxis, range(columns), keys, cell)
        bottom = _name_axes(sheet, chart, left, width, body, _turn(axes, keys, cell))
        return sheet.paragraph(left + inset, bottom, width - inset, chart.footer)

    return Block(max(around + least * columns, 1.9), max(around + natural * columns, 2.2), draw)


def grid_block(grid: Grid, title: str, say: Wording) -> Block:
    """All heads are one image, since an axes for each would take seconds."""
    like, layers = grid.like, list(grid.layers)
    heads, (rows, columns) = len(grid.layers[layers[0]]), like.values.shape
    gap = max(1, max(rows, columns) // 12)
    across, down = heads * (columns + gap) - gap, len(layers) * (rows + gap) - gap
    queries, keys = _labels(like)
    names = [say("canvas.layer", layer=layer) for layer in layers]
    after = widest(names) + 0.1 + COLOUR_BAR
    natural = min(LABEL * 1.1, LARGEST_GRID / max(across, down))
    has_labels = natural >= LABEL
    margin = AXIS_NAME + (widest(queries) + 0.05) * has_labels

    def mosaic(tiles: np.ndarray, between: float) -> np.ndarray:
        tiles = np.broadcast_to(tiles, (len(layers), heads, rows, columns))
        tiles = np.pad(tiles, ((0, 0), (0, 0), (0, gap), (0, gap)), constant_values=between)
        return tiles.swapaxes(1, 2).reshape(down + gap, -1)[:down, :across]

    def draw(sheet: Sheet, left: float, top: float, width: float) -> float:
        cell = min(natural, (width - margin - after) / across)
        top = sheet.title(left + margin, top, width - margin, title) + line_height()
        body = left + margin, top, cell * across, cell * down
        axes, shades = sheet.axes(*body), shading(like.signed, like.limit)
        axes.set_frame_on(False)
        values = np.stack([layer.numpy() for layer in grid.layers.values()])
        mask = None if like.mask is None else mosaic(like.mask.numpy(), True)
        shades.cmap = shades.cmap.with_extremes(under="white")  # for the gaps between heads
        _paint_open(axes, mosaic(values, -2 * like.limit), mask, shades)
        for axis, labels, tiles in ((axes.yaxis, queries, len(layers)), (axes.xaxis, keys, heads)):
            shown = labels if has_labels else []
            places = [tile * (len(labels) + gap) + i for tile in range(tiles) for i in range(len(shown))]
            _label(axis, places, shown * tiles, LABEL)
        head_names = [say("canvas.head", head=head) for head in range(heads)]
        for head, name in enumerate(head_names):
            x = body[0] + cell * (head * (columns + gap) + columns / 2)
            sheet.text(x, top - 0.09, name if widest(head_names) < cell * columns else str(head), ha="center")
        for index, name in enumerate(names):
            sheet.text(body[0] + body[2] + 0.06, top + cell * (index * (rows + gap) + rows / 2), name)
        sheet.colour_bar(body[0] + body[2] + after - COLOUR_BAR, top, body[3], shades, like.quantity)
        bottom = _name_axes(sheet, like, left, width, body, _turn(axes, keys, cell) if has_labels else 0)
        if grid.hidden is None:
            return bottom
        shares = grid.hidden[layers, :heads]
        hidden = say("export.hidden", least=float(shares.min()), most=float(shares.max()))
        return sheet.paragraph(body[0], bottom, width - margin, hidden)

    least = LABEL * across if has_labels else min(natural * across, max(2, 0.22 * heads))
    return Block(margin + least + after, margin + natural * across + after, draw)


def _paint_open(axes: Axes, values: np.ndarray, mask: np.ndarray | None, shades: Colorizer) -> None:
    """Masked cells are left clear, over hatching."""
    if mask is not None and not mask.all():
        axes.add_patch(Rectangle((0, 0), 1, 1, transform=axes.transAxes, **HATCHING))
        values = np.ma.masked_where(~mask, values)
    paint(axes, values, shades)
    axes.tick_params(length=0)


def _mask_shading() -> Colorizer:
    return Colorizer(ListedColormap([OPEN]), Normalize(0, 1))


def _mask_legend(sheet: Sheet, left: float, top: float, say: Wording) -> None:
    for y, name, style in ((top, "open", {"color": OPEN}), (top + 0.15, "masked", HATCHING)):
        sheet.box(left, y, 0.1, 0.1, **style)
        sheet.text(left + 0.14, y + 0.05, say(f"canvas.{name}"), SMALL, color=FAINT)


def _write_values(sheet: Sheet, axes: Axes, chart: Map) -> None:
    for (row, column), value in np.ndenumerate(chart.values.numpy()):
        is_open = chart.mask is None or chart.mask[row, column]
        if is_open and (chart.signed or value >= 0.005):
            digits = 0 if abs(value) >= 9.95 else 1 if abs(value) >= 0.995 else 2
            text = f"{value:.{digits}f}".replace("0.", ".", digits == 2).replace("-", "−")
            ink = "white" if abs(value) > (0.8 if chart.signed else 0.5) * chart.limit else INK
            axes.text(column, row, text, size=5.5 * sheet.scale, color=ink, ha="center", va="center_baseline")


def _labels(chart: Map) -> tuple[list[str], list[str]]:
    """A hidden key is in brackets."""
    hidden = chart.axes.get("hidden") or [False] * len(chart.axes["keys"])
    keys = [
        f"({key})" if is_hidden else key for key, is_hidden in zip(chart.axes["keys"], hidden, strict=True)
    ]
    return [shortened(row, LONGEST_LABEL) for row in row_labels(chart)], [
        shortened(key, LONGEST_LABEL) for key in keys
    ]


def _label(axis: Axis, places: Sequence[int], labels: Sequence[str], cell: float) -> None:
    """As many as have room."""
    step = ceil(LABEL / cell - 1e-6)
    axis.set_ticks(places[::step], list(map(printable, labels[::step])))


def _turn(axes: Axes, keys: Sequence[str], cell: float) -> float:
    """Labels that are wider than a cell stand on end, but a lone character stays upright. -> their height"""
    if widest(keys) < cell - 0.03:
        return line_height()
    for label in axes.get_xticklabels():
        label.set_rotation(90 * (len(label.get_text()) > 1))
    return max(widest(keys), line_height())


def _name_axes(
    sheet: Sheet, chart: Map, left: float, width: float, body: tuple[float, ...], labels: float
) -> float:
    """-> the bottom"""
    x, top, across, down = body
    name = shortened(chart.axes["rows"], down + labels + 0.3, SMALL)
    middle = top + max(down, length(name, SMALL)) / 2
    sheet.text(left + 0.06, middle, name, SMALL, rotation=90, ha="center", va="center", color=FAINT)
    bottom = top + down + labels + 0.07
    for line in wrapped(chart.axes["columns"], width - AXIS_NAME, SMALL, 2):
        half = length(line, SMALL) / 2
        middle = max(left + AXIS_NAME + half, min(x + across / 2, left + width - half))
        sheet.text(middle, bottom + line_height(SMALL) / 2, line, SMALL, ha="center", color=FAINT)
        bottom += line_height(SMALL)
    return bottom
