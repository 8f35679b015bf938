"""Refuse bad text and options at once, with a message that names the cause."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import regex
from torch import Tensor

from glassformer.core import Sampling
from glassformer.errors import InputError
from glassformer.pretrained import Pretrained

MAX_BEAM = 16
MAX_CHARACTERS = 20_000  # far more than any model's tokens can spell, so such a text is refused unread


def check_type(name: str, value: object, expected: Any, in_words: str) -> None:
    if not isinstance(value, expected):
        raise InputError(f"{name} must be {in_words}, not {type(value).__name__}.")


def listed(name: str, values: Any, of: str) -> list[Any]:
    """From a list, a generator, an array or a Series. A text, a dict or a table would give their parts."""
    is_table = hasattr(values, "columns")
    if isinstance(values, str | bytes | Mapping) or is_table or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of {of}, not {type(values).__name__}.")
    return list(values.tolist() if isinstance(values, Tensor) else values)


def whole_number(name: str, value: Any, least: float, most: float) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def token_ids(name: str, ids: Any, model: Pretrained) -> tuple[int, ...]:
    last = model.network.table.num_embeddings - 1
    return tuple(whole_number(f"A token of {name}", token, 0, last) for token in listed(name, ids, "ids"))


def is_blank(text: object) -> bool:
    return isinstance(text, str) and not regex.search(r"[^\s\p{Cc}\p{Cf}\p{Variation_Selector}▁]", text)


def check_text(text: str, side: str, limit: int) -> None:
    check_type(f"The {side}", text, str, "a str")
    if len(text) > MAX_CHARACTERS:
        message = (
            f"The {side} text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            f"Split it: the model reads {limit} tokens at a time."
        )
        raise InputError(message, "many_characters", count=len(text), most=MAX_CHARACTERS, limit=limit)
    if is_blank(text):
        raise InputError(f"The {side} text is empty. Type a sentence.", f"empty_{side}")
    if regex.search(r"\p{Cs}", text):
        raise InputError(f"The {side} text is not valid Unicode. Check its encoding.", "not_unicode")


def check_length(tokens: int, side: str, limit: int) -> None:
    if tokens > limit:
        message = f"The {side} text is too long: the limit is {limit} tokens. Split it into parts."
        raise InputError(message, f"long_{side}", limit=limit)


def check_decoding(beam: int, sampling: Sampling | None) -> None:
    whole_number("beam", beam, 1, MAX_BEAM)
    if sampling is None:
        return
    check_type("sampling", sampling, Sampling, "a glassformer.Sampling, such as Sampling(temperature=0.7)")
    if beam > 1:
        raise InputError("Choose either beam search or sampling.")
    whole_number("top_k", sampling.top_k, 0, math.inf)
    check_type("seed", sampling.seed, Integral, "a whole number")
    for name in ("temperature", "top_p"):
        check_type(name, getattr(sampling, name), Real, "a number")
    if not (1e-6 <= sampling.temperature <= 1e6 and 0 < sampling.top_p <= 1):
        raise InputError("Sampling needs a temperature from 1e-6 to 1e6, and a top_p above 0 and at most 1.")
