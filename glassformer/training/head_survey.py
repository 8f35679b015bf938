"""Score every head on labelled corpora: word alignment, dependency relations and pronouns."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import conllu
import regex
from conllu.exceptions import ParseException
from tqdm import tqdm

from glassformer.core import Case, contest, merge_words
from glassformer.errors import InputError
from glassformer.files.pairs import Pair
from glassformer.files.reading import read_lines, read_text
from glassformer.pretrained import Finding, Tokenizer, clean, split_words
from glassformer.running.run import Run

from ..model import Model
from .evaluation import alignment_cases

RELATIONS = ("nsubj", "obj", "amod", "advmod", "det", "case", "aux")
LEAST_CASES = 20


class Link(NamedTuple):
    role: str
    word: int
    to_words: Sequence[int]


class Labelled(NamedTuple):
    text: str
    words: list[str]
    links: list[Link]


def read_treebank(path: Path, encoding: str) -> Iterator[Labelled]:
    try:
        sentences = conllu.parse(read_text(path, encoding))
        for sentence in sentences:
            words = [word for word in sentence if isinstance(word["id"], int)]
            links = [
                Link(w["deprel"], w["id"] - 1, [w["head"] - 1]) for w in words if w["deprel"] in RELATIONS
            ]
            yield Labelled(sentence.metadata["text"], [word["form"] for word in words], links)
    except (ParseException, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is not CoNLL-U with a `# text` line for each sentence ({error})."
        ) from error


def read_pronouns(path: Path, encoding: str) -> Iterator[Labelled]:
    """The last cell of each line has an [antecedent], and after it a [pronoun]."""
    for number, line in enumerate(read_lines(path, encoding), start=1):
        parts = regex.split(r"\[|\]", line.strip().rpartition("\t")[2])
        if not line.strip():
            continue
        if len(parts) < 5:
            raise InputError(f"{path}, line {number}: expected an [antecedent] and a [pronoun].")
        words = [split_words(part.strip()) for part in parts]
        ends = list(accumulate(map(len, words)))
        link = Link("pronoun", ends[2], range(ends[0], ends[1]))
        yield Labelled("".join(parts), [word for part in words for word in part], [link])


def _tokens_of_words(words: Sequence[str], ids: Sequence[int], tokenizer: Tokenizer) -> dict[int, list[int]]:
    """Each token goes to the word that has its first character. Empty if the two spell different texts."""
    owners = [
        index for index, word in enumerate(words) for _ in clean(word, tokenizer.languages).replace(" ", "")
    ]
    lengths = [sum(byte != 0x20 and byte >> 6 != 0b10 for byte in tokenizer.spelling(token)) for token in ids]
    if sum(lengths) != len(owners):
        return {}
    tokens = defaultdict(list)
    for position, (start, length) in enumerate(zip(accumulate(lengths, initial=0), lengths, strict=False)):
        spelling = tokenizer.spelling(ids[position])
        continues_character = not length and spelling.strip()
        tokens[owners[min(start - bool(continues_character), len(owners) - 1)] if spelling else -1].append(
            position
        )
    return tokens


def word_cases(run: Run, kind: str, sentence: Labelled) -> Iterator[tuple[str, Case]]:
    """Between words. A head's top key is sought among them, with the start or end token set aside."""
    tokens = _tokens_of_words(
        sentence.words, run.source_ids if kind == "encoder" else run.target_ids, run.tokenizer
    )
    if not tokens:
        return
    order = sorted(tokens)  # the control token, -1, comes first
    groups = [tokens[word] for word in order]
    top_keys = merge_words(run.attention(kind), groups, groups)[:, :, 1:, 1:].argmax(dim=-1)
    place = {word: index for index, word in enumerate(order[1:])}
    for role, word, to_words in sentence.links:
        # A decoder cannot attend forwards, so such links are no test of it.
        keys = [place[to] for to in to_words if to in place and (kind == "encoder" or to < word)]
        if word in place and keys:
            yield role, Case(place[word], keys, top_keys[:, :, place[word]])


def _finding(role: str, corpus: str, kind: str, language: str, cases: list[list[Case]]) -> Iterator[Finding]:
    """`cases` go by sentence, so that no sentence helps both to choose and to score."""
    # Shuffled, since a corpus may take turns: every other WinoBias sentence has its antecedent first.
    cases = random.Random(0).sample(cases, len(cases))
    choosing, scoring = ([case for sentence in cases[half::2] for case in sentence] for half in (0, 1))
    if min(len(choosing), len(scoring)) >= LEAST_CASES:
        best, wins = contest(role, choosing, scoring)
        yield Finding(
            role, corpus, kind, language, best.layer, best.head, best.score, best.baseline, len(scoring), wins
        )


def survey_sentences(model: Model, corpus: str, sentences: Iterable[Labelled]) -> Iterator[Finding]:
    """The encoder reads each sentence; the decoder is made to write it, from the model's own translation."""
    cases: dict[tuple[str, str, str], list[list[Case]]] = defaultdict(list)
    for sentence in tqdm([sentence for sentence in sentences if sentence.links], desc=corpus, disable=None):
        try:
            read = model.run(sentence.text)
            written = model.run(read.output, target=sentence.text, to=read.source_language)
        except InputError:  # too long for the model
            continue
        for kind, run in (("encoder", read), ("decoder", written)):
            found = list(word_cases(run, kind, sentence))
            for role in dict(found):
                cases[role, kind, str(read.source_language)].append(
                    [case for name, case in found if name == role]
                )
    for (role, kind, language), by_sentence in sorted(cases.items()):
        yield from _finding(role, corpus, kind, language, by_sentence)


def survey_alignment(
    model: Model, corpus: str, pairs: Sequence[Pair], dictionary: Sequence[Pair]
) -> Iterator[Finding]:
    for language, cases in alignment_cases(model, pairs, dictionary).items():
        yield from _finding("alignment", corpus, "cross", language, cases)
