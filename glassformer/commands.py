"""What each command does with its options."""

import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from tqdm import tqdm

from glassformer.core import Shape
from glassformer.pretrained import folder
from glassformer.pretrained.files import read_lines
from glassformer.pretrained.training.pairs import read_pairs
from glassformer.pretrained.training.settings import Settings

from .api import load
from .errors import InputError


def translate(arguments: Namespace) -> None:
    if arguments.text is not None:
        if not arguments.text.strip():
            raise InputError("The text is empty. Type a sentence.")
        lines = arguments.text.splitlines()
    elif arguments.file is None and sys.stdin.isatty():
        raise InputError('Give a text or a --file, as in: glassformer translate "Hello world"')
    else:
        lines = read_lines(arguments.file or Path("-"), arguments.encoding)
    model = load(arguments.model)
    with tqdm(total=len(lines), unit="line", delay=1, leave=False, disable=None) as bar:
        translations = model.translate(lines, to=arguments.to, beam=arguments.beam, progress=bar.update)
    for number, translation in enumerate(translations, start=1):
        # As bytes, or a redirected output on Windows would be in a code page that has no Chinese.
        sys.stdout.buffer.write(translation.text.encode() + b"\n")
        if translation.foreign:
            print(f"Line {number}: this model knows only {' and '.join(model.languages)}.", file=sys.stderr)
        if translation.stopped_at_limit:
            print(f"Line {number}: the output stopped at the length limit.", file=sys.stderr)
    sys.stdout.flush()


def train(arguments: Namespace) -> None:
    from glassformer.pretrained.training import trainer

    settings = Settings(**{option.name: getattr(arguments, option.name) for option in fields(Settings)})
    sizes = {size.name: value for size in fields(Shape) if (value := getattr(arguments, size.name)) is not None}
    start: Shape | folder.Trained
    if arguments.start_from:
        start = folder.load(Path(arguments.start_from))
        languages = start.tokenizer.languages
        if sizes or tuple(arguments.languages or languages) != languages:
            raise InputError(f"--start-from keeps that model's shape and languages ({' '.join(languages)}).")
    else:
        start, languages = Shape(**sizes), tuple(arguments.languages or ("en", "zh"))
    pairs = [pair for path in arguments.files for pair in read_pairs(path, languages, arguments.encoding)]
    trainer.train(pairs, languages, arguments.out, start, settings)
    print(f"Saved. To look inside it: glassformer --model {arguments.out}")


def evaluate(arguments: Namespace) -> None:
    from glassformer.pretrained.training.evaluation import alignment_scores, translation_scores

    model = load(arguments.model)
    pairs = read_pairs(arguments.file, model.languages, arguments.encoding)
    dictionary = arguments.dictionary and read_pairs(arguments.dictionary, model.languages, arguments.encoding)
    print(translation_scores(model, pairs, arguments.beam, arguments.untidy).round(1).to_string(index=False))
    if dictionary:
        table = alignment_scores(model, pairs, dictionary)
        if table.empty:
            raise InputError(f"No word pair of {arguments.dictionary} stands in {arguments.file}.")
        print(f"\n{table.round(1).to_string(index=False)}")
