"""A Plotly chart, read back as its subplots and their numbers."""

from dataclasses import dataclass
from html import unescape
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Plot:
    title: str
    row: int
    column: int
    x: Any  # Plotly's axes
    y: Any
    traces: list[Any]


def plots(chart: Figure) -> list[Plot]:
    """Row by row."""
    groups: dict[tuple[str, str], list[Any]] = {}
    for trace in chart.data:
        groups.setdefault((trace.xaxis or "x", trace.yaxis or "y"), []).append(trace)
    axes = {(x, y): (chart.layout[f"xaxis{x[1:]}"], chart.layout[f"yaxis{y[1:]}"]) for x, y in groups}
    # A subplot's title is a note that stands on the middle of its top edge.
    places = {key: (sum(x.domain or (0, 1)) / 2, (y.domain or (0, 1))[1]) for key, (x, y) in axes.items()}
    middles, tops = (sorted({place[index] for place in places.values()}) for index in (0, 1))
    found = []
    for key, (middle, top) in places.items():
        notes = [note for note in chart.layout.annotations if np.allclose((note.x, note.y), (middle, top))]
        title = notes[0].text if notes else chart.layout.title.text or ""
        found.append(Plot(title, tops[::-1].index(top), middles.index(middle), *axes[key], groups[key]))
    return sorted(found, key=lambda plot: (plot.row, plot.column))


def coordinates(given: Any, count: int) -> list[Any]:
    """With none given, Plotly counts from 0. It reads a label as HTML."""
    values = range(count) if given is None else np.asarray(given).tolist()
    return [unescape(value) if isinstance(value, str) else value for value in values]
