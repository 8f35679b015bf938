"""Where a translation may be wrong. The thresholds were chosen on dev, with recipe/thresholds.py."""

from typing import NamedTuple

from torch import Tensor

from glassformer.pretrained import BilingualTokenizer, Prompt, Tokenizer

UNSURE_BELOW = 0.2  # a token's probability
UNALIGNED_BELOW = 0.1  # the alignment head's weight on a word, summed over the output
COMMON = 0.001  # of a language's tokens. A commoner word, such as "the" or 了, often has no translation
RIVALS = 3


class Unsure(NamedTuple):
    """A word of the output, by the token in it that the model thought least likely."""

    start: int  # with `end`, its place in `run.output`
    end: int
    token: str
    probability: float
    rivals: list[tuple[str, float]]


def unsure_words(
    tokenizer: Tokenizer, ids: list[int], chances: Tensor, below: float = UNSURE_BELOW
) -> list[Unsure]:
    """chances [rows, vocabulary]"""
    chosen = chances[range(len(ids)), ids].tolist()
    found = []
    for _, rows in tokenizer.words(ids) if min(chosen) < below else ():
        row, word = min(rows, key=chosen.__getitem__), tokenizer.decode([ids[row] for row in rows])
        if chosen[row] < below and any(map(str.isalnum, word)):
            others = [token for token in chances[row].topk(RIVALS + 1).indices.tolist() if token != ids[row]]
            rivals = [(tokenizer.label(token), float(chances[row, token])) for token in others[:RIVALS]]
            end = len(tokenizer.decode(ids[: rows[-1] + 1]))
            found.append(Unsure(end - len(word), end, tokenizer.labels(ids)[row], chosen[row], rivals))
    return found


def unaligned_words(
    tokenizer: BilingualTokenizer, prompt: Prompt, alignment: Tensor, below: float = UNALIGNED_BELOW
) -> list[str]:
    """alignment [queries, keys]: the weights of the head that was trained to align"""
    ids, received = prompt.source, alignment.sum(dim=0).tolist()
    is_rare = [tokenizer.share(token, str(prompt.source_language)) < COMMON for token in ids]
    return [
        word
        for word, keys in tokenizer.words(ids)
        if sum(received[key] for key in keys) < below
        and any(is_rare[key] and tokenizer.spelling(ids[key]) for key in keys)
        and any(map(str.isalnum, word))
    ]
