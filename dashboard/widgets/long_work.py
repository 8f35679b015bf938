"""Work that goes on beside the page, whatever the visitor does meanwhile."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any, Protocol

import streamlit as st

from glassformer.running.progress import Progress

from ..state.session import change

POLL_SECONDS = 0.3


class Work(Protocol):
    done: Future[Any]
    progress: tuple[int, int]  # so far, and in all


class CancelledError(Exception):
    pass


class Job[Result]:
    """A function in a thread of its own. It stops at its next report of progress if it is cancelled."""

    def __init__(self, work: Callable[[Progress], Result]) -> None:
        self.done: Future[Result] = Future()
        self.progress = 0, 0
        self._is_cancelled = False
        Thread(target=self._do, args=[work], daemon=True).start()

    def cancel(self) -> None:
        self._is_cancelled = True

    def _report(self, done: int, total: int) -> None:
        if self._is_cancelled:
            raise CancelledError
        self.progress = done, total

    def _do(self, work: Callable[[Progress], Result]) -> None:
        try:
            self.done.set_result(work(self._report))
        except Exception as error:  # handed to the page, which would otherwise wait for ever
            self.done.set_exception(error)


@st.fragment(run_every=POLL_SECONDS)
def watch_progress(work: Work, text: Callable[[int, int], str]) -> None:
    """The page's own run ends, so that nothing of the picture before is left on it."""
    if work.done.done():
        change()
        st.rerun()
    so_far, total = work.progress
    st.progress(min(1.0, so_far / total) if total else 0.0, text(so_far, total))
