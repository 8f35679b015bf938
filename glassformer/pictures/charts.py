"""How every Plotly chart looks."""

from typing import Any

import plotly.graph_objects as go
from torch import Tensor

from .theme import SIGNED

HEIGHT = 500


def finished(figure: go.Figure, **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0}
    margin = {"l": 0, "r": 0, "t": 30, "b": 0}
    return figure.update_layout(
        {"height": HEIGHT, "margin": margin, "legend": legend, "dragmode": False} | layout
    )


def heatmap(values: Tensor, limit: float, hover: str, legend: str, **more: Any) -> go.Heatmap:
    """Signed values. Its colours fade into the page, so a change of theme needs no new chart."""
    ends = [(0, -1), (0.5, -1e-9), (0.5, 0), (1, 1)]
    return go.Heatmap(
        z=values.numpy(),
        zmin=-limit,
        zmax=limit,
        colorscale=[(place, "rgba({}, {}, {}, {:.3f})".format(*SIGNED.rgba(value))) for place, value in ends],
        colorbar={"title": {"text": legend, "side": "right"}, "thickness": 10, "outlinewidth": 0},
        hovertemplate=f"{hover}<br><b>%{{z:.3f}}</b><extra></extra>",
        **more,
    )
