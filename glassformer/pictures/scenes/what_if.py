"""The intact model beside the broken one: their attention, and how likely each finds the intact answer."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from glassformer.errors import InputError
from glassformer.running.passes import run_together
from glassformer.running.request import Request
from glassformer.running.run import Run
from glassformer.running.switching import NO_SWITCHES, shuffled_positions

from ..badges import switch_badges
from ..columns import bars, words
from ..maps import head_maps
from ..output_line import output_text
from ..panels import Ledger, Panel
from ..scene import Drawing, Rerun, Scene, drawn_map
from ..selection import Selection
from ..wording import Wording
from .attention import head_grid, place_in_grid


def intact(run: Run, rerun: Rerun) -> Run:
    return rerun(replace(run.request, switches=NO_SWITCHES)) if run.switches else run


def what_if_scene(
    run: Run,
    selection: Selection,
    say: Wording,
    rerun: Rerun,
    click: str | None = None,
    findings: bool = True,
) -> Scene:
    """With `click`, which says what a click on a head does, the grid of heads is drawn too."""
    selection, before = selection.raw, intact(run, rerun)
    maps = [
        replace(chart, title=say(f"what_if.{name}", output=output_text(each, say)))
        for name, each in (("before", before), ("after", run))
        for chart in head_maps(each, selection, say)
    ]
    chances = _chances(before, run)
    drawing: Drawing = {
        "type": "what_if",
        "maps": list(map(drawn_map, maps)),
        "moved": _moved(before, run, selection.kind),
        "pickers": _pickers(run, selection, say),
        "kind": selection.kind,
        "chances": chances,
        "findings": _findings(before, run, say, rerun) if findings else [],
    }
    if click:
        drawing["grid"] = head_grid(run.layers(selection.kind), run.mask(selection.kind), shrink=True) | {
            "text": run.text,
            "chosen": place_in_grid(selection, run.model.heads(selection.kind)),
            "badges": switch_badges(run, selection.kind, say),
            "click": click,
        }
    panels: list[Panel] = [*maps, *([_as_ledger(chances, say)] if chances else [])]
    return Scene(drawing, panels, run, selection, name="what_if", remarks=drawing["findings"])


def _places_after(before: Run, after: Run) -> Tensor:
    """Where each token of the intact run's text stands in the other's."""
    tokens = before.source_ids or before.target_ids[: before.first_step + 1]
    is_shuffled = "order" in after.switches.without
    order = shuffled_positions(tokens, before.tokenizer) if is_shuffled else range(len(tokens))
    return torch.tensor(order).argsort()


def _moved(before: Run, after: Run, kind: str) -> Drawing:
    """A link is cut by its place in the broken run, so a click on the intact map has to follow its words."""
    places = _places_after(before, after).tolist()
    reads_the_text = kind == before.kinds[0]
    return {
        "rows": places if reads_the_text else [],
        "columns": places if reads_the_text or kind == "cross" else [],
    }


def _pickers(run: Run, selection: Selection, say: Wording) -> Drawing:
    model, kind = run.model, selection.kind
    options: dict[str, dict[Any, str]] = {
        "kind": {kind: say(f"kind.{kind}") for kind in model.kinds},
        "layer": {layer: say("canvas.layer", layer=layer) for layer in range(model.layers(kind))},
        "head": {head: say("canvas.head", head=head) for head in range(model.heads(kind))}
        | {"mean": say("canvas.mean")},
    }
    chosen = {"kind": kind, "layer": selection.layer, "head": "mean" if selection.mean else selection.head}
    return {
        name: {
            "values": list(labels),
            "labels": list(labels.values()),
            "chosen": list(labels).index(chosen[name]),
        }
        for name, labels in options.items()
    }


def _chances(before: Run, after: Run) -> Drawing | None:
    """How likely each model finds the intact model's output, when it is made to read that."""
    forced = _teacher_forced(before, after)
    if not forced or not before.has_logits or not before.scored:
        return None
    rows, tokens = torch.tensor(before.scored).T
    their_rows = rows if before.written_ids else _places_after(before, after)[rows]
    first, second = (
        run.logits[at].softmax(dim=-1)[torch.arange(len(at)), tokens].tolist()
        for run, at in ((before, rows), (forced, their_rows))
    )
    return {"tokens": before.tokenizer.labels(tokens.tolist()), "before": first, "after": second}


def _as_ledger(chances: Drawing, say: Wording) -> Ledger:
    sides = (("before", "slate"), ("after", "green"))
    columns = [bars(say(f"canvas.{side}"), torch.tensor(chances[side]), colour) for side, colour in sides]
    return Ledger(say("canvas.chances"), [words(say("chart.token"), chances["tokens"]), *columns])


def _teacher_forced(before: Run, after: Run) -> Run | None:
    if after.written_ids == before.written_ids:
        return after
    try:
        return run_together(after.model, [before], (), after.switches)[0]
    except InputError:  # it overflowed on these tokens, though not on its own
        return None


def _findings(before: Run, run: Run, say: Wording, rerun: Rerun) -> list[str]:
    switches, found = run.switches, []
    if "order" in switches.without:
        change = order_sensitivity(run.request, rerun)
        found.append(say("what_if.blind" if change < 1e-3 else "what_if.not_blind", change=change))
    if "look_ahead" in switches.without:
        future = run.attention("decoder").triu(diagonal=1).sum(dim=-1).mean()
        found.append(say("what_if.future", share=float(future)))
    if "padding_mask" in switches.without:
        filler = run.attention("encoder")[:, :, : len(before.source_ids), len(before.source_ids) :]
        found.append(say("what_if.filler", share=float(filler.sum(dim=-1).mean())))
    if "scaling" in switches.without:
        found.append(say("what_if.sharper", before=_top_weight(before), after=_top_weight(run)))
    if switches.window or switches.blocks:
        kind = run.kinds[0]
        mask = run.mask(kind)
        causal = kind == "decoder" and "look_ahead" not in switches.without
        cells = len(mask) * (len(mask) + 1) // 2 if causal else mask.numel()
        found.append(say("what_if.kept", share=int(mask.sum()) / cells, kept=int(mask.sum()), cells=cells))
    return found


def _top_weight(run: Run) -> float:
    return float(run.attention(run.kinds[0]).amax(dim=-1).mean())


def without(request: Request, *parts: str) -> Request:
    return replace(request, switches=replace(request.switches, without=parts))


def order_sensitivity(request: Request, rerun: Rerun) -> float:
    """How far shuffling moves the tokens' final vectors, against their own size."""
    others = [part for part in request.switches.without if part != "order"]
    plain, shuffled = rerun(without(request, *others)), rerun(without(request, *others, "order"))
    places, name = _places_after(plain, shuffled), f"{plain.kinds[0]}.states"
    vectors = plain[name][: len(places)]
    return float((vectors - shuffled[name][places]).norm() / vectors.norm().clamp(min=1e-30))
