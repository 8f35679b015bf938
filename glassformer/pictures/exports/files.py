"""Which writer makes which file, and what every file says about where it came from."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from glassformer.errors import InputError
from glassformer.running.checks import check_type, whole_number
from glassformer.running.run import Run

from ..badges import usual_head
from ..maps import Layers, all_layers, head_maps
from ..panels import Map
from ..selection import Selection
from ..wording import LANGUAGES, Wording

FORMAT = 1
FORMATS = {
    "html": "text/html",
    "svg": "image/svg+xml",
    "png": "image/png",
    "csv": "text/csv",
    "npz": "application/octet-stream",
}


def export(
    run: Run,
    path: str | PathLike[str],
    *,
    kind: str | None = None,
    layer: int | None = None,
    head: int | None = None,
    grid: bool = False,
    words: bool = False,
    measure: str = "weights",
    hide_sinks: bool = False,
    lang: str = "en",
) -> None:
    """Write a run as .html, .svg, .png, .csv or .npz. The file appears only when it is whole."""
    check_type("run", run, Run, "what model.run() returns")
    check_type("path", path, str | PathLike, "a file's name")
    path = Path(path).expanduser()
    form = path.suffix[1:].lower()
    if form not in FORMATS:
        raise InputError(f"{path} must end in one of: {', '.join(f'.{form}' for form in FORMATS)}.")
    path = path.resolve()  # so that a link stays a link, and what it leads to is replaced
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    kinds, kind = [kind] if kind else run.kinds, kind or run.kinds[-1]
    layer = layer if layer is None else whole_number("layer", layer, 0, run.model.layers(kind) - 1)
    head = head if head is None else whole_number("head", head, 0, run.model.heads(kind) - 1)
    for name, value, options in (
        ("measure", measure, ("weights", "norms", "rollout")),
        ("lang", lang, LANGUAGES),
    ):
        if value not in options:
            raise InputError(f"There is no {name} {value!r}. Choose from: {', '.join(options)}.")
    usual_layer, its_head = usual_head(run, kind, layer)
    selection = Selection(
        kind,
        usual_layer,
        its_head if head is None else head,
        0,
        "words" if words else "tokens",
        measure,
        int(hide_sinks),
    )
    every = all_layers(run, kinds) if layer is None else {kind: [selection.layer]}
    content = contents(
        form, run, selection, Wording(lang), every if grid or (form == "csv" and head is None) else {}
    )
    with TemporaryDirectory(prefix=".glassformer-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        draft.replace(path)


def contents(
    form: str, run: Run, selection: Selection, say: Wording, every: Layers, maps: Sequence[Map] | None = None
) -> bytes:
    """All heads of the layers in `every`, or with none the head on show. A figure may draw `maps` instead."""
    # Each writer brings a library that the others need not wait for.
    about = provenance(run, selection)
    if form == "html":
        from .page import page

        return page(run, selection, say, about, caption(about)).encode()
    if form in ("csv", "npz"):
        from .numbers import arrays, table

        return table(run, selection, every, about) if form == "csv" else arrays(run, about)
    from .figure import figure

    across = run.model.heads(selection.kind) if every and not maps else None
    return figure(
        maps or head_maps(run, selection, say, every.get(selection.kind, ())),
        across,
        form,
        about,
        caption(about),
    )


def provenance(run: Run, selection: Selection) -> dict[str, Any]:
    edits = {name: value for name, value in asdict(run.switches).items() if value}
    return {
        "glassformer_format": FORMAT,
        "glassformer": version("glassformer"),
        "model": run.model.name,
        "text": run.text,
        "pair": run.pair or "",
        "output": run.output,
        "decoding": run.request.rule + f", {run.forced} tokens forced" * bool(run.forced),
        "edits": edits
        | ({"tensors": tuple(name for name, _ in run.request.edits)} if run.request.edits else {}),
        "shown": {
            name: getattr(selection, name)
            for name in ("kind", "layer", "head", "mean", "unit", "measure", "sinks")
        },
    }


def caption(about: dict[str, Any]) -> str:
    def plain(value: Any) -> str:
        return (
            " ".join(".".join(map(str, each)) if isinstance(each, tuple) else each for each in value)
            if isinstance(value, tuple)
            else str(value)
        )

    text = " | ".join(filter(None, (about["text"], about["pair"])))
    parts = [about["model"], text + f" → {about['output']}" * (about["output"] not in ("", about["text"]))]
    parts += [about["decoding"]] * (about["decoding"] != "greedy")
    return " · ".join(parts + [f"{name}: {plain(value)}" for name, value in about["edits"].items()])
