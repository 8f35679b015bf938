"""The Export button, which saves the scenes on show. A file is made only when it is asked for."""

from functools import partial

import streamlit as st
from torch import Tensor

from glassformer import InputError, Run
from glassformer.pictures.exports.cells import matrix_cells
from glassformer.pictures.exports.files import FORMATS, contents
from glassformer.pictures.exports.shown import Look, Shown
from glassformer.pictures.exports.table import check_rows
from glassformer.pictures.notebook import check_run_size
from glassformer.pictures.wording import Wording

from ..classroom.room import STUDENT_TOKENS
from ..state.session import Session, change

WIDTHS = (8.5, 17)  # centimetres: one column of a paper, and two
CENTIMETRES_AN_INCH = 2.54


def draw_downloads(session: Session, run: Run | None = None) -> None:
    say = session.say
    if not session.shown:
        st.caption(say("export.nothing"))
        return
    shown = Shown(tuple(session.shown), say)
    runs = [*filter(None, [run]), *(shown.runs if shown.is_attention else [])]
    if not session.access.is_lecturer and any(map(_is_long, runs)):  # a follower's
        st.caption(say("error.too_much"))
        return
    every = shown.is_attention and _wants_all_heads(say)
    buttons, look = st.container(), _look(say)
    for form, mime in FORMATS.items():
        if form == "npz" and not shown.runs:
            continue
        try:
            _check_size(form, shown, every)
        except InputError as error:
            buttons.caption(f"**{form.upper()}** {say.error(error)}")
            continue
        buttons.download_button(
            f"**{form.upper()}** {say(f'export.{form}')}",
            partial(_file, form, shown, every, look),
            f"glassformer-{shown.view.replace('_', '-')}.{form}",
            mime,
            on_click="ignore",
            type="tertiary",
        )


def _is_long(run: Run) -> bool:
    return max(len(run.source_ids), run.first_step + 1) > STUDENT_TOKENS


def _wants_all_heads(say: Wording) -> bool:
    labels = {False: say("export.shown"), True: say("export.every")}
    return bool(
        st.segmented_control(
            say("export.scope"),
            list(labels),
            default=False,
            format_func=labels.__getitem__,
            required=True,
            key=f"scope-{say.language}",
            on_change=change,
            persist_state="session",
        )
    )


def _look(say: Wording) -> Look:
    labels = {0.0: say("export.natural")} | {each: say("export.centimetres", width=each) for each in WIDTHS}
    with st.expander(say("export.options"), type="compact"):
        width = st.segmented_control(
            say("export.width"),
            list(labels),
            default=0.0,
            format_func=labels.__getitem__,
            required=True,
            key=f"export-width-{say.language}",
            on_change=change,
            persist_state="session",
        )
        caption, editable = (
            st.toggle(
                say(f"export.{name}"), usual, f"export-{name}", on_change=change, persist_state="session"
            )
            for name, usual in (("caption", True), ("editable", False))
        )
    return Look(width / CENTIMETRES_AN_INCH if width else None, caption, editable)


def _check_size(form: str, shown: Shown, every: bool) -> None:
    if form == "html" and shown.is_attention:
        for run in shown.runs:
            check_run_size(run)
    if form == "csv":
        layers = (layer for run in shown.runs for kind in run.kinds for layer in run.layers(kind))
        check_rows(sum(map(Tensor.numel, layers) if every else map(matrix_cells, shown.scenes)), every)


def _file(form: str, shown: Shown, every: bool, look: Look) -> bytes:
    return contents(form, shown.all_heads(every_kind=form == "csv") if every else shown, look)
