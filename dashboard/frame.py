"""What every page shares: the tabs, the sentence box and the output."""

import time
from importlib import import_module
from pathlib import Path

import streamlit as st

from glassformer import InputError, Run

from .output_line import output_html, output_name, output_text
from .picker import draw_picker, offer_download, open_wanted
from .session import Session, browser_language, change
from .view import View, choices
from .wording import TEXTS, Wording, literal

HERE = Path(__file__).parent
STYLE = f"<style>{(HERE / 'frame.css').read_text('utf-8')}</style>"
ABOUT = "\n\n".join(TEXTS["text"]["about"])
ICON = (HERE / "icon.svg").read_text("utf-8")
STREAM_AFTER_SECONDS = 0.15  # a quicker output is shown whole


def draw() -> None:
    # The menu, with its switch between light and dark, is shown only if it has an item of ours.
    st.set_page_config(page_title="Glassformer", page_icon=ICON, layout="wide", menu_items={"About": ABOUT})
    st.html(STYLE)
    say = Wording("zh" if st.query_params.get("lang", browser_language()) == "zh" else "en")
    busy = st.container(key="busy")
    try:
        with busy.spinner(say("model.opening")):
            session = Session()
    except InputError as error:
        st.text_input(say("text.label"), key="text", bind="query-params")
        st.error(say.error(error))
        return
    _tabs(session)
    _sentence_box(session)
    # One place for all that comes and goes, so that the page below it is updated and not rebuilt.
    summary = st.container(gap="xsmall")
    with busy.spinner(say("model.running")):
        with summary:
            run = _output(session)
        if run:
            with st.container(key=f"page-{session.view.page}", gap="xsmall"):
                import_module(f".pages.{session.view.page}", __package__).draw(session, run)
    with summary:
        open_wanted(session)


def _tabs(session: Session) -> None:
    labels = {page: session.say(f"page.{page}") for page in choices("page", session.model)}
    if "decoder" not in session.model.kinds:
        labels["decoding"] = session.say("page.fill_in")
    with st.container(key="top", horizontal=True, vertical_alignment="center"):
        st.html('<h1 class="brand">Glass<span>former</span></h1>', width="content")
        with st.container(key="tabs", width="stretch"):
            session.choose("page", labels)
        session.choose("lang", {"en": "EN", "zh": "中文"})


def _sentence_box(session: Session) -> None:
    say, model = session.say, session.model
    with st.container(key="sentence", horizontal=True, vertical_alignment="center", gap="xsmall"):
        session.sentence_box(
            placeholder=say(
                "text.either" if model.languages else "text.placeholder", **say.pair_of(model.languages)
            ),
            label_visibility="collapsed",
            autocomplete="off",
        )
        with st.popover(say("text.examples"), key="examples", on_change=change) as menu:
            for index, example in enumerate(session.loaded.examples if menu.open else ()):
                st.button(
                    literal(example), f"example-{index}", type="tertiary", on_click=_take, args=(example,)
                )
        with st.popover(say("text.options")):
            _options(session)
        draw_picker(session, "model", session.view.model)


def _options(session: Session) -> None:
    say, model = session.say, session.model
    if model.languages:
        directions = {code: say("to.into", language=say.language_name(code)) for code in model.languages}
        session.choose("to", {"auto": say("to.auto")} | directions, show_label=True)
    if "chat" in model.tokenizer.options:
        st.toggle(say("chat.label"), **session.bound("chat", bool))
    if model.kinds == ("decoder",):
        session.number("new")
    if "pair" in model.tokenizer.options:
        st.text_input(say("pair.label"), **session.bound("pair"))
    if "decoder" in model.kinds:
        st.text_input(say("target.label"), placeholder=say("target.placeholder"), **session.bound("target"))
        st.caption(say("target.help"))


def _take(example: str) -> None:
    change(text=example, target="", pair="", to="auto")
    st.session_state.examples = False


def _output(session: Session) -> Run | None:
    """Run the model, and show its output with any notes on it."""
    view, say, model = session.view, session.say, session.model
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    started, slot = time.monotonic(), row.container(key="output").empty()

    def stream(text: str) -> None:
        if time.monotonic() - started > STREAM_AFTER_SECONDS:
            slot.html(output_html(say("how.writing"), [f"{text}▍"]))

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

    chosen = _departures(view)
    # A language model seldom ends by itself, so for it the limit is no cause for alarm.
    cut = ["cut"] * (run.stopped_at_limit and not run.source_ids)
    tags = [say(f"how.{name}") for name in chosen + cut]
    slot.html(output_html(output_name(run, say), [output_text(each, say) for each in runs], tags, drawn))
    if len(runs) > 1:
        _sentence_picker(session, len(runs), drawn)
    if chosen:
        row.button(say("how.undo"), type="tertiary", on_click=change, kwargs={"target": "", "rule": "greedy"})
    if any(each.foreign for each in runs):
        st.warning(say("note.foreign" if model.languages else "note.unknown", **say.pair_of(model.languages)))
    if stopped := [each for each in runs if each.stopped_at_limit and each.source_ids]:
        st.warning(say("note.stopped", count=len(stopped[0].written_ids)))
    return run


def _departures(view: View) -> list[str]:
    """The ways in which the output is not the model's plain greedy one."""
    if view.target.strip():
        return ["target"]
    return [view.rule] * (view.rule != "greedy") + ["force"] * bool(view.force)


def _sentence_picker(session: Session, count: int, drawn: int) -> None:
    label = session.say("note.parts")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.pills(
            label,
            range(count),
            format_func=lambda index: str(index + 1),
            required=True,
            label_visibility="collapsed",
            **session.bound("part", lambda _: drawn),
        )
        st.caption(label)
