"""What the canvas draws, as plain data. Each scene is a pure function of a run."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from glassformer import Run, Sampling

from .maps import Map, axes_of, hidden_share, read_attention
from .view import View
from .wording import Wording

CANDIDATES = 8
MOST_CELLS = 2_600_000  # BERT-base at 128 tokens. With more, only the chosen head goes in full
THUMBNAIL = 48

Scene = dict[str, Any]


def packed(tensor: Tensor) -> dict[str, Any]:
    """As raw bytes, which are small, and can hold the -inf that JSON cannot."""

    def text(values: Tensor) -> str:
        return b64encode(values.numpy().tobytes()).decode()

    more = {}
    if not tensor.is_floating_point():
        tensor = tensor.to(torch.uint8 if tensor.dtype == torch.bool else torch.int16)
    elif tensor.min() >= 0 and tensor.max() <= 1.0001:
        # Weights are shown in thousandths. Nearly all fit one byte; 255 says "take the next large one".
        thousandths = (tensor * 1000).round_().to(torch.int16)
        tensor, more = thousandths.clamp(max=255).byte(), {"large": text(thousandths[thousandths >= 255])}
    return {"shape": list(tensor.shape), "type": str(tensor.dtype), "bytes": text(tensor), **more}


def drawn(chart: Map) -> Scene:
    mask = None if chart.mask is None or chart.mask.all() else packed(chart.mask)
    return vars(chart) | {
        "values": packed(chart.values),
        "mask": mask,
        "masked": bool(mask),
        "limit": chart.limit,
    }


def head_grid(layers: Sequence[Tensor], mask: Tensor, shrink: bool, means: Sequence[Tensor] = ()) -> Scene:
    """Every head of every layer, and the layer's mean as one more head."""
    means = means or [layer.mean(dim=0) for layer in layers]
    window = [-(-size // THUMBNAIL) for size in mask.shape]

    def small(maps: Tensor) -> Tensor:
        # A thumbnail keeps each block's largest weight, or a sharp diagonal would fade away.
        return F.max_pool2d(maps, window, ceil_mode=True) if shrink else maps

    rows = [torch.cat([small(layer), small(mean[None])]) for layer, mean in zip(layers, means, strict=True)]
    return {"weights": packed(torch.stack(rows)), "grid_mask": packed(small(mask[None].float())[0] > 0)}


def place_in_grid(view: View, heads: int) -> int:
    return view.layer * (heads + 1) + (heads if view.mean else view.head)


def grid_scene(
    layers: Sequence[Tensor],
    mask: Tensor,
    axes: dict[str, Any],
    shrink: bool = False,
    means: Sequence[Tensor] = (),
) -> Scene:
    """Each of `layers` is [heads, queries, keys]."""
    best, strongest = torch.full(mask.shape, -torch.inf), torch.zeros(mask.shape, dtype=torch.long)
    for index, layer in enumerate(layers):
        values, heads = layer.max(dim=0)
        strongest = torch.where(values > best, index * len(layer) + heads, strongest)
        best = torch.maximum(best, values)
    return head_grid(layers, mask, shrink, means) | {
        "type": "attention",
        "axes": axes,
        "mask": packed(mask),
        "masked": not mask.all(),
        "strongest": packed(strongest),
    }


def attention_scene(run: Run, view: View, say: Wording, most_cells: float = MOST_CELLS) -> Scene:
    layers, means, mask, axes, quantity, hidden = reading = read_attention(run, view, say)
    shrink = len(layers) * (len(layers[0]) + 1) * mask.numel() > most_cells
    scene = grid_scene(layers, mask, axes, shrink, means)
    if shrink:
        scene["in_full"] = {"index": place_in_grid(view, len(layers[0])), "map": packed(reading.shown(view))}
    if hidden is not None:
        scene["hidden"] = [hidden_share(shares, say) for shares in hidden.flatten()]
    if view.measure == "norms":
        words = say.section("canvas")
        scene["mean_is"] = {f"mean{part}": words[f"sum{part}"] for part in ("", "_name", "_detail")}
    return scene | {"text": run.text, "quantity": quantity}


def masks_scene(batch: Sequence[Run], shown: Run, kind: str, stages: Sequence[Map]) -> Scene:
    scores, masked, weights = stages
    stack = "decoder" if kind == "decoder" else "encoder"
    return {
        "type": "masks",
        "batch": [
            {
                "tokens": run.axes(kind).keys,
                "real": run[f"{stack}.padding_mask"].flatten().tolist(),
                "shown": run is shown,
            }
            for run in batch
        ],
        "axes": scores.axes,
        "formula": scores.title,
        "scores": packed(scores.values),
        "limit": scores.limit,
        "mask": packed(shown.mask(kind)),
        "masked_scores": packed(masked.values),
        "weights": packed(weights.values),
    }


def _candidates(
    run: Run, logits: Tensor, chosen: int, before: Sequence[int], sampling: Sampling | None
) -> Scene:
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


def decoding_scene(run: Run, looks: Tensor, sampling: Sampling | None, say: Wording) -> Scene:
    """`looks` is one map of the cross-attention or, in a lone decoder, of its own."""
    rows = enumerate(run.written_ids, start=run.first_step)
    return {
        "type": "decoding",
        "cross": axes_of(run, run.kinds[-1], say) | {"kind": "cross"},
        "self": axes_of(run, "decoder", say),
        "first": run.first_step,
        "reads_itself": not run.source_ids,
        "looks": packed(looks),
        "mask": packed(run.mask("decoder")),
        "pieces": list(map(run.tokenizer.piece, run.written_ids)),
        "steps": [
            _candidates(run, run.logits[row], token, run.target_ids[: row + 1], sampling)
            for row, token in rows
        ],
        "tree": _tree(run),
    }


def fill_in_scene(run: Run, looks: Tensor, say: Wording) -> Scene:
    blanks = []
    for row in run.blanks:
        blank = _candidates(run, run.logits[row], int(run.logits[row].argmax()), [], None)
        for candidate in blank["candidates"]:
            candidate["text"], candidate["pair"] = run.filled({row: candidate["token"]})
        blanks.append(blank | {"row": row})
    return {"type": "fill_in", "axes": axes_of(run, "encoder", say), "looks": packed(looks), "blanks": blanks}


def _tree(run: Run) -> list[list[dict[str, Any]]] | None:
    """The beam search, column by column. A forced start is a trunk with no branches."""
    if run.search is None or not run.search.steps:
        return None
    columns: list[dict[tuple[int, ...], float]] = [{(): 0.0}]
    columns += [{node.tokens: node.log_probability for node in step} for step in run.search.steps]
    scores = {node.tokens: node.score for step in run.search.steps for node in step}
    return [
        [
            {
                "label": run.tokenizer.labels(tokens[-4:])[-1]
                if tokens
                else run.target_tokens[run.first_step],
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
