"""The square law: the time and memory of one head, against the length of the text."""

from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from glassformer.core import Comparison

from ..charts import finished
from ..scene import Scene
from ..theme import LINES
from ..wording import Wording


def cost_scene(costs: Sequence[Comparison], say: Wording, stacked: bool) -> Scene:
    titles = [say("cost.time"), say("cost.memory")]
    figure = make_subplots(
        *((2, 1) if stacked else (1, 2)), subplot_titles=titles, shared_xaxes=True, vertical_spacing=0.12
    )
    for way, colour, dash in (("whole", LINES[2], "solid"), ("blockwise", LINES[1], "dot")):
        found = [getattr(cost, way) for cost in costs]
        for panel, values in enumerate(
            ([1e3 * each.seconds for each in found], [each.peak_bytes / 1e6 for each in found])
        ):
            line = go.Scatter(
                x=[cost.length for cost in costs],
                y=values,
                name=say(f"cost.{way}"),
                line={"color": colour, "dash": dash, "width": 3},
            )
            line.update(legendgroup=way, showlegend=not panel, hovertemplate="%{y:.1f}")
            figure.add_trace(line, *((panel + 1, 1) if stacked else (1, panel + 1)))
    figure.update_xaxes(title=say("cost.length"), row=2 if stacked else 1)
    return Scene(
        finished(
            figure,
            height=440,
            hovermode="x unified",
            legend={"orientation": "h", "y": 1.07, "yanchor": "bottom"},
        ),
        name="sparse",
    )
