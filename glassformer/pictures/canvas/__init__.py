"""The canvas's JavaScript. With no build step, the files are joined into one module and share its scope."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..theme import SIGNED, WEIGHT
from ..wording import Wording

_HERE = Path(__file__).parent
SCRIPT = "\n".join(path.read_text("utf-8") for path in sorted(_HERE.glob("*.js")))
STYLE = (_HERE / "style.css").read_text("utf-8")


def canvas_settings(say: Wording) -> dict[str, Any]:
    """What every drawing is sent with."""
    return {"say": say.section("canvas"), "scales": {"weight": asdict(WEIGHT), "signed": asdict(SIGNED)}}
