"""Under the sentence box: the model's output, how it was got, and any notes on it."""

import time

import streamlit as st

from glassformer import InputError, Run

from .output_line import output_html, tags_html, writing_html
from .picker import offer_download
from .session import Session, change
from .switch_tags import switch_tags
from .view import NO_SWITCHES, View

STREAM_EVERY_SECONDS = 0.2  # showing each token would take the browser longer than writing it takes


def draw_switches(session: Session) -> None:
    if tags := switch_tags(session.view.switches, session.say):
        with st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="switches"
        ):
            st.html(tags_html(tags), width="content")
            if session.view.page != "tour":
                st.button(session.say("switch.undo"), type="tertiary", on_click=change, kwargs=NO_SWITCHES)


def draw_summary(session: Session, quiet: bool) -> Run | None:
    """Run the model. While the class is guessing, it is `quiet` about the output."""
    view, say, model = session.view, session.say, session.model
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    shown_at, slot = time.monotonic(), row.container(key="output").empty()
    with row:
        draw_switches(session)

    def stream(text: str) -> None:
        nonlocal shown_at
        if not quiet and time.monotonic() - shown_at > STREAM_EVERY_SECONDS:
            slot.html(writing_html(text, say))
            shown_at = time.monotonic()

    if session.model_error:
        offer_download(session, session.model_error, "model")
    if session.adjusted:
        st.info(say("note.adjusted", names=", ".join(f"`{name}`" for name in session.adjusted)))
    try:
        runs = session.runs(view, on_token=stream)
    except InputError as error:
        (st.info if error.reason == "empty_source" else st.error)(say.error(error))
        return None
    drawn = min(view.part, len(runs) - 1)
    run = runs[drawn]
    if quiet:
        return run

    chosen = _departures(view)
    # A language model or a broken one seldom ends by itself, so for those the limit is no cause for alarm.
    cut = ["cut"] * (run.stopped_at_limit and (not run.source_ids or bool(view.switches)))
    tags = [say(f"how.{name}") for name in chosen + cut]
    slot.html(output_html(runs, say, tags, drawn))
    if len(runs) > 1 or view.together:
        _sentence_picker(session, len(runs), drawn)
    if chosen:
        row.button(say("how.undo"), type="tertiary", on_click=change, kwargs={"target": "", "rule": "greedy"})
    if any(each.foreign for each in runs):
        st.warning(say("note.foreign" if model.languages else "note.unknown", **say.pair_of(model.languages)))
    if not view.switches and (
        stopped := [each for each in runs if each.stopped_at_limit and each.source_ids]
    ):
        st.warning(say("note.stopped", count=len(stopped[0].written_ids)))
    if not all(run.mask(kind).any(dim=1).all() for kind in run.kinds):
        st.info(say("note.empty_row"))
    return run


def _departures(view: View) -> list[str]:
    """The ways in which the output is not the model's plain greedy one."""
    if view.target.strip():
        return ["target"]
    return [view.rule] * (view.rule != "greedy") + ["force"] * bool(view.force)


def _sentence_picker(session: Session, count: int, drawn: int) -> None:
    say = session.say
    with st.container(horizontal=True, vertical_alignment="center"):
        if count > 1:
            st.pills(
                say("note.parts"),
                range(count),
                format_func=lambda index: str(index + 1),
                required=True,
                label_visibility="collapsed",
                **session.bound("part", lambda _: drawn),
            )
        st.caption(say("note.parts" if count > 1 else "note.may_skip"))
        st.toggle(say("note.together"), **session.bound("together", bool))
