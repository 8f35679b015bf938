"""One pass of a sentence through the model, with everything that was computed on the way."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

import torch
from torch import Tensor

from glassformer.core import Search, attention_name, merge_words
from glassformer.errors import InputError

from .tokenizer import END, Tokenizer

KINDS = ("encoder", "decoder", "cross")


@dataclass(frozen=True)
class Axes:
    """Labels for an attention map. A decoder's row reads one token and predicts the next."""

    queries: list[str]
    keys: list[str]
    predicted: list[str] | None


@dataclass(frozen=True, eq=False)
class Run:
    text: str  # as typed
    source_language: str
    target_language: str
    source_ids: list[int] = field(repr=False)  # what the encoder read
    target_ids: list[int] = field(repr=False)  # what the decoder read, from its start token on
    predicted_ids: list[int] = field(repr=False)  # the token that followed each of those
    tensors: dict[str, Tensor] = field(repr=False)  # by name, without the batch axis
    tokenizer: Tokenizer = field(repr=False)
    search: Search | None = field(default=None, repr=False)  # the tree, after a beam search

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.tensors:
            raise unknown_name(name, self.tensors)
        return self.tensors[name]

    @property
    def output(self) -> str:
        return self.tokenizer.decode(self.predicted_ids)

    @property
    def stopped_at_limit(self) -> bool:
        return END not in self.predicted_ids

    @property
    def foreign(self) -> bool:
        """Whether the source has a script that the model never learnt."""
        return self.tokenizer.is_foreign(self.source_ids)

    @cached_property
    def source_tokens(self) -> list[str]:
        return self.tokenizer.labels(self.source_ids)

    @cached_property
    def target_tokens(self) -> list[str]:
        return [self.tokenizer.label(self.target_ids[0]), *self.predicted_tokens[:-1]]

    @cached_property
    def predicted_tokens(self) -> list[str]:
        return self.tokenizer.labels(self.predicted_ids)

    @property
    def logits(self) -> Tensor:
        """[positions, vocabulary]"""
        return self["logits"]

    @property
    def probabilities(self) -> Tensor:
        return self.logits.softmax(dim=-1)

    def attention(self, kind: str, words: bool = False) -> Tensor:
        """[layers, heads, queries, keys]. With `words`, pieces are merged into words."""
        check_kind(kind)
        layers: list[Tensor] = []
        while (name := f"{attention_name(kind, len(layers))}.weights") in self.tensors:
            layers.append(self.tensors[name])
        return self._merged(torch.stack(layers), kind) if words else torch.stack(layers)

    def mask(self, kind: str, words: bool = False) -> Tensor:
        """[queries, keys], as the first layer used it: True where a query may attend."""
        check_kind(kind)
        name = attention_name(kind, 0)
        mask = self[f"{name}.mask"].expand_as(self[f"{name}.scores"])[0]
        return self._merged(mask.float(), kind) > 0 if words else mask

    def axes(self, kind: str, words: bool = False) -> Axes:
        """The labels that go with `attention(kind, words)`."""
        check_kind(kind)
        if not words:
            if kind == "encoder":
                return Axes(self.source_tokens, self.source_tokens, None)
            keys = self.source_tokens if kind == "cross" else self.target_tokens
            return Axes(self.target_tokens, keys, self.predicted_tokens)
        rows, keys = ([word for word, _ in side] for side in self._words(kind))
        if kind == "cross":
            return Axes([self.target_tokens[0], *rows[:-1]], keys, rows)
        return Axes(rows, keys, [*rows[1:], self.predicted_tokens[-1]] if kind == "decoder" else None)

    def _merged(self, attention: Tensor, kind: str) -> Tensor:
        queries, keys = ([pieces for _, pieces in side] for side in self._words(kind))
        return merge_words(attention, queries, keys)

    def _words(self, kind: str) -> list[list[tuple[str, list[int]]]]:
        """Rows, then columns. In cross-attention a word's rows are those that predict its pieces."""
        sides = {
            "encoder": (self.source_ids, self.source_ids),
            "decoder": (self.target_ids, self.target_ids),
            "cross": (self.predicted_ids, self.source_ids),
        }
        return [self.tokenizer.words(ids) for ids in sides[kind]]


def check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise InputError(f"There is no {kind!r} attention. Choose from: {', '.join(KINDS)}.")


def unknown_name(name: str, tensors: dict[str, Tensor]) -> InputError:
    nearest = get_close_matches(str(name), tensors, n=3, cutoff=0)
    return InputError(f"No tensor is named {name!r}. The nearest names are: {', '.join(nearest)}.")
