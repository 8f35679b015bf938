"""An untrained model with the bundled tokenizer, grown if need be. Links rely on each piece's id."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

import regex
import torch
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from glassformer.core import original_transformer
from glassformer.files.pairs import Pair, read_pairs
from glassformer.pretrained import PAD, Casing, folder
from glassformer.training.vocabulary import tokenizer_of, word_counts

LEAST_USES = 24  # for a character to get a piece, in place of its three bytes
MERGES_A_ROUND = 200


def grown_pieces(proto: bytes, words: Counter[str], size: int) -> bytes:
    """Byte-pair encoding, taken up where it stopped."""
    model, old = ModelProto.FromString(proto), SentencePieceProcessor(model_proto=proto)

    def add(pieces: Sequence[str]) -> None:
        for piece in pieces[: max(0, size - len(model.pieces))]:
            model.pieces.add(piece=piece, score=model.pieces[-1].score - 1)

    characters: Counter[str] = Counter()
    for word, count in words.items():
        for character in word.replace(" ", ""):
            characters[character] += count
    add(
        [
            c
            for c, uses in characters.most_common()
            if uses >= LEAST_USES and old.is_unknown(old.piece_to_id(c))
        ]
    )
    while len(model.pieces) < size:
        pieces = SentencePieceProcessor(model_proto=model.SerializeToString())
        merges: Counter[str] = Counter()
        for spelling, count in zip(pieces.encode(list(words), out_type=str), words.values(), strict=True):
            for left, right in pairwise(spelling):
                merges[left + right] += count
        add(
            [piece for piece, _ in merges.most_common() if regex.fullmatch(r"▁?\p{L}+", piece)][
                :MERGES_A_ROUND
            ]
        )
    return bytes(model.SerializeToString())


def untrained(old: folder.Trained, pairs: Sequence[Pair], size: int) -> folder.Trained:
    distinct = list(dict.fromkeys(pairs))
    texts = Counter(chain.from_iterable(distinct))
    casing = Casing.learn(texts)
    proto = grown_pieces(old.tokenizer.proto, word_counts(texts, casing), size)
    tokenizer = tokenizer_of(proto, casing, distinct, old.tokenizer.languages)
    shape = replace(old.shape, vocabulary=len(tokenizer.spellings))
    torch.manual_seed(0)
    return folder.Trained(original_transformer(shape, PAD), tokenizer, shape)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mix", type=Path, help="the pair file that it will be trained on")
    parser.add_argument("out", type=Path, help="the model folder to write")
    parser.add_argument("--size", type=int, default=12_000, help="pieces in all")
    arguments = parser.parse_args()
    model = untrained(folder.load(folder.BUNDLED), read_pairs(arguments.mix), arguments.size)
    folder.save(model, arguments.out)
