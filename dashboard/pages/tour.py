"""A lecture's worth of stops, each a few sentences over a live picture from another page."""

from importlib import import_module

import streamlit as st
import torch

from glassformer import Run

from .. import component, costs, figures
from ..scenes import drawn
from ..session import Session, change
from ..tour import facts
from ..tour.families import family_maps
from ..tour.stops import STOPS, Stop, is_asking
from ..wording import literal
from . import attention

CHART_HEIGHT = 440


def draw(session: Session, run: Run | None) -> None:
    view, say, stop = session.view, session.say, STOPS[session.view.stop]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"### {view.stop + 1}. {say(f'title.{stop.name}')}", width="stretch")
        with st.container(width=470):
            _buttons(session)
    if is_asking(view):
        with st.container(key="question", horizontal_alignment="center", vertical_alignment="center"):
            st.markdown(say(f"ask.{stop.name}"), text_alignment="center")
            st.button(say("tour.reveal"), type="primary", on_click=change, kwargs={"reveal": 1})
    elif run:
        with torch.inference_mode():
            found = getattr(facts, stop.name)(session, run)
            quoted = {name: literal(value) if type(value) is str else value for name, value in found.items()}
            st.container(key="explanation").markdown(say(f"stop.{stop.name}", **quoted))
            _picture(session, run, stop)


def _buttons(session: Session) -> None:
    view = session.view
    onward = {"stop": view.stop + 1} if view.stop + 1 < len(STOPS) else None
    scene = {
        "type": "tour",
        "titles": [session.say(f"title.{each.name}") for each in STOPS],
        "stop": view.stop,
        "back": {"stop": view.stop - 1, "reveal": 1} if view.stop else None,
        "next": {"reveal": 1} if is_asking(view) else onward,
        "present": view.present,
    }
    component.show(session, scene)


def _picture(session: Session, run: Run, stop: Stop) -> None:
    match stop.picture:
        case "sum":
            figures.show_chart(figures.embedding_sum(run, session.say, CHART_HEIGHT))
        case "pronoun":
            attention.picture(session, run, pinned={"row": facts.asked_row(run)})
        case "families":
            component.show(session, {"type": "maps", "maps": list(map(drawn, family_maps(session, run)))})
        case "cost":
            costs.draw(session, stacked=False)
        case page:
            import_module(f".{page}", __package__).picture(session, run)
