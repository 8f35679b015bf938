"""How often the pronoun head's top word is in the antecedent, beside rules that need no model."""

import argparse
from collections import Counter

import pandas as pd

import glassformer
from glassformer.training.head_survey import read_pronouns, word_cases

from . import HERE


def scores(name: str, model: glassformer.Model) -> pd.DataFrame:
    """The fixed offset or position is chosen on these same sentences, which flatters it."""
    nouns = set((HERE / "held_out/nouns.txt").read_text("utf-8").split())
    rows = []
    for sentence in read_pronouns(HERE / f"held_out/{name}.tsv", "utf-8"):
        run, [(_, pronoun, antecedent)] = model.run(sentence.text), sentence.links
        before = [
            index for index, word in enumerate(sentence.words[:pronoun]) if word.strip().lower() in nouns
        ]
        for _, case in word_cases(run, "encoder", sentence):
            is_right = bool(case.hits[model.guided_heads["encoder"]])
            by_noun = [bool(before) and before[end] in antecedent for end in (-1, 0)]
            rows.append((run.source_language, is_right, *by_noun, case.rules))
            if not is_right:
                print(sentence.text)
    table = pd.DataFrame(rows, columns=["language", "head", "nearest noun", "first noun", "rules"])
    groups = table.groupby("language")
    fixed = groups.rules.agg(lambda cases: max(Counter(r for rules in cases for r in rules).values()))
    counts = groups[["head", "nearest noun", "first noun"]].sum()
    return counts.assign(**{"fixed position": fixed, "sentences": groups.size()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", choices=["easy_pronouns", "pronouns"], help="to choose on, or to report")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    print(scores(arguments.sentences, glassformer.load(arguments.model)))
