"""The tokenizer classes of `transformers`, rebuilt on the `tokenizers` library.

A class takes its vocabulary from tokenizer.json or from older files. How it tidies and cuts a text depends on
the class and its settings, whatever tokenizer.json says.
"""

import json
from base64 import b64decode
from collections.abc import Callable
from typing import Any, NamedTuple

from sentencepiece.sentencepiece_model_pb2 import ModelProto
from tokenizers import Regex, Tokenizer, decoders, normalizers, pre_tokenizers
from tokenizers.models import BPE, Unigram, WordPiece
from tokenizers.processors import TemplateProcessing

from .sources import Folder
from .tokenizer_settings import Settings

SAVED = "tokenizer.json"
Saved = dict[str, Any]  # its content, which is empty if there is none
QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)


def _as_saved(source: Folder, saved: Saved, settings: Settings) -> Tokenizer:
    with source.reading(SAVED) as path:
        return Tokenizer.from_file(str(path))


def _bert(source: Folder, saved: Saved, settings: Settings) -> Tokenizer:
    with source.reading(source.need(SAVED, "vocab.txt").name) as path:
        vocabulary = saved["model"]["vocab"] if saved else WordPiece.read_file(str(path))
        library = Tokenizer(WordPiece(vocabulary, unk_token=settings.named_tokens()["unk_token"]))
    library.normalizer = normalizers.BertNormalizer(
        handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
        strip_accents=settings.get("strip_accents"),
        lowercase=settings.get("do_lower_case", True),
    )
    library.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    library.decoder = decoders.WordPiece()
    return library


def _byte_pairs(source: Folder, saved: Saved, **options: Any) -> Tokenizer:
    if not saved:
        vocabulary = source.need(SAVED, "vocab.json")
        source.json(vocabulary.name)  # so that its damage is not blamed on the merges
        with source.reading("merges.txt") as merges:
            return Tokenizer(BPE.from_file(str(vocabulary), str(merges), **options))
    with source.reading(SAVED):
        pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in saved["model"]["merges"])
        return Tokenizer(BPE(saved["model"]["vocab"], [(left, right) for left, right in pairs], **options))


def _gpt2(source: Folder, saved: Saved, settings: Settings) -> Tokenizer:
    library = _byte_pairs(source, saved)
    library.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=bool(settings.get("add_prefix_space")))
    library.decoder = decoders.ByteLevel()
    return library


def _qwen2(source: Folder, saved: Saved, settings: Settings) -> Tokenizer:
    library = _byte_pairs(source, saved)
    words = pre_tokenizers.Split(Regex(QWEN_WORDS), "isolated")
    as_bytes = pre_tokenizers.ByteLevel(
        add_prefix_space=bool(settings.get("add_prefix_space")), use_regex=False
    )
    library.normalizer = normalizers.NFC()
    library.pre_tokenizer = pre_tokenizers.Sequence([words, as_bytes])
    library.decoder = decoders.ByteLevel()
    return library


def _llama(source: Folder, saved: Saved, settings: Settings) -> Tokenizer:
    source.need(SAVED)
    library = _byte_pairs(source, saved, fuse_unk=True, byte_fallback=True)
    spaced = "always" if settings.get("legacy") else "first"
    scheme = "never" if settings.get("add_prefix_space") is False else spaced
    library.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme=scheme, split=False)
    return library


def _t5(source: Folder, saved: Saved, settings: Settings) -> Tokenizer:
    blanks = [f"<extra_id_{index}>" for index in range(settings.get("extra_ids", 100))]
    settings["additional_special_tokens"] = settings.get("additional_special_tokens") or blanks
    with source.reading(source.need(SAVED, "spiece.model").name) as path:
        if saved:
            pieces = list(map(tuple, saved["model"]["vocab"]))
            normalizer = saved["normalizer"] or {}
            steps = normalizer.get("normalizers", [normalizer])
            tidying = b64decode(next(filter(None, (step.get("precompiled_charsmap") for step in steps)), ""))
        else:
            proto = ModelProto.FromString(path.read_bytes())
            pieces = [(each.piece, each.score) for each in proto.pieces]
            pieces += [(blank, 0.0) for blank in reversed(blanks)]
            tidying = proto.normalizer_spec.precompiled_charsmap
        library = Tokenizer(Unigram(pieces, unk_id=2))
        library.normalizer = normalizers.Precompiled(tidying) if tidying else None
    library.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    return library


class TokenizerClass(NamedTuple):
    build: Callable[[Folder, Saved, Settings], Tokenizer]
    model: str | None  # the kind of vocabulary that it reads
    defaults: dict[str, str]  # its tokens, by role
    frame: str | None = None  # the roles that stand around the text, $A, if the class decides that
    pair_frame: str | None = None


def _roles(**tokens: str) -> dict[str, str]:
    return {f"{role}_token": token for role, token in tokens.items()}


END = "<|endoftext|>"
AS_SAVED = TokenizerClass(_as_saved, None, {})
CLASSES = {
    "BertTokenizer": TokenizerClass(
        _bert,
        "WordPiece",
        _roles(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]"),
        "cls_token $A sep_token",
        "cls_token $A sep_token $B sep_token",
    ),
    "GPT2Tokenizer": TokenizerClass(_gpt2, "BPE", _roles(bos=END, eos=END, unk=END)),
    "LlamaTokenizer": TokenizerClass(_llama, "BPE", _roles(bos="<s>", eos="</s>", unk="<unk>")),
    "Qwen2Tokenizer": TokenizerClass(_qwen2, "BPE", _roles(eos=END, unk=END, pad=END)),
    "T5Tokenizer": TokenizerClass(
        _t5, "Unigram", _roles(eos="</s>", unk="<unk>", pad="<pad>"), "$A eos_token"
    ),
    "PreTrainedTokenizer": AS_SAVED,
    "TokenizersBackend": AS_SAVED,
}


def library_tokenizer(source: Folder, settings: Settings) -> Tokenizer:
    """The class's defaults are added to `settings`."""
    saved = source.json(SAVED)
    kind = _class_of(source, saved, settings)
    settings.update(kind.defaults | settings)
    library = kind.build(source, saved, settings)
    library.add_tokens(settings.added_tokens(source, saved.get("added_tokens", [])))

    if kind.frame or not saved:
        ids = {role: library.token_to_id(token) for role, token in settings.named_tokens().items()}
        asked_for = ["$A", *(role for role in ids if settings.get(f"add_{role}"))]
        frame = kind.frame or [part for part in ("bos_token", "$A", "eos_token") if part in asked_for]
        library.post_processor = TemplateProcessing(frame, kind.pair_frame, list(ids.items()))
    else:  # beside a tokenizer.json, `transformers` ignores add_bos_token and add_eos_token
        no_vocabulary = {"model": {"type": "BPE", "vocab": {}, "merges": []}, "added_tokens": []}
        with source.reading(SAVED):
            library.post_processor = Tokenizer.from_str(json.dumps(saved | no_vocabulary)).post_processor
    return library


def _class_of(source: Folder, saved: Saved, settings: Settings) -> TokenizerClass:
    name = settings["tokenizer_class"]
    if name == "LlamaTokenizer" and "ByteLevel" in str([saved.get("pre_tokenizer"), saved.get("decoder")]):
        return AS_SAVED  # many byte-level Llamas name the wrong class, and `transformers` forgives it
    if name == "GPT2Tokenizer" and not saved and not source.find("vocab.json") and source.find("vocab.txt"):
        return CLASSES["BertTokenizer"]  # a Chinese GPT-2
    kind = CLASSES.get(name)
    if kind is None or (kind.model and saved.get("model", {}).get("type", kind.model) != kind.model):
        raise settings.unsupported("tokenizer_class")
    return kind
