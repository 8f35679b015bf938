"""What each command does with its options."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from tqdm import tqdm

import glassformer
from glassformer.core import Shape, Switches
from glassformer.pretrained import (
    BUNDLED_NAME,
    Finding,
    Model,
    folder,
    load,
    read_bytes,
    read_sentences,
    save_findings,
)

from .errors import InputError
from .settings import Settings


def _sentences(arguments: Namespace) -> list[str]:
    if arguments.text is not None:
        if not arguments.text.strip():
            raise InputError("The text is empty. Type a sentence.")
        return list(arguments.text.splitlines())
    if arguments.file is None and sys.stdin.isatty():
        raise InputError(f'Give a text or a --file, as in: glassformer {arguments.command} "Hello world"')
    path = arguments.file or Path("-")
    return read_sentences(path, read_bytes(path), arguments.encoding, _note)


def _note(message: str) -> None:
    print(message, file=sys.stderr)


def _pairs(
    path: Path, languages: Sequence[str], encoding: str, columns: Sequence[str] = ()
) -> list[tuple[str, str]]:
    from glassformer.pretrained import training

    return training.read_pairs(path, languages, encoding, columns, _note)


@contextmanager
def _progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    with tqdm(unit=unit, delay=0.5, leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress


def translate(arguments: Namespace) -> None:
    lines, model = _sentences(arguments), load(arguments.model)
    with _progress_bar(" sentences") as progress:
        translations = model.translate(lines, to=arguments.to, beam=arguments.beam, progress=progress)
    for number, translation in enumerate(translations, start=1):
        print(translation.text)
        if translation.foreign:
            _note(f"Line {number}: this model never learnt some of its characters.")
        if translation.stopped_at_limit:
            _note(f"Line {number}: the output stopped at the length limit.")
    sys.stdout.flush()


def export(arguments: Namespace) -> None:
    def options(*names: str) -> dict[str, Any]:
        return {name: getattr(arguments, name) for name in names}

    switches = Switches(arguments.without, arguments.off)
    run = load(arguments.model).run(
        arguments.text,
        switches=switches,
        record=["*.values"],
        **options("to", "target", "max_new_tokens", "beam"),
    )
    glassformer.export(
        run,
        arguments.out,
        **options("kind", "layer", "head", "grid", "words", "measure", "hide_sinks", "lang"),
    )


def heads(arguments: Namespace) -> None:
    texts, model = [line for line in _sentences(arguments) if line.strip()], load(arguments.model)
    with _progress_bar(" heads") as progress:
        table = model.rank_heads(texts, progress)
    print(table.to_csv(index=False, lineterminator="\n"), end="")


def train(arguments: Namespace) -> None:
    from glassformer.pretrained import training

    settings = Settings(**{option.name: getattr(arguments, option.name) for option in fields(Settings)})
    sizes = {
        size.name: value for size in fields(Shape) if (value := getattr(arguments, size.name)) is not None
    }
    start: Shape | folder.Trained
    if arguments.start_from:
        start = folder.load(
            folder.BUNDLED if arguments.start_from == BUNDLED_NAME else folder.find(arguments.start_from)
        )
        languages = start.tokenizer.languages
        if sizes or tuple(arguments.languages or languages) != languages:
            raise InputError(f"--start-from keeps that model's shape and languages ({' '.join(languages)}).")
    else:
        start, languages = Shape(**sizes), tuple(arguments.languages or ("en", "zh"))
    training.check_plan(languages, start)  # before a large file is read
    pairs = [
        pair
        for path in arguments.files
        for pair in _pairs(path, languages, arguments.encoding, arguments.columns)
    ]
    pronouns = _pairs(arguments.pronouns, languages, arguments.encoding) if arguments.pronouns else []
    training.train(pairs, languages, arguments.out, start, settings, pronouns)
    print(f"Saved. To look inside it: glassformer --model {arguments.out}")


def _two_way(name: str | Path | None) -> Model:
    model = load(name)
    if not model.languages:
        raise InputError(
            f"This command is for our own two-way translators, and that is a {model.family} model."
        )
    return model


def evaluate(arguments: Namespace) -> None:
    from glassformer.pretrained import training

    model = _two_way(arguments.model)
    pairs = _pairs(arguments.file, model.languages, arguments.encoding, arguments.columns)
    dictionary = arguments.dictionary and _pairs(arguments.dictionary, model.languages, arguments.encoding)
    print(
        training.translation_scores(model, pairs, arguments.beam, arguments.untidy)
        .round(1)
        .to_string(index=False)
    )
    if dictionary:
        table = training.alignment_scores(model, pairs, dictionary)
        if table.empty:
            raise InputError(f"No word pair of {arguments.dictionary} stands in {arguments.file}.")
        print(f"\n{table.round(1).to_string(index=False)}")


def roles(arguments: Namespace) -> None:
    import pandas as pd

    from glassformer.pretrained import training

    survey = training.head_survey
    path = folder.find(arguments.model)
    model, encoding = _two_way(path), arguments.encoding
    corpora = [(file.stem, list(survey.read_treebank(file, encoding))) for file in arguments.treebanks]
    corpora += [(file.stem, list(survey.read_pronouns(file, encoding))) for file in arguments.pronouns]
    findings: list[Finding] = []
    if arguments.alignment:
        pairs, dictionary = (_pairs(file, model.languages, encoding) for file in arguments.alignment)
        findings += survey.survey_alignment(model, arguments.alignment[0].stem, pairs, dictionary)
    for name, sentences in corpora:
        findings += survey.survey_sentences(model, name, sentences)
    if not findings:
        least = 2 * survey.LEAST_CASES
        raise InputError(
            f"Give --treebanks, --pronouns or --alignment, with at least {least} cases of a role."
        )
    save_findings(findings, path)
    print(pd.DataFrame(findings).round(2).to_string(index=False))
