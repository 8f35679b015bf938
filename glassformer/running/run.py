"""One pass of a text through the model, with everything that was computed on the way."""

from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module

import torch
from torch import Tensor

from glassformer.core import NO_PROBE, Search, Switches, Transformer, attention_name, merge_words
from glassformer.errors import InputError
from glassformer.pretrained import BilingualTokenizer, Pretrained, Prompt, Tokenizer

from .doubt import Unsure, unaligned_words, unsure_words
from .recording import unknown_name
from .request import Request
from .switching import switched


@dataclass(frozen=True)
class Axes:
    """Labels for an attention map. A decoder's row reads one token and predicts the next."""

    queries: list[str]
    keys: list[str]
    predicted: list[str] | None


@dataclass(frozen=True, eq=False)
class Run:
    request: Request
    model: Pretrained = field(repr=False)
    prompt: Prompt = field(repr=False)
    source_ids: list[int] = field(repr=False)  # what the encoder read
    target_ids: list[int] = field(repr=False)  # what the decoder read, from its start token or prompt on
    written_ids: list[int] = field(repr=False)  # the output
    recorded: dict[str, Tensor] = field(repr=False)  # by name, without the batch axis
    search: Search | None = field(repr=False)  # the tree, after a beam search

    @property
    def text(self) -> str:
        """As typed."""
        return self.request.text

    @property
    def pair(self) -> str | None:
        return self.request.pair

    @property
    def switches(self) -> Switches:
        return self.request.switches

    @property
    def is_intact(self) -> bool:
        return not self.switches and not self.request.edits

    @property
    def network(self) -> Transformer:
        """As its switches left it."""
        return switched(self.model, self.switches)[0]

    @property
    def source_language(self) -> str | None:
        return self.prompt.source_language

    @property
    def target_language(self) -> str | None:
        return self.prompt.target_language

    @property
    def first_step(self) -> int:
        """The decoder's row that predicts the output's first token."""
        return len(self.prompt.start) - 1

    @property
    def forced(self) -> int:
        """How many of the output's first tokens were given."""
        return min(len(self.request.prefix), len(self.written_ids))

    @property
    def stopped_at_limit(self) -> bool:
        written = self.written_ids
        return self.request.target is None and bool(written) and written[-1] not in self.tokenizer.ends

    def __contains__(self, name: str) -> bool:
        return name in self.recorded or (name == "logits" and self.has_logits)

    def __getitem__(self, name: str) -> Tensor:
        if name != "logits" and name not in self.recorded:
            raise InputError(f"{unknown_name(name, self.tensors)} A run has only what `record=` kept.")
        tensor = self.logits if name == "logits" else self.recorded[name]
        # Outside inference mode, only a copy can be changed or take part in the user's own gradients.
        return tensor if torch.is_inference_mode_enabled() else tensor.clone()

    @cached_property
    def tensors(self) -> dict[str, Tensor]:
        return self.recorded | ({"logits": self.logits} if self.has_logits else {})

    @property
    def has_logits(self) -> bool:
        return self.model.network.output is not None

    def _repr_html_(self) -> str:
        """For Jupyter. This is the one import that points up, and only a notebook makes it."""
        return str(import_module("glassformer.pictures.notebook").run_html(self))

    @property
    def tokenizer(self) -> Tokenizer:
        return self.model.tokenizer

    @property
    def kinds(self) -> list[str]:
        """The kinds of attention that it has."""
        return list(self.model.kinds)

    @property
    def blanks(self) -> list[int]:
        """The positions of the [MASK] tokens that the model can fill."""
        blank = self.tokenizer.blank if self.has_logits else None
        return [index for index, token in enumerate(self.source_ids) if token == blank]

    @property
    def output(self) -> str:
        """The translation, the continuation, or the text with each [MASK] filled in."""
        if self.target_ids:
            written = self.tokenizer.decode(self.written_ids)
            return written.strip() if self.source_ids else written
        return " ".join(
            self.filled({blank: int(self.logits[blank].argmax()) for blank in self.blanks})
        ).strip()

    def filled(self, tokens: dict[int, int]) -> tuple[str, str]:
        """The text and its pair, with tokens put into the blanks at the given positions."""
        if not self.blanks or self.tokenizer.blank is None:
            return self.text, self.pair or ""
        mark, blanks = self.tokenizer.piece(self.tokenizer.blank), iter(self.blanks)

        def fill(text: str) -> str:
            first, *rest = text.split(mark)
            words = (self.tokenizer.label(tokens[b]) if (b := next(blanks)) in tokens else mark for _ in rest)
            return first + "".join(word + after for word, after in zip(words, rest, strict=True))

        return fill(self.text), fill(self.pair or "")

    @property
    def foreign(self) -> bool:
        """Whether the text has characters that the model never learnt."""
        return self.tokenizer.is_foreign(self.source_ids or self.target_ids[: self.first_step + 1])

    @cached_property
    def unsure(self) -> list[Unsure]:
        """The words of a translation that the model gave a low probability, with their rivals."""
        if not isinstance(self.tokenizer, BilingualTokenizer) or self.request.target is not None:
            return []
        return unsure_words(self.tokenizer, self.written_ids, self.probabilities)

    @cached_property
    def unaligned(self) -> list[str]:
        """The words of the source that nothing in the translation was aligned to."""
        head = self.model.alignment_head
        if not (isinstance(self.tokenizer, BilingualTokenizer) and head and self.is_intact):
            return []
        return unaligned_words(self.tokenizer, self.prompt, self.attention("cross")[head])

    @cached_property
    def predicted_ids(self) -> list[int]:
        """For each row of the decoder, the token that followed; or, if none did, the likeliest."""
        following = self.target_ids[1 : self.first_step + 1] + self.written_ids
        if self.target_ids and not self.source_ids:
            following.append(int(self.logits[len(following)].argmax()))
        return following + [self.tokenizer.pad] * (len(self.target_ids) - len(following))

    @property
    def scored(self) -> list[tuple[int, int]]:
        """Each token of the output, after the row that predicts it. With no output, those of the text."""
        if self.written_ids:
            return list(enumerate(self.written_ids, start=self.first_step))
        if self.blanks:
            return [(blank, int(self.logits[blank].argmax())) for blank in self.blanks]
        pairs = enumerate(self.source_ids or self.target_ids[1:])
        return [(row, token) for row, token in pairs if self.tokenizer.spelling(token)]

    @cached_property
    def source_tokens(self) -> list[str]:
        return self.tokenizer.labels(self.source_ids)

    @cached_property
    def _decoder_labels(self) -> list[str]:
        return self.tokenizer.labels(self.target_ids[:1] + self.predicted_ids)

    @property
    def predicted_tokens(self) -> list[str]:
        return self._decoder_labels[1:]

    @property
    def target_tokens(self) -> list[str]:
        labels = zip(self.target_ids, self._decoder_labels, strict=False)
        return ["<pad>" if token == self.tokenizer.pad else label for token, label in labels]

    @cached_property
    @torch.inference_mode()
    def logits(self) -> Tensor:
        """[positions, vocabulary]"""
        if not self.has_logits:
            raise InputError("This model was published without an output layer, so it has no logits.")
        if "logits" in self.recorded:
            return self.recorded["logits"]
        return self.network.predict(self[f"{self.kinds[:2][-1]}.states"], NO_PROBE)

    @property
    def probabilities(self) -> Tensor:
        return self.logits.softmax(dim=-1)

    def layers(self, kind: str) -> list[Tensor]:
        """Each layer's weights, [heads, queries, keys], without the copy that `attention` makes."""
        self.model.check_kind(kind)
        layers: list[Tensor] = []
        while (name := f"{attention_name(kind, len(layers))}.weights") in self.recorded:
            layers.append(self.recorded[name])
        return layers

    def attention(self, kind: str, words: bool = False) -> Tensor:
        """[layers, heads, queries, keys]. With `words`, pieces are merged into words."""
        attention = torch.stack(self.layers(kind))
        return self.merged(attention, kind) if words else attention

    def mask(self, kind: str, words: bool = False) -> Tensor:
        """[queries, keys], as the first layer used it: True where a query may attend."""
        weights = self.layers(kind)[0]
        mask = self[f"{attention_name(kind, 0)}.mask"].expand_as(weights)[0]
        return self.merged(mask.float(), kind) > 0 if words else mask

    def axes(self, kind: str, words: bool = False) -> Axes:
        """The labels that go with `attention(kind, words)`."""
        self.model.check_kind(kind)
        if not words:
            if kind == "encoder":
                return Axes(self.source_tokens, self.source_tokens, None)
            keys = self.source_tokens if kind == "cross" else self.target_tokens
            return Axes(self.target_tokens, keys, self.predicted_tokens)
        rows, keys = ([word for word, _ in side] for side in self._words(kind))
        if kind == "cross":
            return Axes([self.target_tokens[0], *rows[:-1]], keys, rows)
        return Axes(rows, keys, [*rows[1:], self.predicted_tokens[-1]] if kind == "decoder" else None)

    def merged(self, attention: Tensor, kind: str) -> Tensor:
        """Any map of this kind, from pieces to words."""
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
