"""Widgets that show a field of the view, and change it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ..state.session import Session, change
from ..state.validity import choices
from ..state.view import FIELDS


def bound(session: Session, name: str, show: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
    """The arguments that tie a widget to a field."""
    # Some widgets hold their shown labels, so each language has widgets of its own.
    key = name if name in ("text", "lang") else f"{name}-{session.say.language}"
    value = show(session.view.fields[name])
    if st.session_state.get(key) != value:  # or it would wipe out what is being typed
        st.session_state[key] = value
    return {"key": key, "on_change": partial(_take, name, key)}


def _take(name: str, key: str) -> None:
    value = st.session_state[key]
    value = int(value) if isinstance(value, bool) else value
    change(**{name: " ".join(map(str, value)) if isinstance(value, list) else value})


def sentence_box(session: Session, **options: Any) -> None:
    text = session.view.input.text
    if "text" in st.session_state:
        options |= bound(session, "text")
    else:  # after a restart of the server, a session's first run may already bring a new sentence
        options |= {"key": "text", "value": text, "on_change": partial(_take, "text", "text")}
    if (typed := st.text_input(session.say("text.label"), **options)) != text:
        change(text=typed)
        st.rerun()


def choose(
    session: Session,
    name: str,
    labels: dict[str, str] | None = None,
    show_label: bool = False,
    shown: str = "",
) -> None:
    """`shown` is the option that stands for an empty field."""
    plain = name.removesuffix("2")
    labels = labels or {option: session.say(f"{name}.{option}") for option in choices(name, session.model)}
    st.segmented_control(
        session.say(f"{plain}.label"),
        list(labels),
        format_func=labels.__getitem__,
        required=True,
        wrap=True,
        label_visibility="visible" if show_label else "collapsed",
        **bound(session, name, lambda value: value or shown),
    )


def toggle(session: Session, name: str, label: str) -> None:
    st.toggle(session.say(label), **bound(session, name, bool))


def number(session: Session, name: str, widget: Callable[..., object] = st.slider, **options: Any) -> None:
    widget(session.say(f"{name}.label"), *FIELDS[name].metadata["range"], **bound(session, name), **options)


def head_numbers(session: Session) -> None:
    kind = session.selection.kind
    for name, count in (("layer", session.model.layers(kind)), ("head", session.model.heads(kind))):
        st.number_input(session.say(f"{name}.label"), 0, count - 1, width=130, **bound(session, name))
