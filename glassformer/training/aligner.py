"""Word alignments from a statistical aligner, for one head to learn (Garg et al. 2019)."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import regex

from glassformer.errors import InputError
from glassformer.files.pairs import Pair
from glassformer.pretrained import with_gaps

# For each byte of each side, the number of its link, or 0. Bytes with one number translate each other.
# Bytes, because the same sentence is cut into different pieces each time that it is seen.
Links = tuple[bytes, bytes]

# Chinese goes by characters: the aligner finds better word boundaries than a segmenter does.
UNIT = regex.compile(r" *(?:[\w--\p{Han}]+|.)", regex.V1)


def align(pairs: Sequence[Pair]) -> list[Links]:
    try:
        from eflomal import Aligner
    except ImportError as error:
        raise InputError('--align needs eflomal. In the clone, run: pip install ".[align]"') from error
    units = [[UNIT.findall(with_gaps(text)) for text in pair] for pair in pairs]
    lines = [[" ".join(unit.strip() for unit in sides[side]) for sides in units] for side in (0, 1)]
    with TemporaryDirectory() as folder:
        forward, backward = Path(folder, "forward"), Path(folder, "backward")
        # Five letters are a fair stem.
        aligner = Aligner(n_samplers=2, source_prefix_len=5, target_prefix_len=5)
        aligner.align(*lines, links_filename_fwd=str(forward), links_filename_rev=str(backward))
        found = zip(forward.read_text().splitlines(), backward.read_text().splitlines(), strict=True)
    return [
        agreed_links(left, right, _parse(one_way), _parse(other_way))
        for (left, right), (one_way, other_way) in zip(units, found, strict=True)
    ]


def _parse(line: str) -> set[tuple[int, int]]:
    return {(int(left), int(right)) for left, right in regex.findall(r"(\d+)-(\d+)", line)}


def agreed_links(
    left: list[str], right: list[str], forward: set[tuple[int, int]], backward: set[tuple[int, int]]
) -> Links:
    """Keep the links found in both directions, and grow each over neighbours found in one."""
    left_numbers, right_numbers = [0] * len(left), [0] * len(right)
    growing = sorted(forward & backward)[:255]
    for number, (i, j) in enumerate(growing, start=1):
        left_numbers[i] = right_numbers[j] = number
    either = forward | backward
    for i, j in growing:
        for a, b in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
            if (a, b) in either and not (left_numbers[a] and right_numbers[b]):
                left_numbers[a] = right_numbers[b] = left_numbers[i]
                growing.append((a, b))

    def per_byte(units: list[str], numbers: list[int]) -> bytes:
        return b"".join(bytes([n]) * len(unit.encode()) for unit, n in zip(units, numbers, strict=True))

    return per_byte(left, left_numbers), per_byte(right, right_numbers)
