"""Mix the corpora of the bundled translator into one pair file, and write the marked pronouns beside it."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple

import regex

from glassformer.files.pairs import Pair, read_pairs
from glassformer.pretrained import STOPS, Casing, clean

from . import HERE, table
from .augmentation import Word, find_slots, joined_clauses, swapped_numbers, swapped_words
from .frames import alone, fillings, name_frames, quantity_frames
from .names import Names
from .numbers import NUMBERS
from .pronouns import variants, with_rivals


class Share(NamedTuple):
    """How many times a corpus stands in each stage's mix. A fraction is a random part of it."""

    broad: float
    everyday: float


CORPORA = {
    "tatoeba": Share(3, 4),
    "xcopa": Share(2, 2),
    "hsk": Share(3, 3),
    "xpersona": Share(1, 0),
    "jec": Share(2, 1),
    "storybooks": Share(1, 1),
    "mgsm": Share(2, 1),
    "massive": Share(1, 0.3),
    "mkqa": Share(1, 0.5),
    "open_dictionary": Share(2, 1),
    "gpt4_dictionary": Share(2, 1),
    "open_definitions": Share(1, 0.5),
    "xquad": Share(3, 1),
    "tico19": Share(2, 1),
    "pawsx": Share(2, 1),
    "un": Share(2, 1),
    "d2l": Share(3, 3),
    "hf_courses": Share(3, 3),
    "ms_beginners": Share(2, 1),
    "prompt_guide": Share(2, 1),
    "paddle_book": Share(2, 1),
    "tensorflow": Share(1, 0.5),
    "freecodecamp": Share(1, 0.3),
    "pydocs": Share(1, 0),
}
UNCASED = {"massive", "mkqa"}
NAME_LISTS = {"cedict_names": Share(2, 1), "cldr": Share(2, 1)}
WRITTEN = Share(2, 2)
CLASSROOM = dict.fromkeys(["campus", "subjects", "word_senses"], Share(4, 4))
GENERATED = Share(2, 1)  # made afresh each time, so that the rule is easier to learn than the rows
PRONOUN_VARIANTS = 16
DICTIONARY_ROWS = 45_000
QUESTION = regex.compile(
    r"(?:wh(?:at|en|ere|o|y|ich)|how|is|are|am|do|does|did|can|could|will|would|should|was|were|has)"
    r"\b(?! not|'t)",
    regex.I,
)


def cleaned(pairs: Iterable[Pair]) -> list[Pair]:
    return [(clean(english, ["zh"]), clean(chinese, ["zh"])) for english, chinese in pairs]


def corpus(path: Path) -> list[Pair]:
    return cleaned(read_pairs(path, columns=("1", "2")))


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


def is_usable(pair: Pair) -> bool:
    """A side that is much too short has left something out, and would teach the model to."""
    words = len(pair[0].split())
    return words < 5 or 0.9 <= len(pair[1]) / words <= 4


def dictionary(rows: Iterable[Pair], known: set[str]) -> list[Pair]:
    """Each short gloss with its commonest Chinese word. The rows come commonest first."""
    entries: dict[str, Pair] = {}
    for gloss, chinese in rows:
        english = gloss.removeprefix("to ")
        if english not in known and regex.fullmatch(r"[A-Za-z-]+(?: [A-Za-z-]+)?", english):
            entries.setdefault(gloss, (english, chinese))
    return list(entries.values())


def letters(text: str) -> str:
    return str(regex.sub(r"\W", "", text.lower()))


def repeated(pairs: list[Pair], times: float, rng: Random) -> list[Pair]:
    return pairs * int(times) + rng.sample(pairs, int(times % 1 * len(pairs)))


def held_out(data: Path) -> set[str]:
    """A written or generated sentence can be one of these by chance."""
    rows = [row[1:3] for name in ("dev", "test") for row in table(f"held_out/typed_{name}.tsv")]
    for name in ("everyday", "demos", "pronouns", "easy_pronouns"):
        rows += table(f"held_out/{name}.tsv")
    pairs = [pair for name in ("dev", "test", "ntrex", "ml") for pair in corpus(data / f"eval/{name}.tsv")]
    return {letters(clean(text, ["zh"])) for texts in (*rows, *pairs) for text in texts}


def mix(data: Path, stage: str, seed: int) -> tuple[list[Pair], list[Pair]]:
    """The pairs, and more pairs with their pronouns marked."""
    rng = Random(seed)
    corpora = {name: corpus(data / f"train/{name}.tsv") for name in CORPORA | NAME_LISTS}
    written = {path.stem: corpus(path) for path in sorted(HERE.glob("written/*.tsv"))}
    casing = Casing.learn(english for name in CORPORA if name not in UNCASED for english, _ in corpora[name])
    for name in CORPORA:
        rows = [(casing(en), zh) for en, zh in corpora[name]] if name in UNCASED else corpora[name]
        corpora[name] = [as_sentence(pair) for pair in rows if is_usable(pair)]
    shares = CORPORA | NAME_LISTS | dict.fromkeys(written, WRITTEN) | CLASSROOM
    pairs = [
        pair
        for name, rows in (corpora | written).items()
        for pair in repeated(rows, getattr(shares[name], stage), rng)
    ]

    glossary = [Word(*row) for row in table("glossary.tsv")]
    entries = corpus(data / "train/cedict.tsv")[:DICTIONARY_ROWS]
    pairs += [(word.english, word.chinese) for word in glossary] * 2
    pairs += dictionary(entries, {word.english for word in glossary})

    everyday = [pair for rows in (corpora["tatoeba"], corpora["xcopa"], *written.values()) for pair in rows]
    short = [pair for pair in everyday if len(pair[0].split()) <= 10]
    times = getattr(GENERATED, stage)
    pairs += swapped_words(find_slots(short, glossary), glossary, 10 * times, rng)
    pairs += joined_clauses(short, 16_000 * times, rng)
    pairs += swapped_numbers(everyday + corpora["open_dictionary"], 8_000 * times, rng)

    fillers = {**NUMBERS, **Names(glossary, seed).fillers()}
    lone_numbers = [
        kind for kind in NUMBERS if kind not in ("clock", "time", "year")
    ]  # "twelve" is not 十二点
    for frames, count in (
        (read_pairs(HERE / "frames/names.tsv"), 36_000),
        (name_frames(everyday), 26_000),
        (alone(*["person"] * 8, "city", "university"), 24_000),
        (read_pairs(HERE / "frames/numbers.tsv"), 50_000),
        (list(quantity_frames(everyday)), 6_000),
        (alone(*lone_numbers, *["big"] * 8, "number", "number", "notation", "notation"), 30_000),
    ):
        pairs += cleaned(fillings(frames, count * times, fillers, rng))
    labelled = read_pairs(HERE / "labelled/pronouns.tsv")
    pronouns = [
        *variants(labelled, glossary, PRONOUN_VARIANTS, fillers, rng),
        *with_rivals(glossary, 12_000, fillers, rng),
    ]

    unseen = held_out(data)
    kept, marked = (
        [pair for pair in each if unseen.isdisjoint(map(letters, pair))] for each in (pairs, pronouns)
    )
    return kept, marked


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with train/ and eval/")
    parser.add_argument("stage", choices=["broad", "everyday"])
    parser.add_argument("out", type=Path, help="the folder to write pairs.tsv and pronouns.tsv in")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.out.mkdir()
    mixed = mix(arguments.data, arguments.stage, arguments.seed)
    for name, rows in zip(("pairs.tsv", "pronouns.tsv"), mixed, strict=True):
        (arguments.out / name).write_text("".join(f"{en}\t{zh}\n" for en, zh in rows), "utf-8")
