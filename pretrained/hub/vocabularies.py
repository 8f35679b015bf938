"""The tokenizers that published models come with."""

from collections.abc import Sequence
from typing import Any

import regex
import tokenizers
from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from sentencepiece import SentencePieceProcessor

from glassformer.errors import InputError

from ..text import HAN
from ..tokens import Prompt, Tokenizer
from .sources import Folder

# GPT-2's vocabulary writes each byte as a printable character: itself if it is one, else one from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(0x100 + index): byte for index, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))
}
# The only control tokens that are meant to be typed: BERT's blank, and T5's.
TYPEABLE = regex.compile(r"\[MASK\]|<extra_id_\d+>")
PLACEHOLDER = "\ue000"


class HubTokenizer(Tokenizer):
    def __init__(self, config: dict[str, Any]) -> None:
        ends = config.get("eos_token_id")
        self.ends = frozenset([ends] if isinstance(ends, int) else ends or ())
        self.banned = tuple(tokens[0] for tokens in config.get("bad_words_ids") or () if len(tokens) == 1)
        self.start = [config["decoder_start_token_id"]] if config["model_type"] in ("t5", "marian") else []


class JsonTokenizer(HubTokenizer):
    """What a tokenizer.json describes: WordPiece, byte-level BPE or SentencePiece."""

    def __init__(self, source: Folder, config: dict[str, Any]) -> None:
        super().__init__(config)
        settings = source.json("tokenizer_config.json")
        self.library = _library_tokenizer(source, settings, config["model_type"])
        if config["model_type"] == "t5":  # as `transformers` does, whatever the file says
            cutters = tokenizers.pre_tokenizers
            self.library.pre_tokenizer = cutters.Sequence([cutters.WhitespaceSplit(), cutters.Metaspace()])
        self.library.no_truncation()
        self.library.no_padding()
        self.library.encode_special_tokens = True
        added = self.library.get_added_tokens_decoder()
        self.controls = {token.content: index for index, token in added.items() if token.special}
        self.literal = {
            index for index, token in added.items() if not token.special or TYPEABLE.match(token.content)
        }
        self.unknown = self.controls.get("[UNK]", self.controls.get("<unk>"))
        self.style = type(self.library.decoder).__name__
        self.has_encoder = config["model_type"] in ("bert", "t5")
        # What stands around a text, such as [CLS] and [SEP].
        sample = self.library.encode("a")
        first = sample.special_tokens_mask.index(0)
        last = len(sample) - sample.special_tokens_mask[::-1].index(0)
        self.before, self.after = sample.ids[:first], sample.ids[last:]

        template = source.find("chat_template.jinja")
        self.template: Any = template.read_text("utf-8") if template else settings.get("chat_template")
        self.named = {
            name: value["content"] if isinstance(value, dict) else value
            for name in ("bos_token", "eos_token")
            if (value := settings.get(name))
        }
        if config["model_type"] == "bert":
            self.blank = self.controls.get("[MASK]")
            self.options = frozenset(["pair"] if config["type_vocab_size"] > 1 else [])
        elif isinstance(self.template, str) and not self.has_encoder:
            self.options = frozenset(["chat"])

    def piece(self, token: int) -> str:
        # A model may have more rows than its tokenizer has pieces.
        return "<pad>" if token == self.pad else self.library.id_to_token(token) or f"<{token}>"

    def token(self, piece: str) -> int | None:
        token: int | None = self.library.token_to_id(piece)
        return token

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

    def _encode(self, text: str, trusted: bool = False) -> list[int]:
        """Only in a template, which is `trusted`, does the name of any control token stand for it."""
        names = [name for name in self.controls if name in text and (trusted or TYPEABLE.fullmatch(name))]
        tokens = []
        for index, part in enumerate(regex.split(r"(\L<names>)", text, names=names) if names else [text]):
            if index % 2:
                tokens.append(self.controls[part])
                continue
            for token in self.library.encode(part, add_special_tokens=False).ids:
                # T5's vocabulary has </s> as an ordinary piece too. Typed, it is spelt out.
                smuggled = self.piece(token) in self.controls and token != self.unknown
                tokens += [self.token(c) or self.unknown for c in self.piece(token)] if smuggled else [token]
        return tokens

    def read(self, text: str, to: str | None = None, pair: str | None = None, chat: bool = False) -> Prompt:
        before, after = self._chat_frame() if chat else (self.before, self.after)
        tokens = before + self._encode(text) + after + (self._encode(pair) + after if pair else [])
        return Prompt(tokens, self.start) if self.has_encoder else Prompt([], tokens)

    def target(self, text: str) -> list[int]:
        return self._encode(text) + (self.after if self.has_encoder else [])

    def _chat_frame(self) -> tuple[list[int], list[int]]:
        """What the model's template puts around a user's message. The sandbox lets it do nothing else."""
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        try:
            messages = [{"role": "user", "content": PLACEHOLDER}]
            framed = sandbox.from_string(self.template).render(
                messages=messages, add_generation_prompt=True, **self.named
            )
            before, after = framed.split(PLACEHOLDER)
        except (TemplateError, ValueError, TypeError) as error:
            raise InputError(f"This model's chat template cannot be used ({error}).", "template") from error
        return self._encode(before, trusted=True), self._encode(after, trusted=True)


def _library_tokenizer(source: Folder, settings: dict[str, Any], model_type: str) -> Any:
    older = {"bert": ["vocab.txt"], "gpt2": ["vocab.json"]}.get(model_type, [])
    path = source.need("tokenizer.json", *older)
    if path.name == "vocab.txt":
        lowercase = settings.get("do_lower_case", True)
        built: Any = tokenizers.BertWordPieceTokenizer(str(path), lowercase=lowercase)
    elif path.name == "vocab.json":
        built = tokenizers.ByteLevelBPETokenizer(str(path), str(source.need("merges.txt")))
        built.add_special_tokens(["<|endoftext|>"])
    else:
        return tokenizers.Tokenizer.from_file(str(path))
    return tokenizers.Tokenizer.from_str(built.to_str())


class MarianTokenizer(HubTokenizer):
    """Each side has its own SentencePiece model. One vocab.json numbers the pieces of both."""

    def __init__(self, source: Folder, config: dict[str, Any]) -> None:
        super().__init__(config)
        source.need("vocab.json")
        self.tokens: dict[str, int] = source.json("vocab.json")
        self.pieces = {token: piece for piece, token in self.tokens.items()}
        self.source, self.written = (
            SentencePieceProcessor(model_proto=source.need(f"{side}.spm").read_bytes())
            for side in ("source", "target")
        )
        self.unknown = self.tokens["<unk>"]

    def piece(self, token: int) -> str:
        return self.pieces.get(token, "<pad>")

    def token(self, piece: str) -> int | None:
        return self.tokens.get(piece)

    def spelling(self, token: int) -> bytes:
        piece = self.piece(token)
        return b"" if regex.fullmatch(r"</s>|<unk>|<pad>|>>.+<<", piece) else piece.replace("▁", " ").encode()

    def _numbered(self, pieces: Sequence[str]) -> list[int]:
        """Text that the model cannot cut comes back as it is, and must not pass for a control token."""
        unknown = self.tokens["<unk>"]
        known = [
            unknown if piece in ("</s>", "<pad>") else self.tokens.get(piece, unknown) for piece in pieces
        ]
        return [*known, self.tokens["</s>"]]

    def read(self, text: str, to: str | None = None, pair: str | None = None, chat: bool = False) -> Prompt:
        """A model that writes several languages is told which by a first token, as in >>cmn_Hans<<."""
        code = regex.findall(r"^>>.*?<<", text)
        return Prompt(
            self._numbered(code + self.source.encode(text.removeprefix("".join(code)), out_type=str)),
            self.start,
        )

    def target(self, text: str) -> list[int]:
        return self._numbered(self.written.encode(text, out_type=str))
