"""How a model that reads all tokens at once is told their order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import plotly.graph_objects as go
import torch
from plotly.subplots import make_subplots
from torch import Tensor

from glassformer.core import (
    NO_PROBE,
    Learned,
    Positions,
    RelativePositionBias,
    Rotary,
    SinesFirst,
    similarity,
    sinusoids,
)
from glassformer.running.run import Run

from ..charts import finished, heatmap
from ..scene import Scene
from ..selection import between, one_of
from ..theme import LINES
from ..wording import Wording

MOST_DIMENSIONS = 8


@dataclass(frozen=True)
class Sinusoids:
    """Which picture of the positions, and of which sinusoids."""

    picture: str = one_of("own", "waves", "table", "similarity", "sum")
    dims: str = "0 1 32 33 64 65"  # as typed, so that a wider table brings back those that did not fit
    width: int = between(2, 256, 1024)
    length: int = between(2, 64, 512)
    base: int = between(2, 10_000, 1_000_000)

    @property
    def asked(self) -> list[int]:
        return list(dict.fromkeys(map(int, re.findall(r"\d{1,9}", self.dims))))

    @property
    def dimensions(self) -> list[int]:
        return [number for number in self.asked if number < self.width][:MOST_DIMENSIONS]


def position_scenes(run: Run, chosen: Sinusoids, say: Wording) -> list[Scene]:
    table = sinusoids(torch.arange(chosen.length), chosen.width, chosen.base)
    match chosen.picture:
        case "own":
            charts = [
                own_scheme(run.model.positions, chosen.length, say).update_layout(
                    title_text=say("chart.own")
                ),
                whole_table(table, say).update_layout(title_text=say("chart.original")),
            ]
        case "waves":
            charts = [waves(table, chosen.dimensions, say)]
        case "table":
            charts = [whole_table(table, say)]
        case "similarity":
            charts = [similarity_map(table, say), similarity_rows(table, say)]
        case _:
            return [Scene(embedding_sum(run, say), run=run, name="positions_sum")]
    subject = say("export.sinusoids", width=chosen.width, length=chosen.length, base=chosen.base)
    if chosen.picture == "own":
        subject = f"{run.model.name} · {subject}"
    return [Scene(chart, subject=subject, name=f"positions_{chosen.picture}") for chart in charts]


def waves(table: Tensor, dimensions: Sequence[int], say: Wording) -> go.Figure:
    """One lane for each frequency, in which its sine is solid and its cosine dashed."""
    lanes = sorted({dimension // 2 for dimension in dimensions})
    figure = make_subplots(max(1, len(lanes)), 1, shared_xaxes=True, vertical_spacing=0.06)
    for dimension in sorted(dimensions):
        lane = lanes.index(dimension // 2)
        figure.add_scatter(
            y=table[:, dimension].numpy(),
            name=say("chart.cosine" if dimension % 2 else "chart.sine", dimension=dimension),
            mode="lines+markers" if len(table) <= 128 else "lines",
            line={"color": LINES[lane], "dash": "dot" if dimension % 2 else "solid", "shape": "spline"},
            marker={"size": 5, "symbol": "circle-open" if dimension % 2 else "circle"},
            hovertemplate="%{y:.3f}",
            row=lane + 1,
            col=1,
        )
    figure.update_yaxes(range=[-1.15, 1.15], tickvals=[-1, 0, 1])
    figure.update_xaxes(range=[-0.5, len(table) - 0.5])
    figure.update_xaxes(title=say("chart.position"), row=max(1, len(lanes)))
    return finished(figure, hovermode="x unified", showlegend=True)


def whole_table(table: Tensor, say: Wording) -> go.Figure:
    position, dimension = say("chart.position"), say("chart.dimension")
    figure = go.Figure(heatmap(table, 1, f"{position} %{{y}}, {dimension} %{{x}}", say("chart.value")))
    return finished(figure, xaxis_title=dimension, yaxis=_downwards(position))


def similarity_map(table: Tensor, say: Wording) -> go.Figure:
    position = say("chart.position")
    figure = go.Figure(heatmap(similarity(table), 1, f"{position} %{{y}}, %{{x}}", say("chart.similarity")))
    rows = {
        "title": position,
        "autorange": "reversed",
        "scaleanchor": "x",
        "constrain": "domain",
        "showgrid": False,
    }
    return finished(figure, xaxis={"title": position, "constrain": "domain"}, yaxis=rows)


def similarity_rows(table: Tensor, say: Wording) -> go.Figure:
    """Three rows of the map. They are one curve, moved along."""
    rows = similarity(table)
    figure = go.Figure()
    for position, colour in zip(
        sorted({len(table) * quarter // 4 for quarter in (1, 2, 3)}), LINES, strict=False
    ):
        name = say("chart.compared", position=position)
        figure.add_scatter(y=rows[position].numpy(), name=name, line_color=colour, hovertemplate="%{y:.3f}")
    return finished(
        figure, xaxis_title=say("chart.position"), yaxis_title=say("chart.similarity"), hovermode="x unified"
    )


def own_scheme(scheme: Positions, length: int, say: Wording) -> go.Figure:
    """What the scheme does to a blank input, got by running it."""
    position, dimension = say("chart.position"), say("chart.dimension")
    if isinstance(scheme, RelativePositionBias):
        offsets = torch.arange(1 - length, length)
        biases = scheme.table(scheme.bucket(offsets)).T
        hover = f"{say('head.label')} %{{y}}, {say('chart.offset')} %{{x}}"
        figure = go.Figure(heatmap(biases, _most(biases), hover, say("chart.bias"), x=offsets.numpy()))
        return finished(figure, xaxis_title=say("chart.offset"), yaxis=_downwards(say("head.label")))
    if isinstance(scheme, Rotary):
        pointing_right = torch.tensor([1.0, 0.0]).repeat_interleave(scheme.size // 2).expand(length, -1)
        table, limit = scheme.in_queries_and_keys(pointing_right, length, NO_PROBE)[0], 1.0
    elif isinstance(scheme, SinesFirst):
        table, limit = scheme.in_embeddings(torch.zeros(length, scheme.width), length, NO_PROBE)[0], 1.0
    else:
        assert isinstance(scheme, Learned)
        table = scheme.table.weight[:length]
        limit = _most(table)
    figure = go.Figure(heatmap(table, limit, f"{position} %{{y}}, {dimension} %{{x}}", say("chart.value")))
    return finished(figure, xaxis_title=dimension, yaxis=_downwards(position))


def _downwards(title: str) -> dict[str, Any]:
    return {"title": title, "autorange": "reversed", "showgrid": False}


def _most(values: Tensor) -> float:
    """A colour scale's end that a few outliers cannot stretch."""
    return float(values.abs().quantile(0.99))


def embedding_sum(run: Run, say: Wording, height: int = 500) -> go.Figure:
    stack = run.kinds[0]
    names = [
        name for name in ("tokens", "positions", "segments") if f"{stack}.embedding.{name}" in run.recorded
    ]
    parts = [run[f"{stack}.embedding.{name}"] for name in names]
    if len(parts) > 1:  # BERT goes on to norm it, so its sum is not among the recorded tensors
        names, parts = [*names, "sum"], [*parts, torch.stack(parts).sum(dim=0)]
    limit = _most(parts[-1])
    titles = [say(f"chart.{name}") for name in names]
    figure = make_subplots(1, len(parts), shared_yaxes=True, horizontal_spacing=0.025, subplot_titles=titles)
    # With its position, since Plotly would merge two rows that have one label.
    labels = [
        f"{escape(token, quote=False)} · {position}" for position, token in enumerate(run.axes(stack).keys)
    ]
    for column, values in enumerate(parts, start=1):
        hover = f"%{{y}}, {say('chart.dimension')} %{{x}}"
        cells = heatmap(values, limit, hover, say("chart.value"), y=labels, showscale=column == 1)
        figure.add_trace(cells, 1, column)
    figure.update_yaxes(type="category", autorange="reversed", showgrid=False)
    figure.update_xaxes(title=say("chart.dimension"))
    return finished(figure, height=max(height, min(20 * len(labels), 2 * height)))
