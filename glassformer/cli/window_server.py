"""The server behind a desktop window. It stops when the window's process closes its standard input."""

import signal
import sys
from threading import Thread

from . import main


def stop_with_the_window() -> None:
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as pipe:
        pipe.read()
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    Thread(target=stop_with_the_window, daemon=True).start()
    main()
