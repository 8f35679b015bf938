"""The command line's options."""

import argparse
import re
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path

from glassformer.training.settings import Settings

SHAPE_OPTIONS = {
    "vocabulary": "the most pieces in the tokenizer",
    "width": "size of a token's vector",
    "heads": "attention heads in a layer",
    "hidden_width": "size inside a feed-forward network",
    "encoder_layers": "layers that read the source",
    "decoder_layers": "layers that write the target",
}


def _head(text: str) -> tuple[str, int, int]:
    if not (found := re.fullmatch(r"(\w+)\.([0-9]+)\.([0-9]+)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a kind, a layer and a head, as in cross.1.2")
    return found[1], int(found[2]), int(found[3])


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
    top.add_argument("--window", action="store_true", help="open a desktop window instead of a browser")
    lecture = top.add_argument_group("teaching a class")
    lecture.add_argument("--classroom", action="store_true", help="let students on your network in")
    lecture.add_argument("--address", help="the one to listen on (default: all)")
    lecture.add_argument("--url", help="the address that students open, if a proxy stands in front")
    lecture.add_argument(
        "--class-folder", type=Path, metavar="FOLDER", help="for servers that share one class"
    )
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    translate = commands.add_parser("translate", help="one line out for each line in")
    source = translate.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", help="default: standard input")
    source.add_argument("--file", type=Path, help="one sentence or paragraph a line")
    translate.add_argument("--to", metavar="zh|en", help="default: detected for each line")

    export = commands.add_parser("export", help="a run as a page, a figure or numbers")
    export.add_argument("text")
    export.add_argument(
        "-o", "--out", type=Path, required=True, help="a .html, .pdf, .svg, .png, .csv or .npz file"
    )
    export.add_argument("--kind", choices=["encoder", "decoder", "cross"], help="default: the model's last")
    export.add_argument("--layer", type=int, metavar="N", help="from 0 (default: a head worth seeing)")
    export.add_argument("--head", type=int, metavar="N")
    export.add_argument("--grid", action="store_true", help="draw every head")
    export.add_argument("--words", action="store_true", help="merge pieces into words")
    export.add_argument("--measure", choices=["weights", "norms", "rollout"], default="weights")
    export.add_argument(
        "--hide-sinks", action="store_true", help="leave out the end token, and state its share"
    )
    export.add_argument("--lang", choices=["en", "zh"], default="en", help="of the labels")
    export.add_argument("--width", type=float, metavar="INCHES", help="of a figure; its height follows")
    export.add_argument("--no-caption", dest="caption", action="store_false", help="only the picture")
    export.add_argument("--editable-text", action="store_true", help="in an SVG, text instead of outlines")
    export.add_argument("--to", metavar="zh|en", help="default: detected")
    export.add_argument("--target", help="force this output")
    export.add_argument("--max-new-tokens", type=int, metavar="N")
    export.add_argument(
        "--off", type=_head, action="append", default=[], metavar="cross.1.2", help="a head to switch off"
    )
    export.add_argument("--without", action="append", default=[], metavar="PART", help="such as positions")

    heads = commands.add_parser("heads", help="rank the heads by the loss when each is off, as CSV")
    source = heads.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", help="default: standard input")
    source.add_argument("--file", type=Path, help="one sentence a line")

    train = commands.add_parser("train", help="train a translator on your own sentence pairs")
    train.add_argument(
        "files", type=Path, nargs="+", metavar="PAIRS", help="TSV, CSV, Excel or JSON Lines files"
    )
    train.add_argument("-o", "--out", type=Path, required=True, help="the model folder to create")
    train.add_argument("--languages", nargs=2, metavar="CODE", help="the two to learn (default: en zh)")
    train.add_argument("--start-from", metavar="FOLDER", help="go on from this model's weights and tokenizer")
    train.add_argument(
        "--pronouns",
        type=Path,
        metavar="PAIRS",
        help="pairs with an [antecedent] and a [pronoun], to guide a head",
    )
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
    evaluate.add_argument("file", type=Path, metavar="PAIRS", help="a TSV, CSV, Excel or JSON Lines file")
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

    for command in (translate, export, evaluate):
        command.add_argument("--beam", type=int, default=1, metavar="N", help="beam width (default: greedy)")
    for command in (translate, export, heads, evaluate):
        command.add_argument("--model", default=argparse.SUPPRESS, help=model_help)
    for command in (train, evaluate):
        command.add_argument(
            "--columns",
            nargs=2,
            default=(),
            metavar="COLUMN",
            help="titles, or numbers from 1 (default: detected)",
        )
    for command in (translate, heads, train, evaluate, roles):
        command.add_argument("--encoding", default="utf-8", help="of the files (default: %(default)s)")
    return top
