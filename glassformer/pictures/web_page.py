"""Drawings as one HTML page that needs no server and no network."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import regex

from .canvas import SCRIPT, STYLE, canvas_settings
from .scene import Drawing
from .theme import THEMES
from .wording import Wording

PAGE = Path(__file__).with_suffix(".html").read_text("utf-8")


class Pane(NamedTuple):
    """Panes stand side by side, if there is room."""

    tabs: Mapping[str, Drawing]  # for the canvas; or, of the type "chart", for Plotly
    caption: str = ""


def web_page(
    panes: Sequence[Pane],
    say: Wording,
    heading: str = "",
    caption: str = "",
    notes: Sequence[str] = (),
    about: Mapping[str, Any] | None = None,
) -> str:
    data = {
        "panes": [{"tabs": list(pane.tabs.items()), "caption": pane.caption} for pane in panes],
        "settings": canvas_settings(say) | {"offline": True},
        "script": SCRIPT,
        "language": say.language,
        "heading": heading,
        "caption": caption,
        "notes": notes,
        "about": about,
    }
    has_chart = any(drawing["type"] == "chart" for pane in panes for drawing in pane.tabs.values())
    parts = {
        "THEME": _theme(),
        "STYLE": STYLE,
        "PLOTLY": _plotly() if has_chart else "",
        "DATA": json.dumps(data, ensure_ascii=False).replace("<", "\\u003c"),
    }
    return str(regex.sub(r"/\*(THEME|STYLE|PLOTLY|DATA)\*/", lambda slot: parts[slot[1]], PAGE))


def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())


def _theme() -> str:
    """The dashboard's colours, under the names by which Streamlit gives them to the canvas."""
    light, dark = (
        "".join(f"--st-{name.replace('Color', '-color')}:{colour};" for name, colour in THEMES[mode].items())
        for mode in ("light", "dark")
    )
    return f"body {{{light}}} @media (prefers-color-scheme: dark) {{ body {{{dark}}} }}"
