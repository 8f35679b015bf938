"""A tiny model learns in front of the class, or races an LSTM."""

import streamlit as st

from .. import component
from ..figures import show_chart
from ..session import Session, change
from ..stage import STAGE
from ..stage_charts import film_scene, learning_curves, race_chart
from ..view import choices

REFRESH_SECONDS = 0.8


def draw(session: Session) -> None:
    view, say, is_busy = session.view, session.say, STAGE.is_busy
    variants = ["race"] if view.experiment == "race" else list(dict.fromkeys(["nothing", view.lacking]))
    with st.container(horizontal=True, vertical_alignment="center"):
        session.choose("experiment")
        st.markdown(say(f"stage.{view.experiment}"), width="stretch")
    with st.container(horizontal=True, vertical_alignment="center"):
        if not session.is_lecturer:
            st.caption(say("stage.lecturers"), width="content")
        elif is_busy:
            st.button(say("stage.stop"), on_click=_stop, width=110)
        else:
            st.button(
                say("stage.start"),
                type="primary",
                on_click=_start,
                args=(view.task, variants),
                width=110,
            )
        session.choose("task")
        if view.experiment == "learn":
            st.markdown(say("lacking.label"), width="content")
            session.choose(
                "lacking", {name: say(f"lacking.{name}") for name in choices("lacking", session.model)}
            )
    if STAGE.failure:
        st.error(say("stage.failed", code=STAGE.failure))
    drawn = STAGE.version

    @st.fragment(run_every=REFRESH_SECONDS if is_busy or not session.is_lecturer else None)
    def watch() -> None:
        if STAGE.is_busy != is_busy or (not is_busy and STAGE.version != drawn):
            change()
            st.rerun()
        if is_busy:
            _pictures(session, variants, is_busy)

    watch()
    if not is_busy:
        _pictures(session, variants, is_busy)


def _start(task: str, variants: list[str]) -> None:
    STAGE.start(task, variants)
    change()


def _stop() -> None:
    STAGE.stop()
    change()


def _pictures(session: Session, variants: list[str], is_busy: bool) -> None:
    view, say, version = session.view, session.say, STAGE.version
    runs = {variant: list(STAGE.reports.get((view.task, variant), ())) for variant in variants}
    if not any(runs.values()):
        st.info(say("stage.starting") if is_busy else say("stage.empty", task=say(f"to_learn.{view.task}")))
    elif view.experiment == "race":
        show_chart(race_chart(runs["race"], say), key="race")
        st.caption(say("stage.race_method", steps=runs["race"][0]["steps"]))
    else:
        titled = {say(f"variant.{variant}"): reports for variant, reports in runs.items()}
        left, right = st.columns([len(titled) + 1, 2], gap="xsmall")
        with left:
            component.show(session, film_scene(titled, say) | {"version": version})
        with right:
            show_chart(learning_curves(titled, say), key="curves")
