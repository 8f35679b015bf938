"""Refuse bad text and options at once, with a message that names the cause."""

import math

import regex

from glassformer.core import Sampling
from glassformer.errors import InputError

MAX_BEAM = 16
MAX_CHARACTERS = 20_000  # far more than any model's tokens can spell, so such a text is refused unread


def check_text(text: str, side: str, limit: int) -> None:
    if not isinstance(text, str):
        raise InputError(f"The {side} must be a str, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        check_length(math.inf, side, limit)
    if not regex.search(r"[^\s\p{Cc}\p{Cf}\p{Variation_Selector}▁]", text):
        raise InputError(f"The {side} text is empty. Type a sentence.", f"empty_{side}")
    if regex.search(r"\p{Cs}", text):
        raise InputError(f"The {side} text is not valid Unicode. Check its encoding.", "not_unicode")


def check_length(tokens: float, side: str, limit: int) -> None:
    if tokens > limit:
        message = f"The {side} text is too long: the limit is {limit} tokens. Split it into parts."
        raise InputError(message, f"long_{side}", limit=limit)


def check_decoding(beam: int, sampling: Sampling | None) -> None:
    check_range("beam", beam, 1, MAX_BEAM)
    if sampling is None:
        return
    if beam > 1:
        raise InputError("Choose either beam search or sampling.")
    check_range("top_k", sampling.top_k, 0, math.inf)
    if not (1e-6 <= sampling.temperature <= 1e6 and 0 < sampling.top_p <= 1):
        raise InputError("Sampling needs a temperature above 0, and a top_p above 0 and at most 1.")


def check_range(name: str, value: int, least: int, most: float) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
