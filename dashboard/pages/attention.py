"""Every head at a glance, and one head up close; or two models or sentences side by side."""

import streamlit as st

from glassformer import InputError, Run

from .. import component
from ..badges import badges, findings_table
from ..output_line import output_html
from ..picker import draw_picker, offer_download
from ..scenes import attention_scene
from ..session import Session, change
from ..view import View, updated


def draw(session: Session, run: Run) -> None:
    view, say, model = session.view, session.say, session.model
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(model.kinds) > 1:
            session.choose("kind")
        st.markdown(say(f"look.{view.kind if view.measure == 'weights' else view.measure}"), width="stretch")
        with st.popover(say(f"measure.{view.measure}") + say("sinks.hidden") * view.sinks):
            session.choose("measure", show_label=True)
            st.toggle(say("sinks.label"), **session.bound("sinks", bool))
            st.caption(say("measure.help"))
        session.choose("unit")
        st.toggle(say("compare.label"), **session.bound("compare", bool))
    if view.compare:
        _side_by_side(session, run)
    else:
        picture(session, run)
    with st.expander(say("roles.title"), type="compact", key="roles", on_change=change) as details:
        if details.open:
            st.markdown(say("roles.live_method"))
            if model.findings:
                st.markdown(say("roles.method"))
                st.table(findings_table(model, view.kind, say), hide_index=True, border="horizontal")


def picture(session: Session, run: Run, view: View | None = None, side: str = "", **more: object) -> None:
    view = view or session.view
    scene = attention_scene(run, view, session.say) | more
    scene |= {"badges": badges(run, view.kind, session.say), "text": view.text}
    component.show(session, scene, {"layer": view.layer, "head": view.head, "mean": view.mean}, side)


def _side_by_side(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.text_input(
            say("compare.text"),
            placeholder=say("compare.same"),
            label_visibility="collapsed",
            **session.bound("text2"),
        )
        draw_picker(session, "model2", view.model2 or view.model)
    left, right = st.columns(2, gap="xsmall")
    with left:
        st.html(output_html([run], say))
        picture(session, run)
    with right:
        try:
            other = session.load(view.model2 or view.model)
            its_own = {
                "layer": view.layer2,
                "head": view.head2,
                "mean": view.mean2,
                "part": view.part,
                "together": view.together,
            }
            its_view, _ = updated(view.plain(view.text2 or view.text), its_own, other.model)
            its_runs = session.runs(its_view, other)
        except InputError as error:
            offer_download(session, error, "model2")
            return
        drawn = min(view.part, len(its_runs) - 1)
        st.html(output_html(its_runs, say, drawn=drawn))
        picture(session, its_runs[drawn], its_view, side="2")
