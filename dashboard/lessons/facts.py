"""The numbers in the tour's texts, measured on the sentence on show."""

from dataclasses import replace
from typing import Any

import torch

from glassformer import Run
from glassformer.core import nearest_tokens
from glassformer.pictures.badges import pronoun_row, sinks_of
from glassformer.pictures.maps import head_maps
from glassformer.pictures.panels import Map
from glassformer.pictures.scenes.inside.arithmetic import chosen_cell
from glassformer.pictures.scenes.masks import in_one_batch, longer_run
from glassformer.pictures.scenes.what_if import intact, order_sensitivity, without
from glassformer.pictures.selection import Selection

from ..state.session import Session
from ..widgets.costs import measured

Facts = dict[str, Any]


def rnn(session: Session, run: Run) -> Facts:
    count = len(run.source_ids)
    return {"tokens": count, "hops": count - 1, "pairs": count * count}


def tokens(session: Session, run: Run) -> Facts:
    table, longest = (
        session.model.network.table.weight,
        max(run.source_ids[:-1], key=lambda token: len(run.tokenizer.spelling(token))),
    )
    _, nearest = nearest_tokens(table, torch.tensor([longest]), 1)
    words = {"token": run.tokenizer.label(longest), "neighbour": run.tokenizer.label(int(nearest))}
    return {"tokens": len(run.source_ids), "vocabulary": len(table), "width": table.size(1), **words}


def positions(session: Session, run: Run) -> Facts:
    usual, blind = (
        order_sensitivity(without(run.request, *parts), session.loaded.run) for parts in ((), ("positions",))
    )
    # With one word there is nothing to shuffle.
    verdict = session.say("tour.shuffled", usual=usual) if usual > 1e-3 else session.say("tour.unshuffled")
    return {"blind": blind, "verdict": Sentence(verdict)}


def self_attention(session: Session, run: Run) -> Facts:
    selection = replace(session.selection, mean=0)
    return _link(_on_show(session, run, selection), *chosen_cell(run, selection))


def _on_show(session: Session, run: Run, selection: Selection) -> Map:
    return head_maps(run, selection, session.say)[0]


def _link(shown: Map, row: int, key: int) -> Facts:
    queries = shown.axes["predicted" if shown.axes["kind"] == "cross" else "queries"]
    return {"query": queries[row], "key": shown.axes["keys"][key], "share": float(shown.values[row, key])}


def asked_row(run: Run) -> int:
    """With no pronoun, the last word."""
    words = (~sinks_of(run, "encoder")).nonzero().flatten().tolist() or [0]
    return pronoun_row(run) or words[-1]


def pronoun(session: Session, run: Run) -> Facts:
    selection, row = replace(session.selection.raw, kind="encoder"), asked_row(run)
    shown, guided = _on_show(session, run, selection), session.model.pronoun_head
    if pronoun_row(run) is None:
        about = "no_pronoun"
    elif (selection.layer, selection.head) == guided and not selection.mean:
        about = "pronoun_head"
    else:
        about = "other_head"
    overall = run.attention("encoder")[:, :, row].mean(dim=(0, 1))
    return _link(shown, row, int(shown.values[row].argmax())) | {
        "overall_key": run.source_tokens[overall.argmax()],
        "overall_share": float(overall.max()),
        "heads": session.model.layers("encoder") * session.model.heads("encoder"),
        "verdict": Sentence(session.say(f"tour.{about}")),
    }


def scaling(session: Session, run: Run) -> Facts:
    before, after = (
        float(_on_show(session, each, session.selection.raw).values.amax(dim=-1).mean())
        for each in (intact(run, session.loaded.run), run)
    )
    return {"size": run["encoder.0.self.values"].size(-1), "before": before, "after": after}


def heads(session: Session, run: Run) -> Facts:
    losses = session.loaded.ranking([run.request]).loss
    return {
        "heads": session.model.heads("encoder"),
        "all": len(losses),
        "most": losses.max(),
        "median": losses.median(),
    }


def residual(session: Session, run: Run) -> Facts:
    def output(part: str) -> str:
        text = session.loaded.run(without(run.request, part)).output
        return text[:12] + "…" * (len(text) > 12) or Sentence(session.say("how.nothing"))

    return {part: output(part) for part in ("residuals", "norm", "feed_forward")}


def masks(session: Session, run: Run) -> Facts:
    kind = session.selection.kind
    longer = longer_run(run, kind, session.loaded.examples, session.loaded.run)
    mask = in_one_batch([run, longer] if longer else [run], session.selection).batch[0].mask(kind)
    return {"hidden": int((~mask).sum()), "cells": mask.numel()}


def cross(session: Session, run: Run) -> Facts:
    """The strongest link between two words."""
    shown = _on_show(session, run, session.selection.raw)
    links = shown.values * ~sinks_of(run, session.selection.kind)
    return _link(shown, *divmod(int(links.argmax()), links.size(1)))


def decoding(session: Session, run: Run) -> Facts:
    first = float(run.logits[0].softmax(dim=-1)[run.written_ids[0]])
    return {"steps": len(run.written_ids), "token": run.predicted_tokens[0], "share": first}


def families(session: Session, run: Run) -> Facts:
    return {}


def cost(session: Session, run: Run) -> Facts:
    by_length = {each.length: each for each in measured()}
    long = by_length[max(by_length)]
    short = by_length[long.length // 2]
    return {
        "short": short.length,
        "long": long.length,
        "time": long.whole.seconds / short.whole.seconds,
        "memory": long.whole.peak_bytes / short.whole.peak_bytes,
        "saving": long.whole.peak_bytes / long.blockwise.peak_bytes,
    }


class Sentence(str):
    """Our own words. Any other text in a fact is the visitor's, and must not be read as Markdown."""
