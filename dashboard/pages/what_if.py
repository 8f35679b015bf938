"""Break the model, and see its output, probabilities and attention before and after."""

from dataclasses import replace
from typing import Any

import streamlit as st
import torch

from glassformer import InputError, Run
from glassformer.core import PARTS
from glassformer.pretrained import shuffled_positions

from .. import component, costs, ranking
from ..badges import switch_badges
from ..maps import Map, head_maps
from ..output_line import output_text
from ..scenes import Scene, drawn, head_grid, place_in_grid
from ..session import Session
from ..view import NO_SWITCHES, View


def draw(session: Session, run: Run) -> None:
    controls(session)
    if session.view.lab == "ranking":
        ranking.draw(session, run)
        return
    if session.view.lab == "sparse":
        left, right = st.columns([2, 1], gap="xsmall")
        with left:
            picture(session, run)
        with right:
            costs.draw(session, stacked=True)
    else:
        picture(session, run)


def controls(session: Session) -> None:
    view, say, model = session.view, session.say, session.model
    with st.container(horizontal=True, vertical_alignment="center"):
        session.choose("lab")
        st.markdown(say(f"try.{view.lab}"), width="stretch")
        if view.lab == "heads":
            session.choose("click")
        elif view.lab == "sparse":
            session.number("window", width=170)
            session.number("blocks", width=170)
    if view.lab == "parts":
        st.pills(
            say("without.label"),
            model.removable,
            selection_mode="multi",
            format_func=lambda part: say(f"without.{part}"),
            label_visibility="collapsed",
            **session.bound("without", str.split),
        )
        if lacking := [part for part in PARTS if part not in model.removable]:
            st.caption(" ".join(say(f"lacks.{part}") for part in lacking))


def intact(session: Session, run: Run) -> Run:
    return session.shown(replace(session.view, **NO_SWITCHES)) if run.switches else run


def maps(session: Session, run: Run) -> list[Map]:
    view, say = session.view.raw, session.say
    pair = (("before", intact(session, run)), ("after", run))
    return [
        replace(head_maps(each, view, say)[0], title=say(f"what_if.{name}", output=output_text(each, say)))
        for name, each in pair
    ]


def picture(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    before = intact(session, run)
    scene: Scene = {
        "type": "what_if",
        "maps": list(map(drawn, maps(session, run))),
        "pickers": _pickers(session),
        "kind": view.kind,
        "chances": _chances(session, before, run),
        "findings": [] if view.page == "tour" else _findings(session, before, run),
    }
    if view.lab == "heads":
        scene["grid"] = head_grid(run.layers(view.kind), run.mask(view.kind), shrink=True) | {
            "text": run.text,
            "chosen": place_in_grid(view, session.model.heads(view.kind)),
            "badges": switch_badges(run, view.kind, say),
            "click": view.click,
        }
    component.show(session, scene)


def _pickers(session: Session) -> Scene:
    view, say, model = session.view, session.say, session.model
    options: dict[str, dict[Any, str]] = {
        "kind": {kind: say(f"kind.{kind}") for kind in model.kinds},
        "layer": {layer: say("canvas.layer", layer=layer) for layer in range(model.layers(view.kind))},
        "head": {head: say("canvas.head", head=head) for head in range(model.heads(view.kind))}
        | {"mean": say("canvas.mean")},
    }
    chosen = {"kind": view.kind, "layer": view.layer, "head": "mean" if view.mean else view.head}
    return {
        name: {
            "values": list(labels),
            "labels": list(labels.values()),
            "chosen": list(labels).index(chosen[name]),
        }
        for name, labels in options.items()
    }


def _chances(session: Session, before: Run, after: Run) -> Scene | None:
    """How likely each model finds the intact model's output, when it is made to read that."""
    forced = _teacher_forced(session, before, after)
    if not forced or not before.has_logits or not before.scored:
        return None
    rows, tokens = torch.tensor(before.scored).T
    their_rows = rows
    if "order" in after.switches.without and not before.written_ids:  # the rows moved with their tokens
        their_rows = torch.tensor(
            shuffled_positions(before.source_ids or before.target_ids, before.tokenizer)
        ).argsort()[rows]
    first, second = (
        run.logits[at].softmax(dim=-1)[torch.arange(len(at)), tokens].tolist()
        for run, at in ((before, rows), (forced, their_rows))
    )
    return {"tokens": before.tokenizer.labels(tokens.tolist()), "before": first, "after": second}


def _teacher_forced(session: Session, before: Run, after: Run) -> Run | None:
    if after.written_ids == before.written_ids:
        return after
    reads = (after.target_ids[: after.first_step + 1] + before.written_ids)[: len(before.target_ids)]
    try:
        return session.model.together([replace(after, target_ids=reads)], (), after.switches)[0]
    except InputError:  # it overflowed on these tokens, though not on its own
        return None


def _findings(session: Session, before: Run, run: Run) -> list[str]:
    say, switches, found = session.say, run.switches, []
    if "order" in switches.without:
        change = order_sensitivity(session, session.view)
        found.append(say("what_if.blind" if change < 1e-3 else "what_if.not_blind", change=change))
    if "look_ahead" in switches.without:
        future = run.attention("decoder").triu(diagonal=1).sum(dim=-1).mean()
        found.append(say("what_if.future", share=float(future)))
    if "padding_mask" in switches.without:
        filler = run.attention("encoder")[:, :, : len(before.source_ids), len(before.source_ids) :]
        found.append(say("what_if.filler", share=float(filler.sum(dim=-1).mean())))
    if "scaling" in switches.without:
        found.append(say("what_if.sharper", before=top_weight(before), after=top_weight(run)))
    if switches.window or switches.blocks:
        kind = run.kinds[0]
        mask = run.mask(kind)
        causal = kind == "decoder" and "look_ahead" not in switches.without
        cells = len(mask) * (len(mask) + 1) // 2 if causal else mask.numel()
        found.append(say("what_if.kept", share=int(mask.sum()) / cells, kept=int(mask.sum()), cells=cells))
    return found


def top_weight(run: Run) -> float:
    return float(run.attention(run.kinds[0]).amax(dim=-1).mean())


def order_sensitivity(session: Session, view: View) -> float:
    """How far shuffling moves the tokens' final vectors, against their own size."""
    others = " ".join(part for part in view.without.split() if part != "order")
    plain, shuffled = (
        session.shown(replace(view, without=without)) for without in (others, f"{others} order")
    )
    order = shuffled_positions(plain.source_ids or plain.target_ids[: plain.first_step + 1], plain.tokenizer)
    name = f"{plain.kinds[0]}.states"
    return float(
        (plain[name][order] - shuffled[name][: len(order)]).norm()
        / plain[name][order].norm().clamp(min=1e-30)
    )
