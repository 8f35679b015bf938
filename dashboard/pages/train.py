"""A tiny model learns in front of the class, or races an LSTM."""

from threading import Condition

import streamlit as st
from cachetools import TTLCache, cached
from plotly.graph_objects import Figure

from .. import component
from ..figures import show_chart
from ..scenes import Scene
from ..session import Session, change
from ..stage import STAGE
from ..stage_charts import film_scene, learning_curves, race_chart
from ..view import choices
from ..wording import Wording

REFRESH_SECONDS, STUDENTS_REFRESH_SECONDS = 0.8, 2.5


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

    @st.fragment(
        run_every=(REFRESH_SECONDS if is_busy else None) if session.is_lecturer else STUDENTS_REFRESH_SECONDS
    )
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
    view, say = session.view, session.say
    film, chart = _drawn(view.task, tuple(variants), say, None if is_busy else STAGE.version)
    if not chart:
        st.info(say("stage.starting") if is_busy else say("stage.empty", task=say(f"to_learn.{view.task}")))
    elif not film:
        show_chart(chart, key="race")
        st.caption(say("stage.race_method"))
    else:
        left, right = st.columns([len(variants) + 1, 2], gap="xsmall")
        with left:
            component.show(session, film)
        with right:
            show_chart(chart, key="curves")


@cached(TTLCache(8, REFRESH_SECONDS / 2), condition=Condition())
def _drawn(
    task: str, variants: tuple[str, ...], say: Wording, ended: int | None
) -> tuple[Scene | None, Figure | None]:
    """Once for the whole class. `ended` tells a finished run from a running one."""
    version, runs = (
        STAGE.version,
        {variant: list(STAGE.reports.get((task, variant), ())) for variant in variants},
    )
    if not any(runs.values()):
        return None, None
    if "race" in runs:
        return None, race_chart(runs["race"], say)
    titled = {say(f"variant.{variant}"): reports for variant, reports in runs.items()}
    return film_scene(titled, say) | {"version": version}, learning_curves(titled, say)
