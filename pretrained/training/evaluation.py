"""How good a translator is: on tidy text, on text as people type it, and at aligning words."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import pandas as pd
import regex
import torch
from opencc import OpenCC
from sacrebleu.metrics import BLEU, CHRF

from ..run import Run
from ..text import STOPS
from ..tokenizer import Tokenizer
from ..translator import Translator
from .pairs import Pair


def untidy_forms(language: str) -> dict[str, Callable[[str], str]]:
    if language == "zh":
        return {"no stop": lambda text: text.rstrip(STOPS), "Traditional": OpenCC("s2t").convert}
    return {"lower case, no stop": lambda text: text.lower().rstrip(STOPS), "all capitals": str.upper}


def translation_scores(model: Translator, pairs: Sequence[Pair], beam: int, untidy: bool) -> pd.DataFrame:
    rows = []
    for side, language in enumerate(model.languages):
        to = model.languages[1 - side]
        references = [[pair[1 - side] for pair in pairs]]
        bleu = BLEU(tokenize={"zh": "zh", "ja": "char"}.get(to, "13a"), references=references)
        chrf = CHRF(references=references)
        for form, retype in ({"as given": str} | (untidy_forms(language) if untidy else {})).items():
            translations = model.translate([retype(pair[side]) for pair in pairs], to=to, beam=beam)
            outputs = [translation.text for translation in translations]
            scores = {"BLEU": bleu.corpus_score(outputs, None).score, "chrF": chrf.corpus_score(outputs, None).score}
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
    found = regex.search(rf"(?<!\p{{LC}}(?=\p{{LC}})){regex.escape(word)}(?!(?<=\p{{LC}})\p{{LC}})", text, regex.I)
    if not found:
        return []
    start, end = (len(text[:index].encode()) for index in found.span())
    edges = [0, *accumulate(len(tokenizer.spellings[token]) for token in ids)]
    return [index for index in range(len(ids)) if edges[index] < end and edges[index + 1] > start]


def aligned_cells(run: Run, source_word: str, target_word: str) -> tuple[int, list[int]] | None:
    """The row that predicts the target word's first token, and the keys of the source word."""
    rows = positions_of(target_word, run.predicted_ids, run.tokenizer)
    keys = positions_of(source_word, run.source_ids, run.tokenizer)
    return (rows[0], keys) if rows and keys else None


def alignment_scores(model: Translator, pairs: Sequence[Pair], dictionary: Sequence[Pair]) -> pd.DataFrame:
    """With the reference forced: how often each cross-attention head's top key is in the right word."""
    rows = []
    linked = list(dictionary_links(pairs, dictionary))
    for side, language in enumerate(model.languages):
        to = model.languages[1 - side]
        hits = []
        for pair, links in linked:
            run = model.run(pair[side], target=pair[1 - side], to=to)
            top_keys = run.attention("cross").argmax(dim=-1)
            for link in links:
                if cells := aligned_cells(run, link[side], link[1 - side]):
                    hits.append(torch.isin(top_keys[:, :, cells[0]], torch.tensor(cells[1])))
        if hits:
            shares = torch.stack(hits).float().mean(dim=0)
            layer, head = divmod(int(shares.argmax()), shares.size(1))
            best = {"best head": f"layer {layer}, head {head}", "aligned %": 100 * float(shares.max())}
            rows.append({"direction": f"{language}-{to}", "words": len(hits), **best})
    return pd.DataFrame(rows)
