"""A Plotly chart of lines, bars or heatmaps, drawn again with Matplotlib."""

from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..plots import Plot, coordinates, plots
from .lettering import SMALL, USUAL, length, line_height, printable, shortened
from .sheet import COLOUR_BAR, EDGE, FAINT, Block, Sheet, paint, shading, widest

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

NUMBERS, GAP, LABEL, LONGEST_LABEL = 0.42, 0.14, 0.125, 1.5  # inches
HEIGHTS = {1: 2.3, 2: 1.2}  # of a subplot, by the number of rows


def chart_block(chart: Figure) -> Block:
    found = plots(chart)
    if not found:
        return Block(2, 2, lambda sheet, left, top, width: top)
    rows, columns = (1 + max(getattr(plot, name) for plot in found) for name in ("row", "column"))
    first = found[0].traces[0]
    is_map, tokens = first.type == "heatmap", _categories(first, "y")
    bars = _categories(first, "x")
    # Maps share their rows' labels and their colour bar. Other subplots each have numbers of their own.
    margin = (widest(tokens) + 0.08 if tokens else NUMBERS) + 0.16 * bool(found[0].y.title.text)
    between, after = (GAP, COLOUR_BAR) if is_map else (margin + GAP, 0.12)

    def draw(sheet: Sheet, left: float, top: float, width: float) -> float:
        across = (width - margin - after - between * (columns - 1)) / columns
        down = min(max(LABEL * len(tokens), 1.2), 8) if tokens else HEIGHTS.get(rows, 0.7)
        if found[0].y.scaleanchor:
            across = down = min(across, 4)
        top = _legend(sheet, chart, left + margin, top, width - margin)
        for row in range(rows):
            own = [plot for plot in found if plot.row == row]
            lefts = [left + margin + plot.column * (across + between) for plot in own]
            top = max(
                sheet.title(x, top, across + 0.1, plot.title) for x, plot in zip(lefts, own, strict=True)
            )
            has_numbers = row == rows - 1 or not own[0].x.matches
            below = (widest(bars) + 0.08 if bars else line_height() + 0.04) * has_numbers
            for x, plot in zip(lefts, own, strict=True):
                axes = sheet.axes(x, top, across, down)
                _plot(sheet, axes, plot, across, down)
                axes.tick_params(labelbottom=has_numbers, labelleft=not (is_map and plot.column))
                name: dict[str, Any] = {"size": SMALL, "ha": "center", "color": FAINT}
                sheet.text(x + across / 2, top + down + below + 0.08, plot.x.title.text or "", **name)
                if plot.y.title.text:
                    sheet.text(
                        x - margin + 0.06, top + down / 2, plot.y.title.text, rotation=90, va="center", **name
                    )
            if is_map:
                sheet.colour_bar(
                    lefts[-1] + across, top, down, shading(True, first.zmax), first.colorbar.title.text
                )
            top += down + below + (0.16 if own[0].x.title.text else 0.04)
        return top

    around = margin + after + between * (columns - 1)
    least = max(1.1 * columns, 2.0, LABEL * len(bars))
    return Block(around + least, around + (3.4 if found[0].y.scaleanchor else max(least, 5.4)), draw)


def _categories(trace: Any, axis: str) -> list[str]:
    given = coordinates(trace[axis], 0)
    return [shortened(each, LONGEST_LABEL) for each in given if isinstance(each, str)]


def _plot(sheet: Sheet, axes: Axes, plot: Plot, across: float, down: float) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(max(2, int(across * 1.7)), integer=True, steps=[1, 2, 5, 10]))
    is_map = plot.traces[0].type == "heatmap"
    axes.yaxis.set_major_locator(MaxNLocator(max(4, int(down * 3)), integer=is_map, steps=[1, 2, 5, 10]))
    for trace in plot.traces:
        if is_map:
            _heatmap(axes, trace, down)
            continue
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color=EDGE, linewidth=0.4)
        axes.set_axisbelow(True)
        if trace.type == "bar":
            _bars(sheet, axes, trace)
        else:
            axes.plot(coordinates(trace.x, len(trace.y)), trace.y, **_line_style(trace, sheet.scale))
    for axis, limits, given in ((axes.xaxis, axes.set_xlim, plot.x), (axes.yaxis, axes.set_ylim, plot.y)):
        if given.range:
            limits(given.range)
        elif given.rangemode == "tozero":
            limits(0, None)
        if given.tickvals:
            axis.set_ticks(given.tickvals)
        if (given.tickformat or "").endswith("%"):
            axis.set_major_formatter(PercentFormatter(1, decimals=0))


def _heatmap(axes: Axes, trace: Any, down: float) -> None:
    values, shades = np.asarray(trace.z), shading(True, trace.zmax)
    xs = coordinates(trace.x, values.shape[1])
    extent = xs[0] - 0.5, xs[-1] + 0.5, len(values) - 0.5, -0.5
    paint(axes, values, shades, extent=extent)
    if tokens := _categories(trace, "y"):
        step = ceil(LABEL * len(tokens) / down - 1e-6)
        axes.set_yticks(range(0, len(tokens), step), list(map(printable, tokens[::step])))
        axes.tick_params(axis="y", length=0)


def _bars(sheet: Sheet, axes: Axes, trace: Any) -> None:
    whiskers, places = trace.error_y, range(len(trace.y))
    axes.bar(places, trace.y, color=trace.marker.color)
    if whiskers.array is not None:
        reach = np.clip([whiskers.arrayminus, whiskers.array], 0, None)
        axes.errorbar(places, trace.y, reach, fmt="none", color=whiskers.color, linewidth=0.8 * sheet.scale)
    axes.set_xticks(places, list(map(printable, _categories(trace, "x"))), rotation=90)
    axes.set_xlim(-0.7, len(places) - 0.3)


def _line_style(trace: Any, scale: float) -> dict[str, Any]:
    # With no mode, Plotly marks the points of a short line.
    is_marked = "markers" in trace.mode if trace.mode else len(trace.y) < 20
    return {
        "color": trace.line.color,
        "linewidth": 0.45 * (trace.line.width or 2) * scale,
        "linestyle": ":" if trace.line.dash == "dot" else "-",
        "marker": "o" if is_marked else "",
        "markersize": 0.4 * (trace.marker.size or 6) * scale,
        "markeredgewidth": 0.5 * scale,
        "markerfacecolor": "white" if trace.marker.symbol == "circle-open" else trace.line.color,
    }


def _legend(sheet: Sheet, chart: Figure, left: float, top: float, width: float) -> float:
    """-> its bottom"""
    named = [trace for trace in chart.data if trace.name and trace.showlegend is not False]
    x = left
    for trace in named:
        name = shortened(trace.name, width - 0.3)
        if x > left and x + 0.3 + length(name) > left + width:
            x, top = left, top + line_height()
        y, style = top + line_height() / 2, _line_style(trace, sheet.scale)
        sample = Line2D([x, x + 0.12, x + 0.24], [y] * 3, markevery=[1], transform=sheet.inches, **style)
        sheet.figure.add_artist(sample)
        sheet.text(x + 0.3, y, name, USUAL)
        x += 0.48 + length(name)
    return top + (line_height() + 0.04) * bool(named)
