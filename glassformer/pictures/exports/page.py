"""One HTML file with the scenes, what draws them, and the Chinese glyphs that they need."""

import json
from base64 import b64encode

import regex
import uharfbuzz
from noto_cjk_sans_otc import FONT_PATH

from ..notebook import every_kind
from ..scene import Drawing, Scene
from ..web_page import Pane, web_page
from .provenance import heading, origin, provenance
from .shown import Look, Shown

SIMPLIFIED_CHINESE = 2  # the face's place in the font collection


def page(shown: Shown, look: Look) -> str:
    origins = [origin(side, shown.say) * look.caption for side in shown.sides]
    caption, captions = ("", origins) if len(origins) > 1 else (origins[0], [""] * len(shown.scenes))
    panes = [Pane(_tabs(scene, shown), own) for scene, own in zip(shown.scenes, captions, strict=True)]
    notes = shown.picture.notes if shown.picture else []
    html = web_page(panes, shown.say, heading(shown) * look.caption, caption, notes, provenance(shown))
    return html.replace("/*FONT*/", _font("".join(regex.findall(r"[\u2e80-\U0010ffff]", html))), 1)


def _tabs(scene: Scene, shown: Shown) -> dict[str, Drawing]:
    if not isinstance(scene.drawing, dict):
        chart = json.loads(scene.drawing.to_json())
        chart["layout"].pop("template", None)  # Streamlit's has stand-ins for colours. The page has its own
        table = None if scene.table is None else json.loads(scene.table.to_json(orient="split"))
        return {scene.name: chart | {"type": "chart", "table": table}}
    if not shown.is_attention:
        return {scene.name: scene.drawing}
    assert scene.selection
    if shown.picture:
        kind = scene.selection.kind
        return {kind: scene.drawing} | {
            name: each for name, each in shown.picture.scenes.items() if name != kind
        }
    assert scene.run
    return every_kind(scene.run, scene.selection, shown.say)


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
