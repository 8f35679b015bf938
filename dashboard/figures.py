"""How Plotly charts look; and those of the Positions page, each a pure function of a table or a run."""

from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st
import torch
from plotly.subplots import make_subplots
from torch import Tensor

from glassformer import Run
from glassformer.core import NO_PROBE, Buckets, Learned, Positions, Rotary, SinesFirst, similarity

from .wording import Wording

# From Okabe and Ito's palette for colour-blind readers.
LINES = ["#CC79A7", "#56B4E9", "#D55E00", "#999999", "#009E73", "#E69F00", "#0072B2", "#B8AC00"]
HEIGHT = 500


def finished(figure: go.Figure, **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0}
    margin = {"l": 0, "r": 0, "t": 30, "b": 0}
    return figure.update_layout(
        {"height": HEIGHT, "margin": margin, "legend": legend, "dragmode": False} | layout
    )


def theme_colour(name: str) -> str:
    return str(st.get_option(f"theme.{st.context.theme.type or 'light'}.{name}Color"))


def show_chart(figure: go.Figure, key: str | None = None) -> None:
    signed = [theme_colour(name) for name in ("violet", "secondaryBackground", "orange")]
    figure.update_traces(colorscale=signed, selector={"type": "heatmap"})
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def _heatmap(values: Tensor, limit: float, hover: str, legend: str, **more: Any) -> go.Heatmap:
    return go.Heatmap(
        z=values.numpy(),
        zmin=-limit,
        zmax=limit,
        colorbar={"title": {"text": legend, "side": "right"}, "thickness": 10, "outlinewidth": 0},
        hovertemplate=f"{hover}<br><b>%{{z:.3f}}</b><extra></extra>",
        **more,
    )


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
    figure = go.Figure(_heatmap(table, 1, f"{position} %{{y}}, {dimension} %{{x}}", say("chart.value")))
    return finished(figure, xaxis_title=dimension, yaxis=_downwards(position))


def similarity_map(table: Tensor, say: Wording) -> go.Figure:
    position = say("chart.position")
    figure = go.Figure(_heatmap(similarity(table), 1, f"{position} %{{y}}, %{{x}}", say("chart.similarity")))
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
    if isinstance(scheme, Buckets):
        offsets = torch.arange(1 - length, length)
        biases = scheme.table(scheme.bucket(offsets)).T
        hover = f"{say('head.label')} %{{y}}, {say('chart.offset')} %{{x}}"
        figure = go.Figure(_heatmap(biases, _most(biases), hover, say("chart.bias"), x=offsets.numpy()))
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
    figure = go.Figure(_heatmap(table, limit, f"{position} %{{y}}, {dimension} %{{x}}", say("chart.value")))
    return finished(figure, xaxis_title=dimension, yaxis=_downwards(position))


def _downwards(title: str) -> dict[str, Any]:
    return {"title": title, "autorange": "reversed", "showgrid": False}


def _most(values: Tensor) -> float:
    """A colour scale's end that a few outliers cannot stretch."""
    return float(values.abs().quantile(0.99))


def embedding_sum(run: Run, say: Wording, height: int = HEIGHT) -> go.Figure:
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
        cells = _heatmap(values, limit, hover, say("chart.value"), y=labels, showscale=column == 1)
        figure.add_trace(cells, 1, column)
    figure.update_yaxes(type="category", autorange="reversed", showgrid=False)
    figure.update_xaxes(title=say("chart.dimension"))
    return finished(figure, height=max(height, min(20 * len(labels), 2 * height)))
