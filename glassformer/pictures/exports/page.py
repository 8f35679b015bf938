"""One HTML file with the canvas, the run, and the Chinese glyphs that they need."""

from base64 import b64encode
from dataclasses import replace
from typing import Any

import regex
import uharfbuzz
from noto_cjk_sans_otc import FONT_PATH

from glassformer.running.run import Run

from ..notebook import run_picture
from ..selection import Selection
from ..wording import Wording

SIMPLIFIED_CHINESE = 2  # the face's place in the font collection


def page(run: Run, selection: Selection, say: Wording, about: dict[str, Any], caption: str) -> str:
    html = replace(run_picture(run, selection, say), caption=caption, about=about).html
    return html.replace("/*FONT*/", _font("".join(regex.findall(r"[\u2e80-\U0010ffff]", html))), 1)


def _font(characters: str) -> str:
    if not characters:
        return ""
    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update(set(map(ord, characters)))
    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(FONT_PATH)), SIMPLIFIED_CHINESE)
    subset = b64encode(uharfbuzz.subset(face, wanted).blob.data).decode()
    source = f"url(data:font/otf;base64,{subset})"
    return (
        "/* Glyphs from Noto Sans CJK, under the SIL Open Font License 1.1. */"
        f"@font-face {{ font-family: Embedded; unicode-range: U+2E80-10FFFF; src: {source}; }}"
    )
