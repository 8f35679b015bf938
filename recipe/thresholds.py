"""For each threshold of the doubt marks: how many words it marks, and how many of those the reference faults.

A reference is only one of many right translations, so it overstates the faults of marked and unmarked alike.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import pandas as pd

import glassformer
from glassformer.pretrained import BilingualTokenizer
from glassformer.running.doubt import unaligned_words, unsure_words

from .mix import corpus

THRESHOLDS = [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 99]  # the last marks every word


def marks(pairs: Path, dictionary: Path, model: glassformer.Model) -> pd.DataFrame:
    """The reference faults an output word that it lacks, and a source word that it alone translates."""
    translations = defaultdict(set)
    for english, chinese in corpus(dictionary):
        translations[english := english.lower().removeprefix("to ")].add(chinese)
        translations[chinese].add(english)
    rows, tokenizer = [], model.tokenizer
    assert isinstance(tokenizer, BilingualTokenizer)
    for pair in corpus(pairs):
        for source, reference in (pair, pair[::-1]):
            run, reference = model.run(source, record=()), reference.lower()
            output, alignment = run.output.lower(), run.attention("cross")[model.alignment_head]
            for below in THRESHOLDS:
                for word in unsure_words(tokenizer, run.written_ids, run.probabilities, below):
                    rows.append(("unsure", below, output[word.start : word.end] not in reference))
                for name in map(str.lower, unaligned_words(tokenizer, run.prompt, alignment, below)):
                    if expected := [each for each in translations[name] if each in reference]:
                        rows.append(("unaligned", below, not any(each in output for each in expected)))
    table = pd.DataFrame(rows, columns=["mark", "below", "faulted"])
    return table.groupby(["mark", "below"]).faulted.agg(words="count", faulted="mean")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    print(marks(arguments.pairs, arguments.dictionary, glassformer.load(arguments.model)).round(2))
