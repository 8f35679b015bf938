"""Where the words are, in languages with and without spaces."""

import regex

CHUNK = regex.compile(r"( *)(?:(\p{Han}+)|[\w--\p{Han}]+(?:['.,]\d+|'\p{LC}+)*|.)", regex.V1 | regex.S)


def split_words(text: str) -> list[str]:
    """Words and punctuation marks, each with the space before it. Joined, they are the text again."""
    words = []
    for chunk in CHUNK.finditer(text):
        if chunk[2]:
            import rjieba  # its dictionary takes a moment to load, so English never waits for it

            first, *rest = rjieba.cut(chunk[2], False)
            words += [chunk[1] + first, *rest]
        else:
            words.append(chunk[0])
    return words
