"""How many of the held-out typed sentences keep every key word, by kind."""

import argparse
from collections import Counter

import regex
from pypinyin import Style, pinyin

import glassformer

from . import table


def has(pattern: str, output: str) -> bool:
    """A name in pinyin may come out in any characters with its sound."""
    if not pattern.startswith("pinyin:"):
        return bool(regex.search(pattern, output, regex.I))
    left = {pattern.removeprefix("pinyin:")}
    whole = set(left)
    for readings in pinyin(list(output), Style.NORMAL, heteronym=True):
        sounds = {sound for reading in readings for sound in (reading, reading.replace("v", "u"))}
        left = whole | {
            rest.removeprefix(sound) for rest in left for sound in sounds if rest.startswith(sound)
        }
        if "" in left:
            return True
    return False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--model")
    arguments = parser.parse_args()
    rows = table(f"held_out/typed_{arguments.split}.tsv")
    translations = glassformer.load(arguments.model).translate([typed for _, typed, *_ in rows])
    kept: Counter[str] = Counter()
    for (kind, typed, _, patterns), output in zip(rows, (each.text for each in translations), strict=True):
        missing = [pattern for pattern in patterns.split(" ; ") if not has(pattern, output)]
        kept[kind] += not missing
        if missing:
            print(f"{kind}\t{typed}\t{output}\t{' ; '.join(missing)}")
    print(dict(kept), f"{kept.total()} of {len(rows)}")
