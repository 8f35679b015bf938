"""A tiny model learns in front of the class, or races an LSTM."""

from dataclasses import replace
from threading import Condition

import streamlit as st
from cachetools import TTLCache, cached

from glassformer.pictures.scene import Scene
from glassformer.pictures.scenes.training import film_scene, learning_curves, race_chart
from glassformer.pictures.wording import Wording

from ..server.stage import STAGE
from ..state.session import Session, change
from ..widgets.canvas import show
from ..widgets.controls import choose
from ..widgets.downloads import draw_downloads
from ..widgets.layout import toolbar, what_to_look_for

REFRESH_SECONDS, STUDENTS_REFRESH_SECONDS = 0.8, 2.5


def draw(session: Session) -> None:
    chosen, say, is_busy = session.view.training, session.say, STAGE.is_busy
    variants = ["race"] if chosen.experiment == "race" else list(dict.fromkeys(["nothing", chosen.lacking]))
    with toolbar():
        choose(session, "experiment")
        what_to_look_for(say(f"stage.{chosen.experiment}"))
    with st.container(key="training", horizontal=True, vertical_alignment="center"):
        if not session.access.is_lecturer:
            st.caption(say("stage.lecturers"), width="content")
        elif is_busy:
            st.button(say("stage.stop"), on_click=_stop, width=110)
        else:
            st.button(
                say("stage.start"),
                type="primary",
                on_click=_start,
                args=(chosen.task, variants),
                width=110,
            )
        choose(session, "task")
        if chosen.experiment == "learn":
            st.markdown(say("lacking.label"), width="content")
            choose(session, "lacking")
        downloads = st.popover(say("export.label"), key="export", on_change=change, disabled=is_busy)
    if STAGE.failure:
        st.error(say("stage.failed", code=STAGE.failure))
    drawn = STAGE.version

    @st.fragment(
        run_every=(REFRESH_SECONDS if is_busy else None)
        if session.access.is_lecturer
        else STUDENTS_REFRESH_SECONDS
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
        if downloads.open:
            with downloads:
                draw_downloads(session)


def _start(task: str, variants: list[str]) -> None:
    STAGE.start(task, variants)
    change()


def _stop() -> None:
    STAGE.stop()
    change()


def _pictures(session: Session, variants: list[str], is_busy: bool) -> None:
    chosen, say = session.view.training, session.say
    film, chart = _drawn(chosen.task, tuple(variants), say, None if is_busy else STAGE.version)
    film, chart = (scene and replace(scene, subject=say(f"task.{chosen.task}")) for scene in (film, chart))
    if not chart:
        st.info(say("stage.starting") if is_busy else say("stage.empty", task=say(f"to_learn.{chosen.task}")))
    elif not film:
        show(session, chart, "race")
        st.caption(say("stage.race_method"))
    else:
        left, right = st.columns([len(variants) + 1, 2], gap="xsmall")
        with left:
            show(session, film)
        with right:
            show(session, chart, "curves")


@cached(TTLCache(8, REFRESH_SECONDS / 2), condition=Condition())
def _drawn(
    task: str, variants: tuple[str, ...], say: Wording, ended: int | None
) -> tuple[Scene | None, Scene | None]:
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
    return film_scene(titled, say, version), learning_curves(titled, say)
