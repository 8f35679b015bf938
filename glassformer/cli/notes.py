"""What a command says beside its output."""

import sys
from collections.abc import Sequence
from pathlib import Path

from glassformer.files.pairs import Pair, read_pairs


def note(message: str) -> None:
    print(message, file=sys.stderr)


def pairs_in(path: Path, languages: Sequence[str], encoding: str, columns: Sequence[str] = ()) -> list[Pair]:
    return read_pairs(path, languages, encoding, columns, note)
