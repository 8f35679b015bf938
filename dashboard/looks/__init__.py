"""The styles of the page around the picture, and its one script, as HTML."""

from pathlib import Path

from glassformer.pictures.theme import SLATE, THEMES


def _read(*names: str) -> str:
    return "".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


def _colours() -> str:
    """Streamlit gives its theme's colours as CSS variables only to a component."""
    light, dark = THEMES["light"], THEMES["dark"]
    pairs = (f"--{name.removesuffix('Color')}: light-dark({light[name]}, {dark[name]});" for name in light)
    return f":root {{ --slate: {SLATE}; {' '.join(pairs)} }}"


STYLE = f"<style>{_colours()}{_read('streamlit.css', 'frame.css', 'phone.css')}</style>"
PRESENTING = f"<style>{_read('presenting.css')}</style>"
SCRIPT = f'<script type="module">{_read("composing.js")}</script>'
