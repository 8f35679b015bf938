"""Sentences that mark an antecedent and its pronoun, for one head to learn (as in Strubell et al. 2018)."""

from collections.abc import Sequence

import regex

from glassformer.errors import InputError
from glassformer.pretrained import clean, with_gaps

ANTECEDENT, PRONOUN = 1, 2
_MARKED = regex.compile(r"([^][]*)\[([^][]+)\]([^][]*)\[([^][]+)\]([^][]*)")


def unmarked(text: str) -> str:
    return str(regex.sub(r"[][]", "", text))


def marks(text: str, languages: Sequence[str]) -> bytes:
    """For each byte of the text as the model reads it: ANTECEDENT, PRONOUN or 0."""
    if not (found := _MARKED.fullmatch(text)):
        raise InputError(f"Expected an [antecedent] and then a [pronoun] in: {text}")
    # Tidying moves spaces and changes widths, but leaves the letters in their order.
    roles = [
        role
        for role, part in zip((0, ANTECEDENT, 0, PRONOUN, 0), found.groups(), strict=True)
        for character in clean(part, languages)
        if character.isalnum()
    ]
    roles.reverse()
    return b"".join(
        bytes([roles.pop() if character.isalnum() and roles else 0]) * len(character.encode())
        for character in with_gaps(clean(unmarked(text), languages))
    )
