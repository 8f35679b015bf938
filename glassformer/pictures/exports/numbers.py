"""A run's numbers, for a spreadsheet or for NumPy."""

import io
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import regex
import torch

from glassformer.errors import InputError
from glassformer.running.run import Run

from ..maps import Layers, read_attention
from ..selection import Selection
from ..wording import Wording

EXCEL_ROWS = 1_048_575
FORMULA = regex.compile(r"[\s']*[=+\-@＝＋－＠]")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    return "'" * bool(FORMULA.match(cell)) + cell


def check_rows(run: Run, every: Layers) -> None:
    rows = sum(run.layers(kind)[0].numel() * len(layers) for kind, layers in every.items())
    if rows > EXCEL_ROWS:
        message = f"All heads make {rows:,} rows, and Excel opens {EXCEL_ROWS:,}. Choose a head, or use .npz."
        raise InputError(message, "many_rows", rows=rows, most=EXCEL_ROWS)


def table(run: Run, selection: Selection, every: Layers, about: dict[str, Any]) -> bytes:
    """One row for each weight. Where it came from stands once, in the last columns of the first row."""
    check_rows(run, every)
    whole = pd.concat(
        _rows(run, replace(selection, kind=kind), every.get(kind, ())) for kind in every or [selection.kind]
    )
    cells = {
        name: [as_text(json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value))]
        for name, value in about.items()
    }
    whole = whole.reset_index(drop=True).join(pd.DataFrame(cells))
    return str(whole.to_csv(index=False, lineterminator="\r\n")).encode("utf-8-sig")  # Excel needs the mark


def _rows(run: Run, selection: Selection, layers: Sequence[int]) -> pd.DataFrame:
    reading = read_attention(run, selection, Wording("en"))
    axes = reading.axes
    weights = torch.stack([reading.layers[layer] for layer in layers] or [reading.shown(selection)[None]])
    layer, head, query, key = np.indices(weights.shape).reshape(4, -1)

    def labels(name: str, positions: np.ndarray) -> Any:
        return np.array(list(map(as_text, axes[name])), dtype=object)[positions] if axes[name] else ""

    return pd.DataFrame(
        {
            "kind": selection.kind,
            "layer": np.array(layers)[layer] if layers else selection.layer,
            "head": head if layers else "mean" if selection.mean else selection.head,
            "query_position": query,
            "query": labels("queries", query),
            "predicts": labels("predicted", query),
            "key_position": key,
            "key": labels("keys", key),
            "weight"
            if selection.measure == "weights" and not selection.sinks
            else "share": weights.flatten().numpy(),
        }
    )


def arrays(run: Run, about: dict[str, Any]) -> bytes:
    """Raw weights, whatever the view. Nothing in it needs pickle."""
    named: dict[str, Any] = {
        "about": np.array(json.dumps(about, ensure_ascii=False)),
        "source_tokens": np.array(run.source_tokens, dtype=str),
        "target_tokens": np.array(run.target_tokens, dtype=str),
        "predicted_tokens": np.array(run.predicted_tokens, dtype=str),
        "source_ids": np.array(run.source_ids, dtype=int),
        "target_ids": np.array(run.target_ids, dtype=int),
    }
    for kind in run.kinds:
        named |= {kind: run.attention(kind).numpy(), f"{kind}_mask": run.mask(kind).numpy()}
    file = io.BytesIO()
    np.savez(file, **named)
    return file.getvalue()
