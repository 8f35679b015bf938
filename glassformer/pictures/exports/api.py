"""`glassformer.export` and `glassformer.figure`: from their options to what is shown."""

from dataclasses import replace
from numbers import Real
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from glassformer.errors import InputError
from glassformer.running.checks import check_type, whole_number
from glassformer.running.run import Run

from ..badges import usual_head
from ..maps import head_maps, head_name
from ..notebook import Picture
from ..scene import Scene
from ..selection import Selection
from ..wording import LANGUAGES, Wording
from .files import FORMATS, contents
from .shown import Look, Shown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NARROWEST, WIDEST = 2, 30  # inches


def export(
    run: Run | Picture,
    path: str | PathLike[str],
    *,
    kind: str | None = None,
    layer: int | None = None,
    head: int | None = None,
    grid: bool = False,
    words: bool = False,
    measure: str = "weights",
    hide_sinks: bool = False,
    lang: str | None = None,
    width: float | None = None,
    caption: bool = True,
    editable_text: bool = False,
) -> None:
    """Write a run, or what `show` or `watch` gave, as .html, .pdf, .svg, .png, .csv or .npz.

    The file appears only when it is whole.
    """
    shown = _one_head(run, kind, layer, head, _reading(words, measure, hide_sinks), lang)
    check_type("path", path, str | PathLike, "a file's name")
    path = Path(path).expanduser()
    form = path.suffix[1:].lower()
    if form not in FORMATS:
        raise InputError(f"{path} must end in one of: {', '.join(f'.{form}' for form in FORMATS)}.")
    path = path.resolve()  # so that a link stays a link, and what it leads to is replaced
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if grid or (form == "csv" and head is None):
        shown = shown.all_heads(form == "csv" and kind is None and layer is None, layer)
    content = contents(form, shown, Look(_checked_width(width), caption, editable_text))
    with TemporaryDirectory(prefix=".glassformer-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        draft.replace(path)


def figure(
    run: Run | Picture,
    *,
    kind: str | None = None,
    layer: int | None = None,
    head: int | None = None,
    grid: bool = False,
    words: bool = False,
    measure: str = "weights",
    hide_sinks: bool = False,
    lang: str | None = None,
    width: float | None = None,
    caption: bool = True,
) -> Figure:
    """The Matplotlib figure that `export` would save. Its first axes hold the map."""
    from .figures import drawn

    shown = _one_head(run, kind, layer, head, _reading(words, measure, hide_sinks), lang)
    return drawn(shown.all_heads(False, layer) if grid else shown, Look(_checked_width(width), caption))


def _reading(words: bool, measure: str, hide_sinks: bool) -> Selection:
    _check_choice("measure", measure, ["weights", "norms", "rollout"])
    return Selection(unit="words" if words else "tokens", measure=measure, sinks=int(hide_sinks))


def _one_head(
    run: Run | Picture,
    kind: str | None,
    layer: int | None,
    head: int | None,
    reading: Selection,
    lang: str | None,
) -> Shown:
    check_type("run", run, Run | Picture, "what model.run(), show() or watch() returns")
    if isinstance(run, Picture):
        if reading != reading.raw:
            raise InputError("words, measure and hide_sinks need what model.run() returns.")
        if lang not in (None, run.say.language):
            raise InputError(f"Give lang={lang!r} to show() or watch(), which label the picture.")
        return _head_of_picture(run, kind or next(iter(run.grids)), layer, head)
    _check_choice("lang", lang := lang or "en", list(LANGUAGES))
    kind, say = kind or run.kinds[-1], Wording(lang)
    layer = layer if layer is None else whole_number("layer", layer, 0, run.model.layers(kind) - 1)
    layer, its_head = usual_head(run, kind, layer)
    head = its_head if head is None else whole_number("head", head, 0, run.model.heads(kind) - 1)
    selection = replace(reading, kind=kind, layer=layer, head=head)
    return Shown([Scene({}, head_maps(run, selection, say), run, selection, name="attention")], say)


def _head_of_picture(picture: Picture, kind: str, layer: int | None, head: int | None) -> Shown:
    """By default, the one that the notebook opens on."""
    _check_choice("kind", kind, list(picture.grids))
    grid, opened = picture.grids[kind], picture.scenes[kind]["selection"]
    layer = whole_number("layer", opened["layer"] if layer is None else layer, 0, len(grid.layers) - 1)
    head = whole_number("head", opened["head"] if head is None else head, 0, len(grid.layers[layer]) - 1)
    selection = Selection(kind, layer, head)
    chart = replace(grid.like, title=head_name(selection, picture.say), values=grid.layers[layer][head])
    drawing = picture.scenes[kind] | {"selection": opened | {"layer": layer, "head": head}}
    return Shown([Scene(drawing, [chart], None, selection, name="attention")], picture.say, picture)


def _check_choice(name: str, value: object, options: list[str]) -> None:
    if value not in options:
        raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(options)}.")


def _checked_width(width: float | None) -> float | None:
    if width is not None and not (isinstance(width, Real) and NARROWEST <= float(width) <= WIDEST):
        raise InputError(f"width must be from {NARROWEST} to {WIDEST} inches, not {width!r}.")
    return width and float(width)
