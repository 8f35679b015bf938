"""The Export button. A file is made only when it is asked for."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from glassformer import InputError, Run
from glassformer.pictures.exports.files import FORMATS, contents
from glassformer.pictures.exports.numbers import check_rows
from glassformer.pictures.maps import all_layers
from glassformer.pictures.notebook import check_size
from glassformer.pictures.panels import Map

from ..classroom.room import STUDENT_TOKENS
from ..state.session import Session, change


def draw_downloads(session: Session, run: Run) -> None:
    say = session.say
    if (
        not session.access.is_lecturer and max(len(run.source_ids), run.first_step + 1) > STUDENT_TOKENS
    ):  # a follower's
        st.caption(say("error.too_much"))
        return
    selection = session.selection if session.view.page == "attention" else session.selection.raw
    labels = {False: say("export.shown"), True: say("export.every")}
    every = bool(
        st.segmented_control(
            say("export.scope"),
            list(labels),
            default=False,
            format_func=labels.__getitem__,
            required=True,
            key=f"scope-{say.language}",
            on_change=change,
        )
    )
    maps, layers = None, all_layers(run, run.kinds if every else [])
    if not every:
        maps = [panel for scene in session.shown for panel in scene.panels if isinstance(panel, Map)]
    checks: dict[str, Callable[[], None]] = {
        "html": partial(check_size, [layer for kind in run.kinds for layer in run.layers(kind)]),
        "csv": partial(check_rows, run, layers),
    }
    for form, mime in FORMATS.items():
        try:
            checks.get(form, lambda: None)()
        except InputError as error:
            st.caption(f"**{form.upper()}** {say.error(error)}")
            continue
        st.download_button(
            f"**{form.upper()}** {say(f'export.{form}')}",
            partial(contents, form, run, selection, say, layers, maps),
            f"glassformer.{form}",
            mime,
            on_click="ignore",
            type="tertiary",
        )
