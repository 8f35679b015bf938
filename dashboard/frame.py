"""What every page shares: the tabs, the sentence box and the output."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glassformer import InputError
from glassformer.pictures.wording import TEXTS, Wording, literal

from .looks import PRESENTING, SCRIPT, STYLE
from .state.session import Session, begin_session, browser_language, change
from .state.tour import is_asking
from .state.validity import choices
from .widgets.class_controls import draw_class_controls, keep_following
from .widgets.controls import bound, choose, number, sentence_box, toggle
from .widgets.picker import draw_picker, open_wanted
from .widgets.summary import draw_summary, draw_switches

ABOUT = "\n\n".join(TEXTS["text"]["about"])
ICON = Path(__file__).with_name("icon.svg").read_text("utf-8")


def draw() -> None:
    # The menu, with its switch between light and dark, is shown only if it has an item of ours.
    st.set_page_config(page_title="Glassformer", page_icon=ICON, layout="wide", menu_items={"About": ABOUT})
    st.html(STYLE)
    st.container(key="scripts").html(SCRIPT, unsafe_allow_javascript=True)
    say = Wording("zh" if st.query_params.get("lang", browser_language()) == "zh" else "en")
    busy = st.container(key="busy")
    try:
        with busy.spinner(say("model.opening")):
            session = begin_session()
            page = import_module(f".pages.{session.view.page}", __package__)
    except InputError as error:
        st.text_input(say("text.label"), key="text", bind="query-params")
        st.error(say.error(error))
        return
    view = session.view
    if view.page == "tour" and view.personal.present:
        st.html(PRESENTING)
    else:
        _tabs(session)
    if view.page == "train":
        session.update_address_bar()
        draw_switches(session)
        page.draw(session)
    else:
        _page_with_a_sentence(session, page, busy)
    if session.access.room and view.personal.follow and not session.access.is_lecturer:
        keep_following(session.access.room, session.state.lead)


def _page_with_a_sentence(session: Session, page: ModuleType, busy: DeltaGenerator) -> None:
    view, say, is_touring = session.view, session.say, session.view.page == "tour"
    row = st.container(key="sentence", horizontal=True, vertical_alignment="center", gap="xsmall")
    with row:
        _sentence_box(session)
    downloads = None if is_touring else row.popover(say("export.label"), key="export", on_change=change)
    # One place for all that comes and goes, so that the page below it is updated and not rebuilt.
    summary = (row if is_touring else st).container(gap="xsmall", key="summary")
    with busy.spinner(say("model.running")):
        with summary:
            run = draw_summary(session, quiet=is_asking(view))
        session.update_address_bar()
        with st.container(key=f"page-{view.page}", gap="xsmall"):
            if run or is_touring:
                page.draw(session, run)
            elif view.page == "what_if" and view.switches:  # so that the switch at fault can be put back
                page.controls(session)
        if run and downloads and downloads.open:
            with downloads:
                import_module(".widgets.downloads", __package__).draw_downloads(session, run)
    with summary:
        open_wanted(session)


def _tabs(session: Session) -> None:
    labels = {page: session.say(f"page.{page}") for page in choices("page", session.model)}
    if "decoder" not in session.model.kinds:
        labels["decoding"] = session.say("page.fill_in")
    with st.container(key="top", horizontal=True, vertical_alignment="center"):
        st.html('<h1 class="brand">Glass<span>former</span></h1>', width="content")
        with st.container(key="tabs", width="stretch"):
            choose(session, "page", labels)
        if session.access.room:
            draw_class_controls(session, session.access.room)
        choose(session, "lang", {"en": "EN", "zh": "中文"})


def _sentence_box(session: Session) -> None:
    say, model = session.say, session.model
    sentence_box(
        session,
        placeholder=say(
            "text.either" if model.languages else "text.placeholder", **say.pair_of(model.languages)
        ),
        label_visibility="collapsed",
        autocomplete="off",
    )
    if session.view.page == "tour":
        return
    with st.popover(say("text.examples"), key="examples", on_change=change) as menu:
        for index, example in enumerate(session.loaded.examples if menu.open else ()):
            st.button(literal(example), f"example-{index}", type="tertiary", on_click=_take, args=(example,))
    with st.popover(say("text.options"), key="options", on_change=change) as menu:
        if menu.open:
            _options(session)
    draw_picker(session, "model", session.view.input.model)


def _options(session: Session) -> None:
    say, model = session.say, session.model
    if model.languages:
        directions = {code: say("to.into", language=say.language_name(code)) for code in model.languages}
        choose(session, "to", {"auto": say("to.auto")} | directions, show_label=True)
    if "chat" in model.tokenizer.options:
        toggle(session, "chat", "chat.label")
    if model.kinds == ("decoder",):
        number(session, "new")
    if "pair" in model.tokenizer.options:
        st.text_input(say("pair.label"), **bound(session, "pair"))
    if "decoder" in model.kinds:
        st.text_input(say("target.label"), placeholder=say("target.placeholder"), **bound(session, "target"))
        st.caption(say("target.help"))


def _take(example: str) -> None:
    change(text=example, target="", pair="", to="auto")
    st.session_state.examples = False
