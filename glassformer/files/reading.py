"""Reading the files that users bring."""

import sys
from pathlib import Path

from glassformer.errors import InputError

MAX_BYTES = 200_000_000


def read_bytes(path: Path) -> bytes:
    """The path "-" is standard input."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            is_large = str(path) != "-" and path.stat().st_size > MAX_BYTES
            content = b"" if is_large else file.read(MAX_BYTES + 1)  # a pipe does not know its size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if is_large or len(content) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
    return content


def decoded(path: Path, content: bytes, encoding: str = "utf-8") -> str:
    """With no byte-order mark, and \\n for every line end."""
    advice = "Save it as UTF-8, or name its encoding, as in --encoding gb18030 or --encoding utf-16."
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise InputError(f"There is no encoding named {encoding!r}.") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding} text. {advice}", "encoding") from error
    if "\0" in text:
        raise InputError(f"{path} has zero bytes, so it is not {encoding} text. {advice}", "encoding")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, encoding: str = "utf-8") -> str:
    return decoded(path, read_bytes(path), encoding)


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    return lines_of(read_text(path, encoding))


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
