"""The commands `translate`, `export` and `heads`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

import glassformer
from glassformer.core import Switches
from glassformer.errors import InputError
from glassformer.files.reading import read_bytes
from glassformer.files.sentences import at_their_lines, read_sentences
from glassformer.model import load
from glassformer.running.checks import is_blank
from glassformer.running.progress import Progress

from .notes import note


def _sentences(arguments: Namespace) -> dict[int, str]:
    if arguments.text is not None:
        if not arguments.text.strip():
            raise InputError("The text is empty. Type a sentence.")
        return dict(enumerate(arguments.text.splitlines(), start=1))
    if arguments.file is None and sys.stdin.isatty():
        raise InputError(f'Give a text or a --file, as in: glassformer {arguments.command} "Hello world"')
    path = arguments.file or Path("-")
    return read_sentences(path, read_bytes(path), arguments.encoding, note)


@contextmanager
def _progress_bar(unit: str) -> Iterator[Progress]:
    with tqdm(unit=unit, delay=0.5, leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress


def translate(arguments: Namespace) -> None:
    lines, model = _sentences(arguments), load(arguments.model)
    with _progress_bar(" sentences") as progress, at_their_lines(lines):
        translations = model.translate(
            [*lines.values()], to=arguments.to, beam=arguments.beam, progress=progress
        )
    for number, translation in zip(lines, translations, strict=True):
        print(translation.text)
        if translation.foreign:
            note(f"Line {number}: this model never learnt some of its characters.")
        if translation.stopped_at_limit:
            note(f"Line {number}: the output stopped at the length limit.")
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
        **options("width", "caption", "editable_text"),
    )


def heads(arguments: Namespace) -> None:
    texts = {line: text for line, text in _sentences(arguments).items() if not is_blank(text)}
    with _progress_bar(" heads") as progress, at_their_lines(texts):
        table = load(arguments.model).rank_heads([*texts.values()], progress)
    print(table.to_csv(index=False, lineterminator="\n"), end="")
