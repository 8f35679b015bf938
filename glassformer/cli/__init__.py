"""The `glassformer` command. Each of its jobs loads on demand, so that --help answers at once."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from traceback import walk_stack
from types import FrameType

from glassformer.errors import InputError

from .options import parser

_MODULES = {
    "launch": "launcher",
    **dict.fromkeys(["translate", "export", "heads"], "commands"),
    "train": "training",
    **dict.fromkeys(["evaluate", "roles"], "measuring"),
}


def _interrupt(number: int, frame: FrameType | None) -> None:
    """A library that is being imported may swallow a KeyboardInterrupt, or turn it into its own error."""
    if any("importlib._bootstrap" in caller.f_code.co_filename for caller, _ in walk_stack(frame)):
        os._exit(130)
    raise KeyboardInterrupt


def main(argv: Sequence[str] | None = None) -> None:
    # On Windows, a redirected output would be in a code page that has no Chinese.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    usual = signal.signal(signal.SIGINT, _interrupt)
    try:
        arguments = parser().parse_args(argv)
        job = arguments.command or "launch"
        getattr(import_module(f".{_MODULES[job]}", __name__), job)(arguments)
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        sys.exit(f"glassformer: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        signal.signal(signal.SIGINT, usual)
