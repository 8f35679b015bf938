"""Which writer makes which file, and what every file says about where it came from."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from glassformer import InputError, Run
from glassformer.pretrained import check_type

from ..badges import usual_head
from ..maps import Layers, Map, all_layers, head_maps
from ..view import View, updated
from ..wording import Wording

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
    usual = usual_head(run, kind, layer if layer in range(run.model.layers(kind)) else None)
    wanted = {
        "kind": kind,
        "layer": usual[0] if layer is None else layer,
        "head": usual[1] if head is None else head,
        "unit": "words" if words else "tokens",
        "measure": measure,
        "sinks": int(hide_sinks),
        "lang": lang,
    }
    view, refused = updated(View(), wanted, run.model)
    if refused:
        sizes = f"{run.model.layers(kind)} layers of {run.model.heads(kind)} heads, counted from 0"
        raise InputError(
            f"There is no {refused[0]} {wanted[refused[0]]!r}. Its {kind} attention has {sizes}."
        )
    every = all_layers(run, kinds) if layer is None else {kind: [view.layer]}
    content = contents(form, run, view, every if grid or (form == "csv" and head is None) else {})
    with TemporaryDirectory(prefix=".glassformer-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        draft.replace(path)


def contents(form: str, run: Run, view: View, every: Layers, maps: Sequence[Map] | None = None) -> bytes:
    """All heads of the layers in `every`, or with none the head on show. A figure may draw `maps` instead."""
    # Each writer brings a library that the others need not wait for.
    about, say = provenance(run, view), Wording(view.lang)
    if form == "html":
        from .page import page

        return page(run, view, about, caption(about)).encode()
    if form in ("csv", "npz"):
        from .numbers import arrays, table

        return table(run, view, every, about) if form == "csv" else arrays(run, about)
    from .figure import figure

    across = run.model.heads(view.kind) if every and not maps else None
    return figure(
        maps or head_maps(run, view, say, every.get(view.kind, ())), across, form, about, caption(about)
    )


def provenance(run: Run, view: View) -> dict[str, Any]:
    edits = {name: value for name, value in asdict(run.switches).items() if value}
    return {
        "glassformer_format": FORMAT,
        "glassformer": version("glassformer"),
        "model": run.model.name,
        "text": run.text,
        "pair": run.pair or "",
        "output": run.output,
        "decoding": run.rule + f", {run.forced} tokens forced" * bool(run.forced),
        "edits": edits | ({"tensors": run.edited} if run.edited else {}),
        "shown": {
            name: getattr(view, name)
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
