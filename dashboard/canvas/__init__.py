"""The canvas's JavaScript. With no build step, the files are joined into one module and share its scope."""

from pathlib import Path

_HERE = Path(__file__).parent
SCRIPT = "\n".join(path.read_text("utf-8") for path in sorted(_HERE.glob("*.js")))
STYLE = (_HERE / "style.css").read_text("utf-8")
