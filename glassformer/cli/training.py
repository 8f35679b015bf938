"""The command `train`."""

from argparse import Namespace
from dataclasses import fields

from glassformer.core import Shape
from glassformer.errors import InputError
from glassformer.pretrained import BUNDLED_NAME, folder
from glassformer.training import trainer
from glassformer.training.settings import Settings

from .notes import pairs_in


def train(arguments: Namespace) -> None:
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
    trainer.check_plan(languages, start)  # before a large file is read
    pairs = [
        pair
        for path in arguments.files
        for pair in pairs_in(path, languages, arguments.encoding, arguments.columns)
    ]
    pronouns = pairs_in(arguments.pronouns, languages, arguments.encoding) if arguments.pronouns else []
    trainer.train(pairs, languages, arguments.out, start, settings, pronouns)
    print(f"Saved. To look inside it: glassformer --model {arguments.out}")
