"""What every tokenizer offers: text to ids, and ids to labels and words that people can read."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import torch

from .words import split_words

_VISIBLE = str.maketrans(" \n\r\t", "␣↵↵⇥")


def padded(rows: Sequence[Sequence[int]], pad: int, length: int = 0) -> torch.Tensor:
    length = length or max(map(len, rows))
    return torch.tensor([[*row, *[pad] * (length - len(row))] for row in rows], dtype=torch.long)


class Prompt(NamedTuple):
    source: list[int]  # for the encoder
    start: list[int]  # what the decoder has read when it begins to write
    source_language: str | None = None
    target_language: str | None = None


class Tokenizer(ABC):
    pad = -1
    ends: frozenset[int] = frozenset()  # any of these ends the output
    banned: tuple[int, ...] = ()  # never written
    unknown: int | None = None
    blank: int | None = None  # BERT's [MASK]
    options: frozenset[str] = frozenset()  # those of "to", "pair" and "chat" that `read` takes
    languages: tuple[str, ...] = ()

    @abstractmethod
    def read(self, text: str, to: str | None = None, pair: str | None = None, chat: bool = False) -> Prompt:
        """Text is only ever text: a typed </s> is not the end token."""

    @abstractmethod
    def target(self, text: str) -> list[int]:
        """The tokens that the decoder would have to write."""

    @abstractmethod
    def piece(self, token: int) -> str:
        """Its name in the vocabulary."""

    @abstractmethod
    def token(self, piece: str) -> int | None: ...

    @abstractmethod
    def spelling(self, token: int) -> bytes:
        """Its part of the text, in UTF-8. A control token has none."""

    def parts(self, text: str) -> list[str]:
        """The passages that are best translated one at a time."""
        return [text]

    def is_wholly_in(self, text: str, language: str) -> bool:
        """Only our own translators can tell."""
        return False

    def is_foreign(self, tokens: Sequence[int]) -> bool:
        """Whether they stand for something that the model never learnt."""
        return self.unknown in tokens

    def spell(self, tokens: Sequence[int]) -> bytes:
        return b"".join(map(self.spelling, tokens))

    def decode(self, tokens: Sequence[int]) -> str:
        """Bytes that make no whole character are left to the labels."""
        return self.spell(tokens).decode(errors="ignore")

    def label(self, token: int) -> str:
        return self.labels([token])[0]

    def labels(self, tokens: Sequence[int]) -> list[str]:
        """A token that has only a part of a character names that character: 🐱 2/4."""
        spellings = list(map(self.spelling, tokens))
        characters = b"".join(spellings).decode(errors="surrogateescape")
        starts = list(accumulate(map(_size, characters), initial=0))
        cuts = list(accumulate(map(len, spellings), initial=0))
        distinct_cuts = sorted(set(cuts))

        def shown(index: int, start: int) -> str:
            if "\udc80" <= characters[index] <= "\udcff":
                return f"<0x{ord(characters[index]) - 0xDC00:02X}>"
            first, last = (
                bisect_right(distinct_cuts, starts[index]),
                bisect_left(distinct_cuts, starts[index + 1]),
            )
            part = bisect_right(distinct_cuts, start, first, last) - first + 1
            return characters[index] if first == last else f"{characters[index]} {part}/{last - first + 1} "

        labels = []
        for token, (start, end) in zip(tokens, pairwise(cuts), strict=True):
            covered = range(bisect_right(starts, start) - 1, bisect_left(starts, end))
            text = "".join(shown(index, start) for index in covered) if end > start else self.piece(token)
            labels.append(text.strip(" ") if text.strip() else text.translate(_VISIBLE))
        return [label.replace("\n", "↵") for label in labels]

    def words(self, tokens: Sequence[int]) -> list[tuple[str, list[int]]]:
        """Each word, and the positions of its tokens. A control token is a word of its own."""
        text = self.spell(tokens).decode(errors="surrogateescape")
        starts = set(accumulate(map(_size, split_words(text)), initial=0))
        groups: list[list[int]] = []
        offset = 0
        for index, token in enumerate(tokens):
            if offset in starts or not self.spelling(token) or not self.spelling(tokens[index - 1]):
                groups.append([])
            groups[-1].append(index)
            offset += len(self.spelling(token))
        labels = self.labels(tokens)
        return [
            ((len(group) > 1 and self.decode([tokens[i] for i in group]).strip()) or labels[group[0]], group)
            for group in groups
        ]


def _size(text: str) -> int:
    return len(text.encode(errors="surrogateescape"))
