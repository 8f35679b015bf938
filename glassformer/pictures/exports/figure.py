"""Maps as a figure for a paper. Text becomes outlines, so it looks the same on any machine."""

import io
import json
import textwrap
from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from noto_cjk_sans_otc import FONT_PATH

from ..panels import Map
from ..theme import THEMES

FAMILIES = ["DejaVu Sans", "Noto Sans CJK SC"]
STYLE = {
    "font.family": FAMILIES,
    "font.size": 8,
    "text.parse_math": False,
    "svg.fonttype": "path",
    "hatch.linewidth": 0.4,
    "axes.linewidth": 0.4,
}
CELL, LARGEST_MAP, LARGEST_GRID, LABEL = 0.24, 9.0, 14.0, 0.115  # inches
DPI = 300
_one_at_a_time = Lock()  # Matplotlib's settings and fonts are shared by all threads


def figure(maps: Sequence[Map], across: int | None, form: str, about: dict[str, Any], caption: str) -> bytes:
    """Side by side; or, with `across`, as a grid of heads that share their labels."""
    with _one_at_a_time, mpl.rc_context(STYLE):  # type: ignore[arg-type]
        sheet = Figure(figsize=(1, 1))  # sizes are in inches from its corner, and it is cropped to fit them
        left, bottom = _grid(sheet, maps, across) if across else _row(sheet, maps)
        lines = textwrap.wrap(_printable(caption), max(40, int(left * 13)), max_lines=4, placeholder=" …")
        sheet.text(0, bottom - 0.15, "\n".join(lines), va="top", color="#555555", size=7)
        file = io.BytesIO()
        metadata = {"Description": json.dumps(about)} | ({"Date": None} if form == "svg" else {})
        sheet.savefig(file, format=form, dpi=DPI, bbox_inches="tight", metadata=metadata)
    return file.getvalue()


def _row(sheet: Figure, maps: Sequence[Map]) -> tuple[float, float]:
    """-> where the drawing ends, to the right and below"""
    left = bottom = 0.0
    for each in maps:
        rows, columns = each.values.shape
        height, width = (min(LARGEST_MAP, max(CELL * count, 1.2)) for count in (rows, columns))
        axes = sheet.add_axes((left, -height, width, height))
        _cells(axes, each.values.numpy(), each)
        for axis, labels, size in (
            (axes.yaxis, _row_labels(each), height),
            (axes.xaxis, _key_labels(each), width),
        ):
            shown = range(0, len(labels), int(np.ceil(len(labels) * LABEL / size)))
            axis.set_ticks(shown, [_printable(labels[index]) for index in shown])
        _turn_long_labels(axes)
        axes.set(xlabel=each.axes["columns"], ylabel=each.axes["rows"])
        axes.set_title(
            _printable("\n".join(filter(None, [textwrap.fill(each.title, 40, max_lines=2), each.footer]))),
            size=9,
        )
        _colour_bar(sheet, each, (left + width + 0.12, -min(height, 3), 0.1, min(height, 3)))
        box = axes.get_tightbbox()
        assert box
        bottom = min(bottom, box.y0 / sheet.dpi)
        left += width + 0.9 + (left - box.x0 / sheet.dpi)
    return left - 1, bottom


def _grid(sheet: Figure, maps: Sequence[Map], across: int) -> tuple[float, float]:
    """All heads are one image, since an axes for each would take seconds."""
    first, down = maps[0], len(maps) // across
    rows, columns = first.values.shape
    gap = max(1, max(rows, columns) // 12)
    tiles = np.pad(np.stack([each.values.numpy() for each in maps]), ((0, 0), (0, gap), (0, gap)))
    mosaic = (
        tiles.reshape(down, across, rows + gap, columns + gap).swapaxes(1, 2).reshape(down * (rows + gap), -1)
    )
    frame = np.pad(np.ones((rows, columns)), ((0, gap), (0, gap)), constant_values=np.nan)
    cell = min(LABEL * 1.1, LARGEST_GRID / max(mosaic.shape))
    height, width = (cell * count for count in mosaic.shape)
    axes = sheet.add_axes((0, -height, width, height), frame_on=False)
    inside = np.tile(frame, (down, across))
    mask = (
        None
        if first.mask is None
        else np.tile(np.pad(first.mask.numpy(), ((0, gap), (0, gap)), constant_values=True), (down, across))
    )
    _cells(axes, np.where(np.isnan(inside), -1, mosaic), first, mask)
    for axis, labels, tiles_along in (
        (axes.yaxis, _row_labels(first), down),
        (axes.xaxis, _key_labels(first), across),
    ):
        shown = labels if cell >= LABEL else []
        places = [
            tile * (len(labels) + gap) + index for tile in range(tiles_along) for index in range(len(shown))
        ]
        axis.set_ticks(places, list(map(_printable, shown)) * tiles_along)
    _turn_long_labels(axes)
    for head in range(across):
        axes.text(
            head * (columns + gap) + columns / 2, -0.05 / cell - 0.5, f"H{head}", ha="center", va="bottom"
        )
    for layer in range(down):
        axes.text(mosaic.shape[1], layer * (rows + gap) + rows / 2, f"L{layer}", va="center")
    axes.set(xlabel=first.axes["columns"], ylabel=first.axes["rows"])
    _colour_bar(sheet, first, (width + 0.5, -min(height, 3), 0.1, min(height, 3)))
    box = axes.get_tightbbox()
    assert box
    return width, box.y0 / sheet.dpi


def _cells(axes: Axes, values: np.ndarray, chart: Map, mask: np.ndarray | None = None) -> None:
    """Masked cells are left clear, over hatching."""
    mask = mask if mask is not None or chart.mask is None else chart.mask.numpy()
    if mask is not None and not mask.all():
        axes.add_patch(
            Rectangle(
                (0, 0),
                1,
                1,
                transform=axes.transAxes,
                hatch="/////",
                fill=False,
                color="#8090b0",
                lw=0,
                zorder=-1,
            )
        )
        values = np.ma.masked_where(~mask, values)
    axes.imshow(values, *_scale(chart), aspect="auto", interpolation="none")
    axes.tick_params(length=0)


def _scale(chart: Map) -> tuple[Colormap, Normalize]:
    """As on the page, in its light theme."""
    colours = THEMES["light"]
    if chart.signed:
        steps, norm = (
            [colours["violetColor"], "white", colours["orangeColor"]],
            Normalize(-chart.limit, chart.limit),
        )
    else:
        steps, norm = [colours["secondaryBackgroundColor"], colours["blueColor"]], PowerNorm(0.75, 0, 1)
    ramp = LinearSegmentedColormap.from_list("", steps)
    return ramp.with_extremes(under="white"), norm


def _colour_bar(sheet: Figure, chart: Map, place: tuple[float, float, float, float]) -> None:
    ramp, norm = _scale(chart)
    sheet.colorbar(ScalarMappable(norm, ramp), sheet.add_axes(place), label=chart.quantity)


def _row_labels(chart: Map) -> list[str]:
    queries, predicted = chart.axes["queries"], chart.axes["predicted"]
    return (
        [f"{read} → {after}" for read, after in zip(queries, predicted, strict=True)]
        if predicted
        else queries
    )


def _key_labels(chart: Map) -> list[str]:
    """A hidden key is in brackets."""
    hidden = chart.axes.get("hidden") or [False] * len(chart.axes["keys"])
    return [
        f"({key})" if is_hidden else key for key, is_hidden in zip(chart.axes["keys"], hidden, strict=True)
    ]


def _turn_long_labels(axes: Axes) -> None:
    for label in axes.get_xticklabels():
        label.set_rotation(90 * (len(label.get_text()) > 1))


def _printable(text: str) -> str:
    """A character with no glyph, such as most emoji, is named by its number rather than drawn as a box."""
    return "".join(
        letter
        if letter == "\n" or (ord(letter) in _glyphs() and letter.isprintable())
        else " "
        if letter.isspace()
        else f"U+{ord(letter):04X}"
        for letter in text
    )


@cache
def _glyphs() -> set[int]:
    return {
        code
        for family in FAMILIES
        for code in font_manager.get_font(
            font_manager.findfont(font_manager.FontProperties(family=family))
        ).get_charmap()
    }


font_manager.fontManager.addfont(str(FONT_PATH))
