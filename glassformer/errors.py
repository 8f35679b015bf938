"""The one error that bad input raises. It imports nothing of ours, so every layer may use it."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad text, a bad option or a bad file. The message names the cause.

    `reason` and `details` let the dashboard say the same in another language.
    """

    def __init__(self, message: str, reason: str = "", **details: object) -> None:
        super().__init__(message)
        self.reason = reason
        self.details = details


@contextmanager
def numbered(unit: str, number: int) -> Iterator[None]:
    """An error inside says which line or sentence it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{unit} {number}: {error}", error.reason, **error.details, number=number) from None
