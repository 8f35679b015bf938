"""Raw weights for NumPy, whatever the view. Nothing in the file needs pickle."""

import io
import json
from typing import Any

import numpy as np

from glassformer.running.run import Run

from ..notebook import Picture
from .provenance import provenance
from .shown import Shown


def arrays(shown: Shown) -> bytes:
    """The names of a comparison's second side end in 2."""
    named = {"about": np.array(json.dumps(provenance(shown), ensure_ascii=False))}
    for ending, run in zip(("", "2"), shown.runs, strict=False):
        named |= {name + ending: array for name, array in _of_run(run).items()}
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **named | (_of_picture(shown.picture) if shown.picture else {}))
    return file.getvalue()


def _of_run(run: Run) -> dict[str, Any]:
    named: dict[str, Any] = {
        "source_tokens": np.array(run.source_tokens, dtype=str),
        "target_tokens": np.array(run.target_tokens, dtype=str),
        "predicted_tokens": np.array(run.predicted_tokens, dtype=str),
        "source_ids": np.array(run.source_ids, dtype=int),
        "target_ids": np.array(run.target_ids, dtype=int),
    }
    for kind in run.kinds:
        named |= {kind: run.attention(kind).numpy(), f"{kind}_mask": run.mask(kind).numpy()}
    return named


def _of_picture(picture: Picture) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for name, weights in picture.attention.items():
        like = picture.grids[name].like
        named |= {name: weights.numpy(), f"{name}_mask": np.asarray(like.mask)}
        named |= {f"{name}_{side}": np.array(like.axes[side], dtype=str) for side in ("queries", "keys")}
    return named
