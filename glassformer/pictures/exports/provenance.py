"""What every file says about where it came from: as data, and in words."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from glassformer.running.run import Run

from ..maps import head_name
from ..scene import Scene
from ..switch_tags import switch_tags
from ..wording import Wording
from .shown import Shown

FORMAT = 1
SELECTED = ("kind", "layer", "head", "mean", "unit", "measure", "sinks", "block", "row", "key", "step")


def provenance(shown: Shown) -> dict[str, Any]:
    """The second side of a comparison has the same fields, under "second"."""
    first, *second = (side_provenance(side, shown.view) for side in shown.sides)
    return first | ({"second": second[0]} if second else {})


def side_provenance(scene: Scene, view: str) -> dict[str, Any]:
    """A CSV has these as columns, so their order is part of the format."""
    run, about_text = scene.run, None if scene.subject else scene.run
    return {
        "glassformer_format": FORMAT,
        "glassformer": version("glassformer"),
        "model": run.model.name if run else "",
        "text": about_text.text if about_text else "",
        "pair": about_text.pair or "" if about_text else "",
        "output": about_text.output if about_text else "",
        "decoding": _decoding(run) if run else "",
        "edits": _edits(run) if run else {},
        "shown": {name: getattr(scene.selection, name) for name in SELECTED if scene.selection},
        "view": view,
        "subject": scene.subject,
    }


def _decoding(run: Run) -> str:
    return run.request.rule + f", {run.forced} tokens forced" * bool(run.forced)


def _edits(run: Run) -> dict[str, Any]:
    edits = asdict(run.switches) | {"tensors": tuple(name for name, _ in run.request.edits)}
    return {name: value for name, value in edits.items() if value}


def heading(shown: Shown) -> str:
    """The view and, where its panels do not say so, the place in the model."""
    scene, say = shown.scenes[0], shown.say
    return " · ".join([say(f"view.{shown.view}"), *([] if shown.is_attention else _place(scene, say))])


def _place(scene: Scene, say: Wording) -> list[str]:
    if not (selection := scene.selection):
        return []
    stack, layer = say(f"kind.{selection.stack}"), say("canvas.layer", layer=selection.layer)
    if not scene.name.startswith("inside") or selection.block == "attention":
        return [say(f"kind.{selection.kind}"), head_name(selection, say)]
    if selection.block == "residual":
        return [say(f"kind.{selection.kind}"), layer]
    if selection.block == "last_residual":
        return [stack, layer, say("block.feed_forward")]
    return [stack, layer] if selection.block == "feed_forward" else [stack]


def kind_name(scene: Scene, say: Wording) -> str:
    """Someone else's attention goes by its module's name."""
    assert scene.selection
    return say(f"kind.{scene.selection.kind}") if scene.run else scene.selection.kind


def origin(scene: Scene, say: Wording) -> str:
    """The model, all that was done to it, and the text. That comes last, since a long one is cut short."""
    if not (run := scene.run):
        return scene.subject
    text = " | ".join(filter(None, (run.text, run.pair)))
    text += f" → {run.output.strip()}" * (run.output not in ("", run.text))
    edited = [name for name, _ in run.request.edits]
    changes = [*_departures(run, say), *switch_tags(run.switches, say), *edited]
    return " · ".join([run.model.name, *changes, scene.subject or text])


def _departures(run: Run, say: Wording) -> list[str]:
    """From plain greedy decoding."""
    request = run.request
    if request.target is not None:
        return [say("how.target")]
    found = {
        f"{say('how.beam')} ({request.beam})": request.beam > 1,
        f"{say('how.sample')}: {request.sampling}": request.sampling,
        say("how.force"): run.forced,
    }
    return [name for name, is_so in found.items() if is_so]
