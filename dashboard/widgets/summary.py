"""Under the sentence box: the model's output, how it was got, and any notes on it."""

import time
from collections.abc import Sequence

import streamlit as st

from glassformer import InputError, Run
from glassformer.pictures.output_line import output_html, tags_html, writing_html
from glassformer.pictures.switch_tags import switch_tags
from glassformer.pictures.wording import Wording

from ..state.session import Session, change
from ..state.view import ALL_OFF, View
from .controls import bound, toggle
from .picker import offer_download

STREAM_EVERY_SECONDS = 0.2  # showing each token would take the browser longer than writing it takes
PLAIN_OUTPUT = {"target": "", "rule": "greedy", "force": "", "to": "auto"}


def draw_switches(session: Session) -> None:
    if tags := switch_tags(session.view.switches, session.say):
        with st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="switches"
        ):
            st.html(tags_html(tags), width="content")
            if session.view.page != "tour":
                st.button(session.say("switch.undo"), type="tertiary", on_click=change, kwargs=ALL_OFF)


def draw_summary(session: Session, quiet: bool) -> Run | None:
    """Run the model. While the class is guessing, it is `quiet` about the output."""
    view, say, state = session.view, session.say, session.state
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    shown_at, slot = time.monotonic(), row.container(key="output").empty()
    with row:
        draw_switches(session)

    def stream(text: str) -> None:
        nonlocal shown_at
        if not quiet and time.monotonic() - shown_at > STREAM_EVERY_SECONDS:
            slot.html(writing_html(text, say))
            shown_at = time.monotonic()

    if state.error:
        offer_download(session, state.error, "model")
    if state.adjusted:
        st.info(say("note.adjusted", names=", ".join(f"`{name}`" for name in state.adjusted)))
    try:
        runs = session.access.runs(view, stream)
    except InputError as error:
        (st.info if error.reason == "empty_source" else st.error)(say.error(error))
        return None
    run = runs[drawn := min(view.input.part, len(runs) - 1)]
    if quiet:
        return run

    # A language model or a broken one seldom ends by itself, so for those the limit is no cause for alarm.
    is_cut = run.stopped_at_limit and (not run.source_ids or bool(view.switches))
    tags = departures(view, say)
    slot.html(output_html(runs, say, tags + [say("how.cut")] * is_cut, drawn))
    if tags:
        row.button(say("how.undo"), type="tertiary", on_click=change, kwargs=PLAIN_OUTPUT)
    if len(runs) > 1 or view.input.together:
        with st.container(horizontal=True, vertical_alignment="center"):
            sentence_picker(session, "part", len(runs))
            st.caption(say("note.parts" if len(runs) > 1 else "note.may_skip"))
            toggle(session, "together", "note.together")
    elif run.request.target is not None and len(run.tokenizer.parts(run.text)) > 1:
        st.caption(say("note.target_of_all"))
    draw_notes(runs, run, say)
    return run


def draw_notes(runs: Sequence[Run], shown: Run, say: Wording) -> None:
    if any(run.foreign for run in runs):
        languages = shown.model.languages
        st.warning(say("note.foreign" if languages else "note.unknown", **say.pair_of(languages)))
    if not shown.switches and (stopped := [run for run in runs if run.stopped_at_limit and run.source_ids]):
        st.warning(say("note.stopped", count=len(stopped[0].written_ids)))
    if not all(shown.mask(kind).any(dim=1).all() for kind in shown.kinds):
        st.info(say("note.empty_row"))


def departures(view: View, say: Wording) -> list[str]:
    """The ways in which the output is not the model's plain greedy one."""
    rule, force = view.decoding.rule, view.decoding.force
    names = ["target"] if view.input.target.strip() else [rule] * (rule != "greedy") + ["force"] * bool(force)
    return [say(f"how.{name}") for name in names + ["to"] * (view.input.to != "auto")]


def sentence_picker(session: Session, name: str, count: int) -> None:
    if count > 1:
        st.pills(
            session.say("note.parts"),
            range(count),
            format_func=lambda index: str(index + 1),
            required=True,
            label_visibility="collapsed",
            **bound(session, name, lambda part: min(part, count - 1)),
        )
