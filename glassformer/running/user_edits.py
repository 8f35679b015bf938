"""A user's edit changes the tensor that it names and no other, and must hand back one that fits."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import torch
from torch import Tensor

from glassformer.core import Edit
from glassformer.errors import InputError

from .checks import check_type

Edits = tuple[tuple[str, Edit], ...]  # each with its tensor's name


def checked_edits(edits: Mapping[str, Edit] | None) -> Edits:
    check_type("edits", edits, Mapping | None, "a dict from a tensor's name to a function")
    for name, edit in (edits or {}).items():
        check_type("A name in edits", name, str, "a str")
        check_type(f"The edit of {name}", edit, Callable, "a function, such as lambda x: 2 * x")
    return tuple((edits or {}).items())


def guarded(edits: Edits) -> Edits:
    return tuple((name, partial(_apply, name, edit)) for name, edit in edits)


def _apply(name: str, edit: Edit, tensor: Tensor) -> Tensor:
    result = edit(tensor.clone())  # a mask or a residual is shared with other parts of the model
    check_type(f"What the edit of {name} returns", result, Tensor, "a tensor")
    is_mask = tensor.dtype == torch.bool
    if is_mask != (result.dtype == torch.bool):
        raise InputError(
            f"The edit of {name} must return {'booleans' if is_mask else 'numbers'}, as it was given."
        )
    with suppress(RuntimeError):
        # A recorded tensor has no batch axis. A mask with one row for all queries may get one for each.
        fitted = result.expand(
            torch.broadcast_shapes(tensor.shape, result.shape) if is_mask else tensor.shape
        )
        if fitted.ndim == tensor.ndim and (len(fitted), fitted.size(-1)) == (len(tensor), tensor.size(-1)):
            return fitted.to(tensor.dtype)
    hint = " While the model writes, the decoder's tensors grow; target= fixes their size."
    raise InputError(
        f"The edit of {name} returned the shape {list(result.shape)}, for a tensor of {list(tensor.shape)}."
        + hint * (not name.startswith("encoder"))
    )


def refuse_nan(tensor: Tensor) -> Tensor:
    """An edit that changes nothing."""
    if tensor.isnan().any():
        raise InputError(
            "The edits make the model's numbers NaN, as an infinity or a row of -inf scores does."
        )
    return tensor
