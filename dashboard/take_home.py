"""The Export button. A file is made only when it is asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module

import streamlit as st

from glassformer import InputError, Run

from .exports import FORMATS, contents
from .exports.numbers import check_rows
from .lecture import STUDENT_TOKENS
from .maps import all_layers
from .notebook import check_size
from .session import Session, change

PAGES_WITH_MAPS = ("inside", "masks", "positions", "what_if")


def draw_downloads(session: Session, run: Run) -> None:
    say = session.say
    if (
        not session.is_lecturer and max(len(run.source_ids), run.first_step + 1) > STUDENT_TOKENS
    ):  # a follower's
        st.caption(say("error.too_much"))
        return
    view = replace(
        session.view if session.view.page == "attention" else session.view.raw,
        kind=session.view.attention_kind(session.model),
    )
    labels = {False: say("export.shown"), True: say("export.every")}
    every = bool(
        st.segmented_control(
            say("export.scope"),
            list(labels),
            default=False,
            format_func=labels.__getitem__,
            required=True,
            key=f"scope-{view.lang}",
            on_change=change,
        )
    )
    maps, layers = None, all_layers(run, run.kinds if every else [])
    if view.page in PAGES_WITH_MAPS and not every:
        maps = import_module(f".pages.{view.page}", __package__).maps(session, run)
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
            partial(contents, form, run, view, layers, maps),
            f"glassformer.{form}",
            mime,
            on_click="ignore",
            type="tertiary",
        )
