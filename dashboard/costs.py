"""The square law, measured once on this machine."""

from threading import Condition

import plotly.graph_objects as go
import streamlit as st
from cachetools import cached
from plotly.subplots import make_subplots

from glassformer.core import Comparison, compare_costs

from .figures import LINES, finished, show_chart
from .session import Session
from .wording import Wording

LENGTHS = (256, 512, 768, 1024, 1536, 2048)


@cached({}, condition=Condition())
def measured() -> list[Comparison]:
    return [compare_costs(length) for length in LENGTHS]


def cost_chart(costs: list[Comparison], say: Wording, stacked: bool) -> go.Figure:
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
                x=LENGTHS, y=values, name=say(f"cost.{way}"), line={"color": colour, "dash": dash, "width": 3}
            )
            line.update(legendgroup=way, showlegend=not panel, hovertemplate="%{y:.1f}")
            figure.add_trace(line, *((panel + 1, 1) if stacked else (1, panel + 1)))
    figure.update_xaxes(title=say("cost.length"), row=2 if stacked else 1)
    return finished(
        figure, height=440, hovermode="x unified", legend={"orientation": "h", "y": 1.07, "yanchor": "bottom"}
    )


def draw(session: Session, stacked: bool) -> None:
    with st.spinner(session.say("cost.measuring")):
        costs = measured()
    show_chart(cost_chart(costs, session.say, stacked))
    if stacked:
        st.caption(session.say("cost.method", difference=max(cost.difference for cost in costs)))
