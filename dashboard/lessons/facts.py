"""The numbers in the tour's texts, measured on the sentence on show."""

from typing import Any

import torch

from glassformer import Run
from glassformer.core import nearest_tokens
from glassformer.pictures.badges import pronoun_row, sinks_of
from glassformer.pictures.scenes.inside.arithmetic import chosen_cell
from glassformer.pictures.scenes.what_if import intact, order_sensitivity, top_weight, without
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
    return {"usual": usual, "blind": blind}


def self_attention(session: Session, run: Run) -> Facts:
    return _link(run, session.selection, *chosen_cell(run, session.selection))


def _link(run: Run, selection: Selection, row: int, key: int) -> Facts:
    axes = run.axes(selection.kind)
    queries = run.predicted_tokens if selection.kind == "cross" else axes.queries
    share = float(run.layers(selection.kind)[selection.layer][selection.head, row, key])
    return {"query": queries[row], "key": axes.keys[key], "share": share}


def asked_row(run: Run) -> int:
    """With no pronoun, the last word."""
    words = (~sinks_of(run, "encoder")).nonzero().flatten().tolist() or [0]
    return pronoun_row(run) or words[-1]


def pronoun(session: Session, run: Run) -> Facts:
    selection, row, labels = session.selection, asked_row(run), run.source_tokens
    rows = run.attention("encoder")[:, :, row]
    shown, overall = (
        rows[selection.layer].mean(dim=0) if selection.mean else rows[selection.layer, selection.head],
        rows.mean(dim=(0, 1)),
    )
    proven = any(each.role == "pronoun" and each.beats_baseline for each in session.model.findings)
    return {
        "query": labels[row],
        "key": labels[shown.argmax()],
        "share": float(shown.max()),
        "overall_key": labels[overall.argmax()],
        "overall_share": float(overall.max()),
        "heads": rows[..., 0].numel(),
        "verdict": Sentence(session.say("tour.pronoun_proven" if proven else "tour.pronoun_unproven")),
    }


def scaling(session: Session, run: Run) -> Facts:
    size = run["encoder.0.self.values"].size(-1)
    return {"size": size, "before": top_weight(intact(run, session.loaded.run)), "after": top_weight(run)}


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
    mask = run.mask("decoder")
    return {"hidden": int((~mask).sum()), "cells": mask.numel()}


def cross(session: Session, run: Run) -> Facts:
    return _link(run, session.selection, *chosen_cell(run, session.selection, ideal=1))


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
