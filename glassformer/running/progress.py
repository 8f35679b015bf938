"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[int, int], object]  # told how much is done, and how much there is


def no_progress(done: int, total: int) -> None:
    pass
