"""The canvas as a Streamlit component. Python works out a scene; the JavaScript only draws it."""

from functools import cache
from typing import Any

import streamlit as st

from .canvas import SCRIPT, STYLE
from .session import Session, change

# The canvas changes these itself, and tells the server afterwards.
SELECTED = {"attention": ("layer", "head", "mean"), "decoding": ("step",)}


@cache
def _component() -> Any:
    return st.components.v2.component("glassformer", js=SCRIPT, css=STYLE, isolate_styles=False)


def show(
    session: Session, scene: dict[str, Any], selection: dict[str, int] | None = None, side: str = ""
) -> None:
    """`side` is "2" for the right half of a comparison, whose fields in the view end so."""
    key = f"canvas-{scene['type']}{side}"
    selected = SELECTED.get(scene["type"], ())
    rest = tuple(
        value for name, value in vars(session.view).items() if name.removesuffix("2") not in selected
    )
    # While this stays the same, a rerun only echoes a selection, and the canvas is left alone.
    identity = str(
        hash((rest, st.session_state.visits, scene.get("in_full", {}).get("index"), scene.get("version")))
    )
    # The echo keeps the first selection too, so that Streamlit knows the message and need not send it again.
    sent = st.session_state.get(f"sent-{key}")
    if not sent or sent[0] != identity or key not in st.session_state:
        sent = st.session_state[f"sent-{key}"] = identity, selection or {}
    data = {**scene, "say": session.say.section("canvas"), "selection": sent[1], "identity": identity}

    def on_changes() -> None:
        changes = dict(st.session_state[key]["changes"] or {})
        if "toggle" in changes:
            name, item = changes.pop("toggle")
            changes[name] = " ".join(sorted(set(getattr(st.session_state.view, name).split()) ^ {item}))
        change(**{name + side: value for name, value in changes.items()})

    _component()(key=key, data=data, on_changes_change=on_changes)
