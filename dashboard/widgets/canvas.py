"""A scene on the page. Python works it out; the canvas's JavaScript, or Plotly, only draws it."""

import secrets
from collections.abc import Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import streamlit as st

from glassformer.pictures.canvas import SCRIPT, STYLE, canvas_settings
from glassformer.pictures.scene import Scene

from ..state.consequences import fingerprint
from ..state.events import Change, Toggle
from ..state.session import Session, send


class Sent(NamedTuple):
    """What a canvas was last told to draw. While its identity stays the same, it is left alone."""

    contents: int = 0
    identity: str = ""
    selection: Mapping[str, int] = {}


@cache
def _component() -> Any:
    return st.components.v2.component("glassformer", js=SCRIPT, css=STYLE, isolate_styles=False)


def show(session: Session, scene: Scene, side: str = "") -> None:
    """`side` is "2" for the right half of a comparison, whose fields end so; or a live chart's name."""
    if not isinstance(scene.drawing, dict):
        session.shown.append(scene)
        st.plotly_chart(scene.drawing, key=side or None, config={"displayModeBar": False})
        return
    if scene.panels:  # or it only leads to other pictures
        session.shown.append(scene)
    drawing, key = scene.drawing, f"canvas-{scene.drawing['type']}{side}"
    # The canvas changes its selection itself, and tells the server afterwards.
    selection = drawing.get("selection", {})
    rest = [value for name, value in session.view.fields.items() if name.removesuffix("2") not in selection]
    contents = hash(
        (*rest, session.state.jumps, drawing.get("in_full", {}).get("index"), drawing.get("version"))
    )
    sent = st.session_state.get(f"sent-{key}", Sent())
    if sent.contents != contents or key not in st.session_state:
        identity = f"{fingerprint(session.view)}:{secrets.token_hex(4)}"
        sent = st.session_state[f"sent-{key}"] = Sent(contents, identity, selection)
    # An echo keeps the first selection too, so that Streamlit knows the message and need not send it again.
    data = drawing | canvas_settings(session.say) | {"selection": sent.selection, "identity": sent.identity}
    _component()(key=key, data=data, on_changes_change=partial(_clicked, key, side))


def _clicked(key: str, side: str) -> None:
    changes = dict(st.session_state[key]["changes"] or {})
    identity = str(changes.pop("seen", ""))
    # A newer picture has missed this click, so it is sent again.
    if identity != st.session_state.get(f"sent-{key}", Sent()).identity:
        st.session_state[f"sent-{key}"] = Sent()
    seen = int(identity.partition(":")[0] or 0)
    if "toggle" in changes:
        name, item = changes["toggle"]
        send(Toggle(name, item, seen))
    else:
        send(Change({name + side: value for name, value in changes.items()}, seen))
