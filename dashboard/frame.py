"""What every page shares: the tabs, the sentence box and the translation."""

from html import escape
from importlib import import_module
from itertools import chain
from pathlib import Path

import streamlit as st

from glassformer import InputError, Run

from .models import cached_run, current_model, examples
from .session import Session, browser_language, change
from .wording import TEXTS, Wording

HERE = Path(__file__).parent
STYLE = f"<style>{(HERE / 'frame.css').read_text('utf-8')}</style>"
ABOUT = "\n\n".join(TEXTS["text"]["about"])
ICON = (HERE / "icon.svg").read_text("utf-8")


def draw() -> None:
    # The menu, with its switch between light and dark, is shown only if it has an item of ours.
    st.set_page_config(page_title="Glassformer", page_icon=ICON, layout="wide", menu_items={"About": ABOUT})
    st.html(STYLE)
    try:
        session = Session(current_model())
    except InputError as error:
        _without_model(error)
        return
    _tabs(session)
    _sentence_box(session)
    view, say = session.view, session.say
    # One place for all that comes and goes, so that the page below it is updated and not rebuilt.
    summary = st.container(gap="xsmall")
    try:
        run = cached_run(view.text, **view.run_options(session.model))
    except InputError as error:
        (summary.info if error.reason == "empty_source" else summary.error)(say.error(error))
        return
    with summary:
        _translation(session, run)
        if session.adjusted:
            st.info(say("note.adjusted", names=", ".join(f"`{name}`" for name in session.adjusted)))
        if run.foreign:
            first, second = map(say.language_name, session.model.languages)
            st.warning(say("note.foreign", first=first, second=second))
        if run.stopped_at_limit:
            st.warning(say("note.stopped", count=len(run.predicted_ids)))
    with st.container(key=f"page-{view.page}", gap="xsmall"):
        import_module(f".pages.{view.page}", __package__).draw(session, run)


def _without_model(error: InputError) -> None:
    say = Wording("zh" if st.query_params.get("lang", browser_language()) == "zh" else "en")
    st.text_input(say("text.label"), st.query_params.get("text", ""), key="text", bind="query-params")
    st.error(say.error(error))


def _tabs(session: Session) -> None:
    with st.container(key="top", horizontal=True, vertical_alignment="center"):
        st.html('<h1 class="brand">Glass<span>former</span></h1>', width="content")
        with st.container(key="tabs", width="stretch"):
            session.choose("page")
        session.choose("lang", {"en": "EN", "zh": "中文"})


def _sentence_box(session: Session) -> None:
    say, model = session.say, session.model
    with st.container(key="sentence", horizontal=True, vertical_alignment="center", gap="xsmall"):
        first, second = map(say.language_name, model.languages)
        st.text_input(
            say("text.label"),
            placeholder=say("text.placeholder", first=first, second=second),
            label_visibility="collapsed",
            autocomplete="off",
            **session.bound("text"),
        )
        with st.popover(say("text.examples"), key="examples", on_change="rerun") as menu:
            for example in chain(*examples(model).values()) if menu.open else ():
                st.button(_plain(example), type="tertiary", on_click=_take_example, args=(example,))
        with st.popover(say("text.options")):
            directions = {code: say("to.into", language=say.language_name(code)) for code in model.languages}
            session.choose("to", {"auto": say("to.auto")} | directions, show_label=True)
            st.text_input(
                say("target.label"), placeholder=say("target.placeholder"), **session.bound("target")
            )
            st.caption(say("target.help"))


def _take_example(example: str) -> None:
    change(text=example, target="", to="auto")
    st.session_state.examples = False


def _plain(text: str) -> str:
    """A button's label is Markdown. Character references keep every symbol literal."""
    return "".join(c if c.isalnum() or c == " " or not c.isascii() else f"&#{ord(c)};" for c in text)


def _translation(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    direction = f"{say.language_name(run.source_language)} → {say.language_name(run.target_language)}"
    if view.target.strip():
        how = ["target"]
    else:
        how = [
            name for name in (view.rule, "force" if view.force else "") if name in ("sample", "beam", "force")
        ]
    tags = "".join(f'<span class="tag changed">{say(f"how.{name}")}</span>' for name in how)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(
            f'<div class="translation"><span class="tag">{escape(direction)}</span>'
            f'<span data-testid="translation" lang="{escape(run.target_language)}">'
            f"{escape(run.output)}</span>"
            f"{tags}</div>"
        )
        if how:
            undone = {"target": "", "rule": "greedy"}
            st.button(say("how.undo"), type="tertiary", on_click=change, kwargs=undone)
