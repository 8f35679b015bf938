"""Mix the corpora of the bundled translator into one pair file. docs/model-card.md has the commands."""

import argparse
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex
import rjieba

from ..bilingual import clean
from ..text import STOPS, Casing
from .pairs import Pair, read_pairs
from .swaps import Word, find_slots, joined_clauses, swapped_names, swapped_numbers, swapped_words

HERE = Path(__file__).parent
# For each corpus: how many times it stands in the mix, and the most English words a row may have.
# The model is small and is for everyday sentences, so long rows from far afield are left out.
CORPORA = {
    "tatoeba": (5, 40),
    "xcopa": (5, 40),
    "jec": (3, 25),
    "storybooks": (2, 25),
    "mgsm": (2, 25),
    "massive": (1, 25),
    "xquad": (2, 16),
    "tico19": (1, 16),
    "pawsx": (1, 14),
    "pydocs": (1, 11),
}
WRITTEN_TIMES = 4
DICTIONARY_ROWS = 45_000
KINDS = {"n": "noun", "vn": "noun", "a": "adjective", "v": "verb"}  # by jieba's part of speech
QUESTION = regex.compile(
    r"(?:wh(?:at|en|ere|o|y|ich)|how|is|are|am|do|does|did|can|could|will|would|should|was|were|has)"
    r"\b(?! not|'t)",
    regex.I,
)


def cleaned(pairs: Iterable[Pair]) -> list[Pair]:
    return [(clean(english, ["zh"]), clean(chinese, ["zh"])) for english, chinese in pairs]


def as_sentence(pair: Pair) -> Pair:
    """A capital and a stop on both sides, so that the model writes tidily whatever it reads."""
    english, chinese = pair
    asks = (
        english[-1] == "?"
        or chinese[-1] in "？吗呢"
        or (english[-1] not in STOPS and QUESTION.match(english))
    )
    if english[-1].isalnum():
        english += "?" if asks else "."
    if chinese[-1].isalnum():
        chinese += "？" if asks else "。"
    return english[0].upper() + english[1:], chinese


def is_usable(pair: Pair, most_words: int) -> bool:
    """A side that is much too short has left something out, and would teach the model to."""
    words = len(pair[0].split())
    return words <= most_words and (words < 5 or 0.9 <= len(pair[1]) / words <= 3.4)


def dictionary(rows: Iterable[Pair]) -> Iterator[Word]:
    """Each short gloss with its commonest Chinese word. The rows come commonest first."""
    seen = set()
    for gloss, chinese in rows:
        english = gloss.removeprefix("to ")
        if gloss not in seen and regex.fullmatch(r"[A-Za-z-]+(?: [A-Za-z-]+)?", english):
            seen.add(gloss)
            (_, tag), *more = rjieba.tag(chinese)
            kind = "" if more or len(chinese) < 2 or not english.islower() else KINDS.get(tag, "")
            yield Word(english, chinese, kind if (kind == "verb") == (gloss != english) else "")


def letters(text: str) -> str:
    return str(regex.sub(r"\W", "", text.lower()))


def mix(data: Path, seed: int) -> list[Pair]:
    dice = random.Random(seed)
    corpora = {name: cleaned(read_pairs(data / "train" / f"{name}.tsv")) for name in CORPORA}
    written = cleaned(pair for path in sorted(HERE.glob("written/*.tsv")) for pair in read_pairs(path))
    casing = Casing.learn(english for name in CORPORA.keys() - {"massive"} for english, _ in corpora[name])
    corpora["massive"] = [(casing(english), chinese) for english, chinese in corpora["massive"]]

    pairs = written * WRITTEN_TIMES
    for name, (times, most_words) in CORPORA.items():
        pairs += [as_sentence(pair) for pair in corpora[name] if is_usable(pair, most_words)] * times

    glossary = [Word(*line.split("\t")) for line in (HERE / "glossary.tsv").read_text("utf-8").splitlines()]
    in_glossary = {word.english for word in glossary}
    rows = cleaned(read_pairs(data / "train" / "cedict.tsv")[:DICTIONARY_ROWS])
    entries = [word for word in dictionary(rows) if word.english not in in_glossary]
    pairs += [(word.english, word.chinese) for word in glossary * 4 + entries * 2]

    frames = [pair for pair in corpora["tatoeba"] + corpora["xcopa"] + written if len(pair[0].split()) <= 10]
    slots = find_slots(frames, glossary + [word for word in entries if word.kind])
    pairs += swapped_words(slots, glossary, 20, dice)
    pairs += swapped_words(slots, entries, 3, dice)
    pairs += joined_clauses(frames, 20_000, dice)
    pairs += swapped_names(frames, 12_000, dice)
    pairs += swapped_numbers(frames, 5_000, dice)

    # A written or swapped pair can be a held-out one by chance.
    held_out = {
        letters(text)
        for path in [
            HERE / "everyday.tsv",
            *(data / "eval" / f"{name}.tsv" for name in ("dev", "test", "ntrex")),
        ]
        for pair in cleaned(read_pairs(path))
        for text in pair
    }
    return [pair for pair in pairs if held_out.isdisjoint(map(letters, pair))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with train/ and eval/")
    parser.add_argument("out", type=Path, help="the pair file to write")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with arguments.out.open("x", encoding="utf-8") as file:
        file.writelines(f"{english}\t{chinese}\n" for english, chinese in mix(arguments.data, arguments.seed))
