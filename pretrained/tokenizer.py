"""One SentencePiece vocabulary, shared by a translator's two languages."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

import regex
import torch
from sentencepiece import SentencePieceProcessor

from .text import HAN, Casing, simplified, tidy, with_gaps, without_gaps
from .words import split_words

PAD, UNKNOWN, END = 0, 1, 2
MAX_TOKENS = 256  # a side, in training and in use


def padded(rows: Sequence[Sequence[int]], length: int = 0) -> torch.Tensor:
    length = length or max(map(len, rows))
    return torch.tensor([[*row, *[PAD] * (length - len(row))] for row in rows])


def clean(text: str, languages: Sequence[str]) -> str:
    """The form in which a model of these languages writes."""
    # Japanese shares its characters with Traditional Chinese, and must keep them.
    return simplified(tidy(text)) if "zh" in languages and "ja" not in languages else tidy(text)


class Tokenizer:
    def __init__(self, proto: bytes, casing: Casing, counts: Mapping[str, Sequence[int]]) -> None:
        """`counts` says, for each language, how often each piece stood in the training text."""
        self.proto = proto
        self.pieces = SentencePieceProcessor(model_proto=proto)
        self.casing = casing
        self.counts = counts
        self.languages = tuple(counts)
        self._totals = {language: sum(row) for language, row in counts.items()}
        self.spellings = [self._spelling(token) for token in range(len(self.pieces))]

    def __len__(self) -> int:
        return len(self.spellings)

    def _spelling(self, token: int) -> bytes:
        piece: str = self.pieces.id_to_piece(token)
        if self.pieces.is_byte(token):  # such as <0xF0>: a part of a character that has no piece
            return bytes.fromhex(piece[3:5])
        if self.pieces.is_control(token) or token == UNKNOWN:
            return b""
        return piece.replace("▁", " ").encode()

    def start(self, language: str) -> int:
        """The decoder's first token, which tells it what language to write."""
        return int(self.pieces.piece_to_id(f"<{language}>"))

    def as_target(self, text: str) -> str:
        return clean(text, self.languages)

    def as_source(self, text: str) -> str:
        """The form in which the model reads: tidy, and with each word in its usual case."""
        return self.casing(self.as_target(text))

    def encode(self, text: str) -> list[int]:
        """Text is only ever text: a typed </s> is not the end token."""
        return list(self.pieces.encode(with_gaps(text)))

    def spell(self, tokens: Sequence[int]) -> bytes:
        return b"".join(self.spellings[token] for token in tokens)

    def decode(self, tokens: Sequence[int]) -> str:
        return without_gaps(" ".join(self.spell(tokens).decode(errors="replace").split()))

    def language_of(self, tokens: Sequence[int]) -> str:
        """The language in which these pieces are likelier (naive Bayes)."""

        def log_likelihood(language: str) -> float:
            counts, total = self.counts[language], self._totals[language]
            return sum(math.log(counts[token] / total + 1e-9) for token in tokens)

        return max(self.languages, key=log_likelihood)

    def is_foreign(self, tokens: Sequence[int]) -> bool:
        """Whether they spell letters or emoji of a kind that the model never learnt."""
        unknown = self.decode([token for token in tokens if self.pieces.is_byte(token)])
        if "zh" in self.languages:  # a rare Chinese character is still Chinese
            unknown = HAN.sub("", unknown)
        return bool(
            regex.search(r"[\p{L}\p{Extended_Pictographic}\p{Regional_Indicator}](?<!\p{Latin})", unknown)
        )

    def label(self, token: int) -> str:
        """A token on its own, as shown to a reader."""
        if self.pieces.is_byte(token) or not self.spellings[token]:
            return str(self.pieces.id_to_piece(token))
        return self.spellings[token].decode().strip() or "␣"

    def labels(self, tokens: Sequence[int]) -> list[str]:
        """As `label`, but a byte names the character that it is part of: 🐱 2/4."""
        labels = [self.label(token) for token in tokens]
        for index, token in enumerate(tokens):
            if self.pieces.is_byte(token):
                character = self.spell(tokens[index : index + 4]).decode(errors="surrogateescape")[0]
                parts = character.encode(errors="surrogateescape")
                if character.isprintable() and self.spell(tokens[index : index + len(parts)]) == parts:
                    names = [f"{character} {part + 1}/{len(parts)}" for part in range(len(parts))]
                    labels[index : index + len(parts)] = names if len(parts) > 1 else [character]
        return labels

    def words(self, tokens: Sequence[int]) -> list[tuple[str, list[int]]]:
        """Each word, and the positions of its tokens. A control token is a word of its own."""
        text = self.spell(tokens).decode(errors="surrogateescape")
        starts = {0, *accumulate(len(word.encode(errors="surrogateescape")) for word in split_words(text))}
        groups: list[list[int]] = []
        offset = 0
        for index, token in enumerate(tokens):
            if offset in starts or not self.spellings[token] or not self.spellings[tokens[index - 1]]:
                groups.append([])
            groups[-1].append(index)
            offset += len(self.spellings[token])
        labels = self.labels(tokens)
        return [
            (self.decode([tokens[i] for i in group]) if len(group) > 1 else labels[group[0]], group)
            for group in groups
        ]
