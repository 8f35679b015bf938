"""The output being written, one step at a time; or, with no decoder, blanks being filled in."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import torch
from torch import Tensor

from glassformer.core import Sampling
from glassformer.running.run import Run

from ..columns import bars, words
from ..maps import axes_of, head_maps
from ..panels import Ledger, Map, Node, Panel, Tree
from ..scene import Drawing, Scene, packed
from ..selection import Selection
from ..wording import Wording

CANDIDATES = 8


def is_given(run: Run) -> bool:
    """Whether the decoder read a whole output, so that no step of it can be chosen anew."""
    return run.request.target is not None or "look_ahead" in run.switches.without


def decoding_scene(run: Run, selection: Selection, say: Wording) -> Scene:
    [looks] = head_maps(run, selection := replace(selection.raw, kind=run.kinds[-1]), say)
    sampling, tree = None if is_given(run) else run.request.sampling, _tree(run, say)
    steps = [
        _candidates(run, run.logits[row], token, run.target_ids[: row + 1], sampling)
        for row, token in enumerate(run.written_ids, start=run.first_step)
    ]
    step = min(selection.step, len(steps) - 1)
    drawing = {
        "type": "decoding",
        "cross": looks.axes | {"kind": "cross"},
        "self": axes_of(run, "decoder", say),
        "first": run.first_step,
        "reads_itself": not run.source_ids,
        "looks": packed(looks.values),
        "head_name": looks.title,
        "mask": packed(run.mask("decoder")),
        "pieces": list(map(run.tokenizer.piece, run.written_ids)),
        "steps": steps,
        "tree": tree and [list(map(asdict, column)) for column in tree.columns],
        "typed": is_given(run),
        "forced": len(steps) if is_given(run) else run.forced,
        "selection": {"step": step},
    }
    title = f"{say('canvas.step_of', step=step + 1, steps=len(steps))}: {say('canvas.candidates')}"
    looks = replace(looks, title=say("canvas.looks" if run.source_ids else "canvas.looks_back"))
    mask = run.mask("decoder")
    growing = Map(say("canvas.growing_mask"), mask, axes_of(run, "decoder", say), say("canvas.open"), mask)
    so_far = [_first_rows(each, run.first_step + step + 1) for each in (looks, growing)]
    panels: list[Panel] = [*filter(None, [tree]), _as_ledger(title, steps[step], say), *so_far]
    return Scene(drawing, panels, run, selection, name="decoding")


def fill_in_scene(run: Run, selection: Selection, say: Wording) -> Scene:
    [looks] = head_maps(run, selection := replace(selection.raw, kind="encoder"), say)
    blanks = []
    for row in run.blanks:
        blank = _candidates(run, run.logits[row], int(run.logits[row].argmax()), [], None)
        for candidate in blank["candidates"]:
            candidate["text"], candidate["pair"] = run.filled({row: candidate["token"]})
        blanks.append(blank | {"row": row})
    drawing = {"type": "fill_in", "axes": looks.axes, "looks": packed(looks.values), "head_name": looks.title}
    guesses = [
        _as_ledger(say("canvas.blank", number=n), blank, say) for n, blank in enumerate(blanks, start=1)
    ]
    looks = replace(looks, title=say("canvas.looks_around"))
    return Scene(drawing | {"blanks": blanks}, [*guesses, looks], run, selection, name="fill_in")


def _candidates(
    run: Run, logits: Tensor, chosen: int, before: Sequence[int], sampling: Sampling | None
) -> Drawing:
    """The likeliest tokens at one row, and the one that was taken, however unlikely."""
    tokenizer, probabilities = run.tokenizer, logits.softmax(dim=-1)
    top = probabilities.topk(min(CANDIDATES, len(logits))).indices.tolist()
    tokens = top if chosen in top else [*top[:-1], chosen]
    chances = sampling.probabilities(logits)[tokens].tolist() if sampling else [None] * len(tokens)
    labels = [tokenizer.labels([*before[-3:], token])[-1] for token in tokens]
    candidates = [
        {
            # "cat" that starts a word and "cat" that goes on with one are two tokens.
            "label": f"␣{label}"
            if labels.count(label) > 1 and tokenizer.spelling(token)[:1] == b" "
            else label,
            "token": token,
            "piece": tokenizer.piece(token),
            "probability": float(probabilities[token]),
            "chance": chance,
            "chosen": token == chosen,
        }
        for token, label, chance in zip(tokens, labels, chances, strict=True)
    ]
    return {"candidates": candidates, "rest": max(0.0, 1 - float(probabilities[tokens].sum()))}


def _as_ledger(title: str, step: Drawing, say: Wording) -> Ledger:
    candidates = step["candidates"]
    columns = [words(say("chart.token"), [each["label"] for each in candidates], foot=say("export.others"))]
    for name in ("probability", "chance"):
        if candidates[0][name] is not None:
            values = torch.tensor([each[name] for each in candidates])
            rest = step["rest"] if name == "probability" else ""
            columns.append(bars(say(f"chart.{name}"), values, "green", foot=rest))
    return Ledger(title, columns, options={"chosen": [each["chosen"] for each in candidates].index(True)})


def _first_rows(looks: Map, count: int) -> Map:
    """With only the keys that they have reached."""
    assert looks.mask is not None
    keys = count if not looks.mask[:count, count:].any() and looks.axes["kind"] == "decoder" else None
    axes = {name: looks.axes[name][:count] for name in ("queries", "predicted")}
    axes = looks.axes | axes | {"keys": looks.axes["keys"][:keys]}
    return replace(looks, values=looks.values[:count, :keys], axes=axes, mask=looks.mask[:count, :keys])


def _tree(run: Run, say: Wording) -> Tree | None:
    """A forced start is a trunk with no branches."""
    if run.search is None or not run.search.steps:
        return None
    best, tokenizer = run.search.best.tokens, run.tokenizer
    columns = [[Node(run.target_tokens[run.first_step], "", None, 0.0, 0.0, best=True)]]
    before: list[tuple[int, ...]] = [()]
    for step in run.search.steps:
        columns.append(
            [
                Node(
                    label=tokenizer.labels(each.tokens[-4:])[-1],
                    text=tokenizer.decode(each.tokens),
                    parent=before.index(each.tokens[:-1]),
                    total=each.log_probability,
                    score=each.score,
                    best=each.tokens == best[: len(each.tokens)],
                )
                for each in step
            ]
        )
        before = [each.tokens for each in step]
    return Tree(say("canvas.tree"), columns)
