"""How a model that reads all tokens at once is told their order."""

import streamlit as st

from glassformer import Run
from glassformer.pictures.scenes.positions import MOST_DIMENSIONS, Sinusoids, position_scenes

from ..state.session import Session, change
from ..widgets.canvas import show
from ..widgets.controls import bound, choose, number
from ..widgets.layout import toolbar, what_to_look_for

FORMULAS = (
    r"$PE_{pos,\,2i} = \sin(pos / base^{2i/width})$",
    r"$PE_{pos,\,2i+1} = \cos(pos / base^{2i/width})$",
)


def draw(session: Session, run: Run) -> None:
    chosen, say = session.view.sinusoids, session.say
    with toolbar():
        choose(session, "picture")
        what_to_look_for(say(f"notice.{_subject(session)}"))
        if chosen.picture != "sum":
            _explore(session)
    scenes = position_scenes(run, chosen, say)
    for column, scene in zip(st.columns(len(scenes)), scenes, strict=True):
        with column:
            show(session, scene)
    if chosen.picture not in ("own", "sum"):
        _formula(session)


def _formula(session: Session) -> None:
    chosen, say = session.view.sinusoids, session.say
    own = {"width": session.model.network.table.embedding_dim, "base": Sinusoids.base}
    drawn = {"width": chosen.width, "base": chosen.base}
    with st.container(key="formula", horizontal=True, vertical_alignment="center", gap="medium"):
        for formula in FORMULAS:  # each wraps as a whole
            st.markdown(formula, width="content")
        if not session.model.languages:
            st.caption(say("explore.not_own"), width="content")
            return
        st.caption(say("explore.own" if drawn == own else "explore.other", **drawn), width="content")
        if drawn != own:
            st.button(say("explore.reset"), type="tertiary", on_click=change, kwargs=own)


def _subject(session: Session) -> str:
    picture, scheme = session.view.sinusoids.picture, type(session.model.positions).__name__
    if picture == "sum" and "positions" in session.view.switches.without:
        return "off"
    if picture == "sum" and scheme in ("Rotary", "RelativePositionBias"):
        return "no_sum"
    return scheme if picture == "own" else picture


def _explore(session: Session) -> None:
    chosen, say = session.view.sinusoids, session.say
    with st.popover(say("explore.label")):
        if chosen.picture == "waves":
            st.text_input(say("dims.label"), **bound(session, "dims"))
            hint = "dims.some" if chosen.dimensions != chosen.asked else "dims.help"
            st.caption(say(hint, most=MOST_DIMENSIONS, last=chosen.width - 1))
        number(session, "width", step=2)
        number(session, "length")
        number(session, "base", st.number_input, step=1000)
