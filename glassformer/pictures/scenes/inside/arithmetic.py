"""The attention block: one row of one head, from its query to the block's output."""

from dataclasses import replace

import torch

from glassformer.core import Worked, attention_at, attention_name, work_out
from glassformer.running.run import Run

from ...badges import sinks_of
from ...columns import bars, numbers, strips, words, written
from ...maps import axes_of, head_maps
from ...panels import Column, Ledger, Map
from ...scene import Drawing, drawn_map
from ...selection import Selection
from ...wording import Wording

TERMS_WRITTEN = 4
TELLING_WEIGHT = 0.7


def chosen_cell(run: Run, selection: Selection) -> tuple[int, int]:
    """Until one is picked, a link between two words that is strong, yet leaves something to blend."""
    weights = run.layers(selection.kind)[selection.layer][selection.head]
    links = weights * ~sinks_of(run, selection.kind)
    if selection.kind != "cross":
        links = links - links.diag().diag()
    row = (
        min(selection.row, len(weights) - 1)
        if selection.row >= 0
        else int((links.amax(dim=1) - TELLING_WEIGHT).abs().argmin())
    )
    return row, min(selection.key, weights.size(1) - 1) if selection.key >= 0 else int(links[row].argmax())


def worked_out(run: Run, selection: Selection, say: Wording) -> tuple[Map, Drawing, list[Ledger]]:
    """-> the head's map, the controls that pick a cell of it, and the ledgers of that cell's row"""
    name, at = (
        attention_name(selection.kind, selection.layer),
        (selection.kind, selection.layer, selection.head),
    )
    attention = attention_at(run.network, selection.kind, selection.layer)
    row, key = chosen_cell(run, selection)
    worked = work_out(attention, run.recorded, at, row, run.switches)
    axes = axes_of(run, selection.kind, say)
    [picker] = head_maps(run, replace(selection.raw, mean=0), say)
    query = axes["queries"][row]
    error = float((worked.output - run[f"{name}.output"][row]).abs().max())
    joined = [
        strips(
            say(
                "inside.joined_off" if at in run.switches.off else "inside.joined",
                heads=attention.heads.number,
            ),
            worked.joined[None],
            whole=True,
            marked=[selection.head / attention.heads.number, 1 / attention.heads.number],
        ),
        strips(say("inside.projected"), worked.output[None], whole=True),
    ]
    title = (
        say("inside.row_predicts", query=query, next=axes["predicted"][row])
        if axes["predicted"]
        else say("inside.row_title", query=query)
    )
    in_full = _cell(worked, query, axes["keys"][key], key, say)
    queries = strips(say("inside.queries"), run[f"{name}.queries"][selection.head], whole=True)
    ledgers = [
        Ledger(
            title,
            _row(worked, axes["keys"], attention.heads.size, say),
            options={"chosen": key, "sends": "key", "keeps": {"row": row}, "sum": in_full},
        ),
        Ledger(say("inside.join_title"), joined, say("inside.agrees", error=error)),
        Ledger(
            say("inside.queries_title"),
            [words("", axes["queries"]), queries],
            options={"chosen": row, "sends": "row", "keeps": {"key": -1}, "aside": True},
        ),
    ]
    controls = {
        "picker": drawn_map(replace(picker, title=say("inside.pick"))) | {"row": row, "column": key},
        "heads": {"count": attention.heads.number, "chosen": selection.head},
    }
    return picker, controls, ledgers


def _row(worked: Worked, keys: list[str], size: int, say: Wording) -> list[Column]:
    scaling = {0.0: "× 0", 1.0: ""}.get(worked.scale, f"÷ √{size}")
    is_masked = bool(worked.scores.isinf().any())
    unmasked = worked.products * worked.scale + (0 if worked.bias is None else worked.bias)
    query = strips(
        "q", worked.query[None], whole=True
    )  # on a scale of its own: T5's are tiny beside its keys
    return [
        words("", keys, head="q", foot="Σ"),
        strips(say("inside.keys"), worked.keys, whole=True, head=query),
        numbers("q · k", worked.products),
        *([numbers(scaling, unmasked)] if scaling else []),
        *([numbers(say("inside.bias"), unmasked)] if worked.bias is not None else []),
        *([numbers(say("inside.mask"), worked.scores)] if is_masked else []),
        numbers(say("inside.power"), worked.powers, foot=float(worked.powers.sum())),
        bars(say("inside.weight"), worked.weights, "blue", foot=float(worked.weights.sum())),
        strips(say("inside.values"), worked.values, whole=True),
        strips(
            say("inside.weighted"),
            worked.weighted,
            worked.values,
            True,
            foot=strips("Σ", worked.blend[None], worked.values, True),
        ),
    ]


def _cell(worked: Worked, query: str, label: str, key: int, say: Wording) -> list[str]:
    """The chosen cell, written out."""

    def number(value: torch.Tensor) -> str:
        return written(float(value))

    def factor(value: torch.Tensor) -> str:
        return f"({number(value)})" if value < 0 else number(value)

    pairs = list(zip(worked.query, worked.keys[key], strict=True))
    terms = " + ".join(f"{factor(q)} × {factor(k)}" for q, k in pairs[:TERMS_WRITTEN])
    rest = say("inside.more_terms", count=len(pairs) - TERMS_WRITTEN) if len(pairs) > TERMS_WRITTEN else ""
    product = f"q({query}) · k({label}) = {terms}{rest} = {number(worked.products[key])}"
    if worked.scores[key].isinf():
        return [product, say("inside.cell_masked")]
    score = factor(worked.products[key]) + (f" × {worked.scale:.4g}" if worked.scale != 1 else "")
    score += "" if worked.bias is None else f" + {factor(worked.bias[key])}"
    power = f"exp({score} − {factor(worked.scores.max())})"
    return [
        product,
        f"{say('canvas.weight')} = {power} ÷ {number(worked.powers.sum())} = {number(worked.weights[key])}",
    ]
