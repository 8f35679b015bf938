"""The tokenizers that published models come with. They give the token ids that `transformers` gives."""

from collections.abc import Sequence

import regex
from sentencepiece import SentencePieceProcessor
from tokenizers import AddedToken, normalizers

from glassformer.core import Transformer
from glassformer.errors import InputError

from ..families.family import Config
from ..tokenizers.base import Prompt, Tokenizer
from ..tokenizers.text import HAN
from .chat import find_template, render
from .sources import Folder
from .tokenizer_classes import library_tokenizer
from .tokenizer_settings import Settings

# GPT-2's vocabulary writes each byte as a printable character: itself if it is one, else one from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(0x100 + index): byte for index, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))
}
# The only control tokens that are meant to be typed: BERT's blank, and T5's.
TYPEABLE = regex.compile(r"\[MASK\]|<extra_id_\d+>")
# It goes inside the typed name of any other, and comes out once the library has looked for those names.
ESCAPE = "\ufdd0\ufdef"  # Unicode keeps these for a program's own use


class HubTokenizer(Tokenizer):
    separator = -1  # BERT's [SEP]

    def __init__(self, config: Config, network: Transformer) -> None:
        ends = config.get("eos_token_id")
        self.ends = frozenset([ends] if isinstance(ends, int) else ends or ())
        self.banned = tuple(tokens[0] for tokens in config.get("bad_words_ids") or () if len(tokens) == 1)
        self.has_encoder = bool(network.encoder)
        self.start = [config["decoder_start_token_id"]] if network.encoder and network.decoder else []
        self.rows = network.table.num_embeddings

    def _embedded(self, tokens: list[int]) -> list[int]:
        """Many tokenizers have a few pieces more than their model has rows, so only their use is refused."""
        for token in tokens:
            if token >= self.rows:
                piece = self.piece(token)
                message = f"This model's tokenizer gives {piece} the id {token}, beyond its vocab_size."
                raise InputError(message, "no_embedding", piece=piece, token=token)
        return tokens

    def _prompt(self, tokens: list[int]) -> Prompt:
        tokens = self._embedded(tokens)
        return Prompt(tokens, self.start) if self.has_encoder else Prompt([], tokens)


class LibraryTokenizer(HubTokenizer):
    """WordPiece, byte-level BPE or SentencePiece, by the `tokenizers` library."""

    def __init__(self, source: Folder, settings: Settings, config: Config, network: Transformer) -> None:
        super().__init__(config, network)
        self.library = library_tokenizer(source, settings)
        self.library.no_truncation()
        self.library.no_padding()
        self._remove_escapes()
        added = self.library.get_added_tokens_decoder()
        self.controls = {token.content: index for index, token in added.items() if token.special}
        self.literal = {
            index for index, token in added.items() if not token.special or TYPEABLE.match(token.content)
        }
        self.unknown = self.controls.get(getattr(self.library.model, "unk_token", None) or "<unk>")
        self.style = type(self.library.decoder).__name__
        self.named = settings.named_tokens()
        if (separator := self.token(self.named.get("sep_token", "[SEP]"))) is not None:
            self.separator = separator

        # What stands around a text, such as [CLS] and [SEP].
        sample = self.library.encode("a")
        first = sample.special_tokens_mask.index(0)
        last = len(sample) - sample.special_tokens_mask[::-1].index(0)
        self.before, self.after = sample.ids[:first], sample.ids[last:]
        ends_in_separator = self.after == [self.separator]
        if ends_in_separator and not self.has_encoder:  # a Chinese GPT-2 would take its prompt as finished
            self.after = []

        self.template = None if self.has_encoder else find_template(source, settings)
        if self.template:
            self.options = frozenset(["chat"])
        if config["model_type"] == "bert":
            self.blank = self.controls.get("[MASK]")
            pairs_as_bert = (
                ends_in_separator and self.library.encode("a", "a").ids == sample.ids + sample.ids[first:]
            )
            self.options = frozenset(["pair"] if pairs_as_bert and config["type_vocab_size"] > 1 else [])

    def _remove_escapes(self) -> None:
        """The library does it, as its first step in tidying a text."""
        tidying = self.library.normalizer
        if not tidying:
            # A `normalized` token is looked for after that step. Here the flag has no other effect.
            for token in self.library.get_added_tokens_decoder().values():
                if token.special and token.normalized:
                    flags = {**token.__getstate__(), "normalized": False}
                    self.library.add_tokens([AddedToken(flags.pop("content"), **flags)])
        removal = normalizers.Replace(ESCAPE, "")
        self.library.normalizer = normalizers.Sequence([removal, tidying]) if tidying else removal

    def piece(self, token: int) -> str:
        # A model may have more rows than its tokenizer has pieces.
        return "<pad>" if token == self.pad else self.library.id_to_token(token) or f"<{token}>"

    def token(self, piece: str) -> int | None:
        token: int | None = self.library.token_to_id(piece)
        return token if token is not None and token < self.rows else None

    def spelling(self, token: int) -> bytes:
        piece = self.piece(token)
        if token in self.literal and token != self.blank:
            return piece.encode()
        if piece in self.controls or self.token(piece) != token:
            return b""
        if self.style == "ByteLevel":
            return bytes(BYTE_OF[character] for character in piece)
        if self.style == "WordPiece":
            joins = piece.startswith("##") or HAN.match(piece)
            return (piece.removeprefix("##") if joins else f" {piece}").encode()
        if regex.fullmatch(r"<0x[0-9A-F]{2}>", piece):
            return bytes.fromhex(piece[3:5])
        return piece.replace("▁", " ").encode()

    def read(self, text: str, to: str | None = None, pair: str | None = None, chat: bool = False) -> Prompt:
        if chat and self.template:  # as one text, since a token may span the frame and the message
            return self._prompt(self._encode(render(self.template, self._escaped(text), self.named)))
        second = self._encode(self._escaped(pair)) + self.after if pair else []
        return self._prompt(self.before + self._encode(self._escaped(text)) + self.after + second)

    def target(self, text: str) -> list[int]:
        return self._embedded(self._encode(self._escaped(text)) + (self.after if self.has_encoder else []))

    def _escaped(self, typed: str) -> str:
        names = [name for name in self.controls if name in typed and not TYPEABLE.fullmatch(name)]
        return regex.sub(r"(?s)(?=\L<names>).", rf"\g<0>{ESCAPE}", typed, names=names) if names else typed

    def _encode(self, text: str) -> list[int]:
        encoding = self.library.encode(text, add_special_tokens=False)
        tokens = []
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            piece = self.piece(token)
            # T5's vocabulary has </s> as an ordinary piece too. Typed, it is spelt out.
            if piece in self.controls and token != self.unknown and piece.strip() not in text[start:end]:
                tokens += [part.id for character in piece for part in self.library.model.tokenize(character)]
            else:
                tokens.append(token)
        return tokens


class MarianTokenizer(HubTokenizer):
    """Each side has its own SentencePiece model. One vocab.json numbers the pieces of both."""

    def __init__(self, source: Folder, settings: Settings, config: Config, network: Transformer) -> None:
        super().__init__(config, network)
        settings.require(separate_vocabs=False, sp_model_kwargs={})
        Config(settings.named_tokens()).require(eos_token="</s>", unk_token="<unk>")
        added = [token.content for token in settings.added_tokens(source, []) if not token.special]
        Config(added_tokens=added).require(added_tokens=[])
        with source.reading("vocab.json"):
            self.tokens: dict[str, int] = source.json("vocab.json")
            self.end, self.unknown = self.tokens["</s>"], self.tokens["<unk>"]
        self.pieces = {token: piece for piece, token in self.tokens.items()}
        self.source, self.written = (_sentence_pieces(source, f"{side}.spm") for side in ("source", "target"))

    def piece(self, token: int) -> str:
        return self.pieces.get(token, "<pad>")

    def token(self, piece: str) -> int | None:
        token = self.tokens.get(piece)
        return token if token is not None and token < self.rows else None

    def spelling(self, token: int) -> bytes:
        piece = self.piece(token)
        return b"" if regex.fullmatch(r"</s>|<unk>|<pad>|>>.+<<", piece) else piece.replace("▁", " ").encode()

    def _numbered(self, pieces: Sequence[str]) -> list[int]:
        """Text that the model cannot cut comes back as it is, and must not pass for a control token."""
        unknown = self.tokens["<unk>"]
        known = [
            unknown if piece in ("</s>", "<pad>") else self.tokens.get(piece, unknown) for piece in pieces
        ]
        return [*known, self.end]

    def read(self, text: str, to: str | None = None, pair: str | None = None, chat: bool = False) -> Prompt:
        """A model that writes several languages is told which by a first token, as in >>cmn_Hans<<."""
        code = regex.findall(r"^>>.*?<<", text)
        pieces = code + self.source.encode(text.removeprefix("".join(code)), out_type=str)
        return self._prompt(self._numbered(pieces))

    def target(self, text: str) -> list[int]:
        return self._embedded(self._numbered(self.written.encode(text, out_type=str)))


def _sentence_pieces(source: Folder, file: str) -> SentencePieceProcessor:
    with source.reading(file) as path:
        return SentencePieceProcessor(model_proto=path.read_bytes())
