"""The canvas's JavaScript. There is no build step: its modules are linked as this loads."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..theme import SIGNED, SLATE, WEIGHT
from ..wording import Wording
from .linking import linked

_HERE = Path(__file__).parent
SCRIPT = linked(_HERE / "main.js")
STYLE = (_HERE / "style.css").read_text("utf-8")


def canvas_settings(say: Wording) -> dict[str, Any]:
    """What every drawing is sent with."""
    scales = {"weight": asdict(WEIGHT), "signed": asdict(SIGNED), "slate": SLATE}
    return {"say": say.section("canvas"), "scales": scales}
