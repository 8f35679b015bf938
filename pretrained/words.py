"""Where the words are, in languages with and without spaces."""

import regex

from .text import HAN


def split_words(text: str) -> list[str]:
    """Words and punctuation marks, each with the space before it. Joined, they are the text again."""
    words = []
    for chunk in regex.findall(
        r"\p{Han}+| *(?:[\w--\p{Han}]+(?:['.,]\d+|'\p{LC}+)*|.)", text, regex.V1 | regex.S
    ):
        if HAN.match(chunk):
            import rjieba  # its dictionary takes a moment to load, so English never waits for it

            words += rjieba.cut(chunk, False)
        else:
            words.append(chunk)
    return words
