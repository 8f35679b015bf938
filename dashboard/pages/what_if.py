"""Break the model, and see its output, probabilities and attention before and after."""

import streamlit as st

from glassformer import Run
from glassformer.core import PARTS
from glassformer.pictures.scenes.what_if import what_if_scene

from ..state.session import Session
from ..widgets.canvas import show
from ..widgets.controls import bound, choose, number
from ..widgets.costs import draw_costs
from ..widgets.layout import toolbar, what_to_look_for
from ..widgets.ranking import draw_ranking


def draw(session: Session, run: Run) -> None:
    controls(session)
    match session.view.what_if.lab:
        case "ranking":
            draw_ranking(session, run)
        case "sparse":
            left, right = st.columns([2, 1], gap="xsmall")
            with left:
                picture(session, run)
            with right:
                draw_costs(session, stacked=True)
        case _:
            picture(session, run)


def controls(session: Session) -> None:
    lab, say, model = session.view.what_if.lab, session.say, session.model
    with toolbar():
        choose(session, "lab")
        what_to_look_for(say(f"try.{lab}"))
        if lab == "heads":
            choose(session, "click")
        elif lab == "sparse":
            number(session, "window", width=170)
            number(session, "blocks", width=170)
    if lab == "parts":
        st.pills(
            say("without.label"),
            model.removable,
            selection_mode="multi",
            wrap=False,
            format_func=lambda part: say(f"without.{part}"),
            label_visibility="collapsed",
            **bound(session, "without", str.split),
        )
        if lacking := [part for part in PARTS if part not in model.removable]:
            st.caption(" ".join(say(f"lacks.{part}") for part in lacking))


def picture(session: Session, run: Run) -> None:
    view = session.view
    click = view.what_if.click if view.what_if.lab == "heads" else None
    show(
        session,
        what_if_scene(run, session.selection, session.say, session.loaded.run, click, view.page != "tour"),
    )
