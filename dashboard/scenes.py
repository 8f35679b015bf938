"""What the canvas draws, as plain data. Each scene is a pure function of a run."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import torch
from torch import Tensor

from glassformer import Run, Sampling
from glassformer.core import attention_name

from .wording import Wording

CANDIDATES = 8

Scene = dict[str, Any]


def packed(tensor: Tensor) -> dict[str, Any]:
    """As raw float32: exact, small, and able to hold the -inf that JSON cannot."""
    return {"shape": list(tensor.shape), "bytes": b64encode(tensor.float().numpy().tobytes()).decode()}


def _axes(run: Run, kind: str, say: Wording, words: bool = False) -> dict[str, Any]:
    names = {"rows": say(f"rows.{kind}"), "columns": say(f"columns.{kind}")}
    return {"kind": kind, **names, **asdict(run.axes(kind, words))}


def attention_scene(run: Run, kind: str, words: bool, badges: list[list[Any]], say: Wording) -> Scene:
    attention = run.attention(kind, words)
    return {
        "type": "attention",
        "text": run.text,
        "axes": _axes(run, kind, say, words),
        # The mean over a layer's heads is drawn as one more head.
        "weights": packed(torch.cat([attention, attention.mean(dim=1, keepdim=True)], dim=1)),
        "mask": packed(run.mask(kind, words)),
        "strongest": packed(attention.flatten(0, 1).max(dim=0).indices),
        "badges": badges,
    }


def masks_scene(batch: Sequence[Run], shown: Run, kind: str, layer: int, head: int, say: Wording) -> Scene:
    name = attention_name(kind, layer)
    scores = shown[f"{name}.scores"][head]
    return {
        "type": "masks",
        "batch": [
            {
                "tokens": run.axes(kind).keys,
                "real": run[f"{'decoder' if kind == 'decoder' else 'encoder'}.padding_mask"]
                .flatten()
                .tolist(),
                "shown": run is shown,
            }
            for run in batch
        ],
        "axes": _axes(shown, kind, say),
        "scores": packed(scores),
        "limit": float(scores.abs().max()),
        "mask": packed(shown.mask(kind)),
        "masked_scores": packed(shown[f"{name}.masked_scores"][head]),
        "weights": packed(shown[f"{name}.weights"][head]),
    }


def decoding_scene(
    run: Run, looks: Tensor, head_name: str, sampling: Sampling | None, forced: int, typed: bool, say: Wording
) -> Scene:
    """`looks` is one cross-attention map. The first `forced` tokens were not the model's choice."""
    tokenizer = run.tokenizer
    probabilities = run.probabilities
    chances = sampling.probabilities(run.logits) if sampling else None
    top = probabilities.topk(CANDIDATES).indices.tolist()
    steps = []
    for step, chosen in enumerate(run.predicted_ids):
        tokens = top[step] if chosen in top[step] else [*top[step][:-1], chosen]
        candidates = [
            {
                "label": run.predicted_tokens[step] if token == chosen else tokenizer.label(token),
                "piece": tokenizer.pieces.id_to_piece(token),
                "probability": probability,
                "chance": None if chances is None else float(chances[step, token]),
                "chosen": token == chosen,
            }
            for token, probability in zip(tokens, probabilities[step, tokens].tolist(), strict=True)
        ]
        steps.append(
            {"candidates": candidates, "rest": max(0.0, 1 - float(probabilities[step, tokens].sum()))}
        )
    return {
        "type": "decoding",
        "cross": _axes(run, "cross", say),
        "self": _axes(run, "decoder", say),
        "looks": packed(looks),
        "head_name": head_name,
        "mask": packed(run.mask("decoder")),
        "pieces": tokenizer.pieces.id_to_piece(run.predicted_ids),
        "steps": steps,
        "forced": forced,
        "typed": typed,
        "tree": _tree(run),
    }


def _tree(run: Run) -> list[list[dict[str, Any]]] | None:
    """The beam search, column by column. A forced start is a trunk with no branches."""
    if run.search is None or not run.search.steps:
        return None
    trunk = run.search.steps[0][0].tokens[:-1]
    columns = [{trunk[:length]: 0.0} for length in range(len(trunk) + 1)]
    columns += [{node.tokens: node.log_probability for node in step} for step in run.search.steps]
    scores = {node.tokens: node.score for step in run.search.steps for node in step}
    return [
        [
            {
                "label": run.tokenizer.label(tokens[-1]) if tokens else run.target_tokens[0],
                "text": run.tokenizer.decode(tokens),
                "parent": list(columns[depth - 1]).index(tokens[:-1]) if tokens else None,
                "total": total,
                "score": scores.get(tokens, 0.0),
                "best": tokens == run.search.best.tokens[:depth],
            }
            for tokens, total in column.items()
        ]
        for depth, column in enumerate(columns)
    ]
