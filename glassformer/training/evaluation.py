"""How good a translator is: on tidy text, on text as people type it, and at aligning words."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import pandas as pd
import regex
from opencc import OpenCC
from sacrebleu.metrics import BLEU, CHRF

from glassformer.core import Case, accuracies, best_head
from glassformer.files.pairs import Pair
from glassformer.pretrained import STOPS, Tokenizer

from ..model import Model


def untidy_forms(language: str) -> dict[str, Callable[[str], str]]:
    if language == "zh":
        return {"no stop": lambda text: text.rstrip(STOPS), "Traditional": OpenCC("s2t").convert}
    return {"lower case, no stop": lambda text: text.lower().rstrip(STOPS), "all capitals": str.upper}


def translation_scores(model: Model, pairs: Sequence[Pair], beam: int, untidy: bool) -> pd.DataFrame:
    rows = []
    for side, language in enumerate(model.languages):
        to = model.languages[1 - side]
        references = [[pair[1 - side] for pair in pairs]]
        bleu = BLEU(tokenize={"zh": "zh", "ja": "char"}.get(to, "13a"), references=references)
        chrf = CHRF(references=references)
        for form, retype in ({"as given": str} | (untidy_forms(language) if untidy else {})).items():
            translations = model.translate([retype(pair[side]) for pair in pairs], to=to, beam=beam)
            outputs = [translation.text for translation in translations]
            scores = {
                "BLEU": bleu.corpus_score(outputs, None).score,
                "chrF": chrf.corpus_score(outputs, None).score,
            }
            rows.append({"direction": f"{language}-{to}", "input": form, **scores})
    table = pd.DataFrame(rows)
    if untidy:
        table["chrF kept %"] = 100 * table["chrF"] / table.groupby("direction")["chrF"].transform("first")
    return table


def dictionary_links(pairs: Sequence[Pair], dictionary: Sequence[Pair]) -> Iterator[tuple[Pair, list[Pair]]]:
    """For each pair, its words of 4 letters or more whose translation stands once on the other side."""
    translations = defaultdict(set)
    for gloss, translation in dictionary:
        translations[gloss.lower().removeprefix("to ")].add(translation)
    for left, right in pairs:
        words = regex.findall(r"\p{L}+", left.lower())
        links = []
        for word in words:
            found = [translation for translation in translations.get(word, ()) if translation in right]
            longest = max(found, key=len, default="")
            one_place = found and right.count(longest) == 1 and all(other in longest for other in found)
            if len(word) >= 4 and words.count(word) == 1 and one_place:
                links.append((word, longest))
        if links:
            yield (left, right), links


def positions_of(word: str, ids: Sequence[int], tokenizer: Tokenizer) -> list[int]:
    """The tokens that spell any part of `word`."""
    text = tokenizer.spell(ids).decode()
    found = regex.search(
        rf"(?<!\p{{LC}}(?=\p{{LC}})){regex.escape(word)}(?!(?<=\p{{LC}})\p{{LC}})", text, regex.I
    )
    if not found:
        return []
    start, end = (len(text[:index].encode()) for index in found.span())
    edges = [0, *accumulate(len(tokenizer.spelling(token)) for token in ids)]
    return [index for index in range(len(ids)) if edges[index] < end and edges[index + 1] > start]


def alignment_cases(
    model: Model, pairs: Sequence[Pair], dictionary: Sequence[Pair]
) -> dict[str, list[list[Case]]]:
    """By source language and sentence. The query is the row that predicts the word's first token."""
    cases = defaultdict(list)
    for pair, links in dictionary_links(pairs, dictionary):
        for side, language in enumerate(model.languages):
            run = model.run(pair[side], target=pair[1 - side], to=model.languages[1 - side])
            top_keys = run.attention("cross").argmax(dim=-1)
            found = []
            for link in links:
                keys = positions_of(link[side], run.source_ids, run.tokenizer)
                rows = positions_of(link[1 - side], run.predicted_ids, run.tokenizer)
                if rows and keys:
                    found.append(Case(rows[0], keys, top_keys[:, :, rows[0]]))
            if found:
                cases[language].append(found)
    return cases


def alignment_scores(model: Model, pairs: Sequence[Pair], dictionary: Sequence[Pair]) -> pd.DataFrame:
    """With the reference forced: how often the best head's top key is in the right word."""
    rows = []
    for language, by_sentence in alignment_cases(model, pairs, dictionary).items():
        cases = [case for sentence in by_sentence for case in sentence]
        shares = accuracies(cases)
        layer, head = best_head(shares)
        best = {"best head": f"layer {layer}, head {head}", "aligned %": 100 * float(shares[layer, head])}
        rows.append({"from": language, "words": len(cases), **best})
    return pd.DataFrame(rows)
