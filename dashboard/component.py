"""The one canvas component. Python works out a scene; the JavaScript in canvas/ only draws it."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from .session import Session, change

FOLDER = Path(__file__).with_name("canvas")


@cache
def _component() -> Any:
    # There is no build step: the files are joined into one module, and share its scope.
    script = "\n".join(path.read_text("utf-8") for path in sorted(FOLDER.glob("*.js")))
    style = (FOLDER / "style.css").read_text("utf-8")
    return st.components.v2.component("glassformer", js=script, css=style, isolate_styles=False)


def show(session: Session, scene: dict[str, Any], selection: tuple[str, ...] = ()) -> None:
    """`selection` names the fields of the view that the canvas changes itself, without waiting."""
    key = f"canvas-{scene['type']}"
    view = session.view
    data = {
        **scene,
        "say": session.say.section("canvas"),
        "selection": {name: getattr(view, name) for name in selection},
        # While this stays the same, a rerun only echoes a selection, and the canvas is left alone.
        "identity": str(hash((replace(view, **dict.fromkeys(selection, 0)), st.session_state.visits))),  # type: ignore[arg-type]
    }
    _component()(
        key=key, data=data, on_changes_change=lambda: change(**st.session_state[key]["changes"] or {})
    )
