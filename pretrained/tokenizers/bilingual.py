"""The tokenizer of our own translators: one SentencePiece vocabulary, shared by two languages."""

import math
from collections.abc import Mapping, Sequence

import regex
from sentencepiece import SentencePieceProcessor

from .base import Prompt, Tokenizer
from .casing import Casing
from .text import HAN, sentences, simplified, tidy, with_gaps, without_gaps

PAD, UNKNOWN, END = 0, 1, 2
_NEW_LINE = regex.compile(r"\n(?=\s*[\p{Lu}\p{Han}])")  # unlike one that only wraps a sentence
MAX_TOKENS = 256  # a side, in training and in use


def clean(text: str, languages: Sequence[str]) -> str:
    """The form in which a model of these languages writes."""
    # Japanese shares its characters with Traditional Chinese, and must keep them.
    return simplified(tidy(text)) if "zh" in languages and "ja" not in languages else tidy(text)


class BilingualTokenizer(Tokenizer):
    pad = PAD
    ends = frozenset([END])
    options = frozenset(["to"])

    def __init__(self, proto: bytes, casing: Casing, counts: Mapping[str, Sequence[int]]) -> None:
        """`counts` says, for each language, how often each piece stood in the training text."""
        self.proto = proto
        self.pieces = SentencePieceProcessor(model_proto=proto)
        self.casing = casing
        self.counts = counts
        self.languages = tuple(counts)
        self._totals = {language: sum(row) for language, row in counts.items()}
        self.spellings = [self._spelling(token) for token in range(len(self.pieces))]

    def _spelling(self, token: int) -> bytes:
        if self.pieces.is_byte(token):  # such as <0xF0>: a part of a character that has no piece
            return bytes.fromhex(self.piece(token)[3:5])
        if self.pieces.is_control(token) or token == UNKNOWN:
            return b""
        return self.piece(token).replace("▁", " ").encode()

    def spelling(self, token: int) -> bytes:
        return self.spellings[token]

    def piece(self, token: int) -> str:
        return str(self.pieces.id_to_piece(token))

    def token(self, piece: str) -> int | None:
        token = int(self.pieces.piece_to_id(piece))
        return token if self.piece(token) == piece else None

    def start(self, language: str) -> int:
        """The decoder's first token, which tells it what language to write."""
        return int(self.pieces.piece_to_id(f"<{language}>"))

    def encode(self, text: str) -> list[int]:
        return list(self.pieces.encode(with_gaps(text)))

    def read(self, text: str, to: str | None = None, pair: str | None = None, chat: bool = False) -> Prompt:
        """The model reads tidy text, with each word in its usual case."""
        tokens = self.encode(self.casing(clean(text, self.languages)))
        other = dict(zip(self.languages, reversed(self.languages), strict=True))
        to = to or other[self._language_of(tokens)]
        return Prompt([*tokens, END], [self.start(to)], other[to], to)

    def target(self, text: str) -> list[int]:
        return [*self.encode(clean(text, self.languages)), END]

    def parts(self, text: str) -> list[str]:
        """So small a model can lose its place among sentences, however short, and skip one."""
        found = [sentence for line in _NEW_LINE.split(text) for sentence in sentences(tidy(line))]
        return found if len(found) > 1 else [text]

    def decode(self, tokens: Sequence[int]) -> str:
        return without_gaps(" ".join(super().decode(tokens).split()))

    def share(self, token: int, language: str) -> float:
        """Of that language's tokens in the training text."""
        return self.counts[language][token] / self._totals[language]

    def _language_of(self, tokens: Sequence[int]) -> str:
        """The language in which these pieces are likelier (naive Bayes)."""

        def log_likelihood(language: str) -> float:
            return sum(math.log(self.share(token, language) + 1e-9) for token in tokens)

        return max(self.languages, key=log_likelihood)

    def is_wholly_in(self, text: str, language: str) -> bool:
        """Whether every piece of its words is commoner in that language than in the other."""
        [other] = set(self.languages) - {language}
        pieces = [token for token in self.read(text).source if any(map(str.isalpha, self.decode([token])))]
        return bool(pieces) and all(
            self.share(token, language) > self.share(token, other) for token in pieces
        )

    def is_foreign(self, tokens: Sequence[int]) -> bool:
        """Whether they spell another script, emoji, or a sign such as ½ that the model has no piece for."""
        unknown = self.decode([token for token in tokens if self.pieces.is_byte(token)])
        if "zh" in self.languages:  # a rare Chinese character is still Chinese
            unknown = HAN.sub("", unknown)
        foreign = r"[\p{L}\p{No}\p{Extended_Pictographic}\p{Regional_Indicator}](?<!\p{Latin})"
        return bool(regex.search(foreign, unknown))
