"""The command line's options. The commands load on demand, so that --help answers at once."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path

from .errors import InputError
from .settings import Settings

SHAPE_OPTIONS = {
    "vocabulary": "the most pieces in the tokenizer",
    "width": "size of a token's vector",
    "heads": "attention heads in a layer",
    "hidden_width": "size inside a feed-forward network",
    "encoder_layers": "layers that read the source",
    "decoder_layers": "layers that write the target",
}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="glassformer",
        description="Watch a real Transformer translate. With no command, this opens the dashboard.",
    )
    model_help = "a Hub name or a folder (default: the bundled translator)"
    top.add_argument("--version", action="version", version=version("glassformer"))
    top.add_argument("--port", type=int, help="default: 8501, or the next that is free")
    top.add_argument("--no-browser", action="store_true", help="only print the address")
    top.add_argument("--model", help=model_help)
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    translate = commands.add_parser("translate", help="one line out for each line in")
    source = translate.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", help="default: standard input")
    source.add_argument("--file", type=Path, help="one sentence or paragraph a line")
    translate.add_argument("--to", metavar="zh|en", help="default: detected for each line")

    train = commands.add_parser("train", help="train a translator on your own sentence pairs")
    train.add_argument("files", type=Path, nargs="+", metavar="PAIRS", help="TSV or CSV files")
    train.add_argument("-o", "--out", type=Path, required=True, help="the model folder to create")
    train.add_argument("--languages", nargs=2, metavar="CODE", help="of the two columns (default: en zh)")
    train.add_argument("--start-from", metavar="FOLDER", help="go on from this model's weights and tokenizer")
    for option in fields(Settings):
        train.add_argument(
            f"--{option.name.replace('_', '-')}",
            type=type(option.default),
            default=option.default,
            metavar="N",
            help=f"{option.metadata['help']} (default: %(default)s)",
        )
    shape = train.add_argument_group("shape of a new model (default: as the bundled one)")
    for name, meaning in SHAPE_OPTIONS.items():
        shape.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=meaning)

    evaluate = commands.add_parser("evaluate", help="BLEU and chrF on sentence pairs, in both directions")
    evaluate.add_argument("file", type=Path, metavar="PAIRS", help="a TSV or CSV file")
    evaluate.add_argument("--untidy", action="store_true", help="also in capitals, with no stop, and so on")
    evaluate.add_argument("--dictionary", type=Path, help="word pairs, to score the heads' word alignment")

    roles = commands.add_parser("roles", help="measure what each head does, for the dashboard's badges")
    roles.add_argument("model", metavar="FOLDER", help="the model, in whose folder roles.json is written")
    for name, content in (
        ("--treebanks", "CoNLL-U"),
        ("--pronouns", "lines with an [antecedent] and a [pronoun]"),
    ):
        roles.add_argument(name, type=Path, nargs="+", default=[], metavar="FILE", help=content)
    roles.add_argument("--alignment", type=Path, nargs=2, metavar=("PAIRS", "DICTIONARY"), help="pair files")

    for command in (translate, evaluate):
        command.add_argument("--beam", type=int, default=1, metavar="N", help="beam width (default: greedy)")
        command.add_argument("--model", default=argparse.SUPPRESS, help=model_help)
    for command in (translate, train, evaluate, roles):
        command.add_argument("--encoding", default="utf-8", help="of the files (default: %(default)s)")
    return top


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parser().parse_args(argv)
    try:
        if arguments.command is None:
            from glassformer.dashboard import launch

            launch(arguments.port, not arguments.no_browser, arguments.model)
        else:
            from . import commands

            getattr(commands, arguments.command)(arguments)
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        sys.exit(f"glassformer: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
