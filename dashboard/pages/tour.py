"""A lecture's worth of stops, each a few sentences over a live picture from another page."""

from dataclasses import replace
from html import escape
from importlib import import_module

import streamlit as st
import torch

from glassformer import Run
from glassformer.pictures.scene import Scene, maps_scene
from glassformer.pictures.scenes.attention import attention_scene
from glassformer.pictures.scenes.positions import embedding_sum
from glassformer.pictures.wording import literal

from ..lessons import facts
from ..lessons.families import family_maps
from ..state.session import Session, change
from ..state.tour import STOPS, Stop, is_asking
from ..widgets.canvas import show
from ..widgets.costs import draw_costs
from ..widgets.layout import toolbar

CHART_HEIGHT = 440


def draw(session: Session, run: Run | None) -> None:
    view, say, stop = session.view, session.say, STOPS[session.view.place.stop]
    with toolbar():
        title = escape(say(f"title.{stop.name}"))
        st.html(f'<h3 class="stop-title">{view.place.stop + 1}. {title}</h3>')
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
    stop = session.view.place.stop
    onward = {"stop": stop + 1} if stop + 1 < len(STOPS) else None
    drawing = {
        "type": "tour",
        "titles": [session.say(f"title.{each.name}") for each in STOPS],
        "stop": stop,
        "back": {"stop": stop - 1, "reveal": 1} if stop else None,
        "next": {"reveal": 1} if is_asking(session.view) else onward,
        "present": session.view.personal.present,
    }
    show(session, Scene(drawing))


def _picture(session: Session, run: Run, stop: Stop) -> None:
    match stop.picture:
        case "sum":
            show(session, Scene(embedding_sum(run, session.say, CHART_HEIGHT), run=run))
        case "pronoun":
            show(
                session,
                attention_scene(
                    run, replace(session.selection, row=facts.asked_row(run), key=-1), session.say
                ),
            )
        case "families":
            show(session, maps_scene(family_maps(session, run), run))
        case "cost":
            draw_costs(session, stacked=False)
        case page:
            import_module(f".{page}", __package__).picture(session, run)
