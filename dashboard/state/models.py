"""Loaded models and their recent runs: shared by all visitors, never changed, and bounded in memory."""

import ctypes
import gc
import os
import platform
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Condition, Lock
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached

import glassformer
from glassformer import InputError, Run
from glassformer.explaining.ranking import rank_heads
from glassformer.pictures.badges import clearest_head
from glassformer.pretrained import BUNDLED_NAME
from glassformer.running.passes import run_request
from glassformer.running.progress import Progress, no_progress
from glassformer.running.request import Request, checked_request

from ..server.environment import MODEL_VARIABLE
from .catalogue import examples
from .validity import updated
from .view import View

if TYPE_CHECKING:
    from pandas import DataFrame

MODELS_KEPT = 3  # beside the bundled one and the one that the server was started with
LEAST_RUN_BYTES = 80_000_000  # of runs kept for a model; a larger model keeps up to its own size
RUNS_KEPT = 64
RANKINGS_KEPT = 8
RECORDED = ["*.embedding.*", "*.values"]


class Loaded:
    def __init__(self, name: str) -> None:
        self.name = name
        self.model = glassformer.load(name, download=False)
        self.examples = examples(name, self.model)
        self.size = sum(parameter.numel() for parameter in self.model.network.parameters())
        budget = max(LEAST_RUN_BYTES, 4 * self.size)

        def size(run: Run) -> int:  # using `self` here would make a cycle, and keep a dropped model alive
            logits = 4 * len(run.target_ids or run.source_ids) * run.model.network.table.num_embeddings
            return max(budget // RUNS_KEPT, logits + sum(tensor.nbytes for tensor in run.recorded.values()))

        self._runs: LRUCache[object, Run] = LRUCache(budget, getsizeof=size)
        self._rankings: LRUCache[object, DataFrame] = LRUCache(RANKINGS_KEPT)
        self._condition = Condition()
        self._turn = Lock()  # one run uses every core, so forty at once finish sooner in turn
        self.opening_head = self.model.alignment_head or self._clearest_head()

    def _clearest_head(self) -> tuple[int, int]:
        few = 8 if "cross" in self.model.kinds else 0
        try:
            return clearest_head(
                self.model.run(self.examples[0], max_new_tokens=few, record=()), self.model.kinds[-1]
            )
        except InputError:  # a toy model, for which even an example is too long
            return 0, 0

    def opening_view(self, lang: str) -> View:
        layer, head = self.opening_head
        opening = {"model": self.name, "text": self.examples[0], "lang": lang, "layer": layer, "head": head}
        opening |= {"layer2": layer, "head2": head, "width": self.model.network.table.embedding_dim}
        return updated(View(), opening, self.model)

    def run(self, request: Request, on_token: Callable[[str], object] | None = None) -> Run:
        @cached(self._runs, condition=self._condition)
        def compute(request: Request) -> Run:
            with self._turn:
                return run_request(self.model, request, RECORDED, on_token)

        return compute(checked_request(request, self.model))

    def ranking(self, requests: Sequence[Request], progress: Progress = no_progress) -> DataFrame:
        @cached(self._rankings, condition=self._condition)
        def compute(*requests: Request) -> DataFrame:
            return rank_heads(self.model, requests, progress)

        return compute(*requests)


def default_name() -> str:
    return os.environ.get(MODEL_VARIABLE, BUNDLED_NAME)


_default = cached({}, condition=Condition())(Loaded)


class _Shelf(LRUCache[object, Loaded]):
    def __setitem__(self, key: object, model: Loaded) -> None:
        super().__setitem__(key, model)
        if platform.libc_ver()[0] == "glibc":  # it keeps the memory of a dropped model unless told not to
            ctypes.CDLL(None).malloc_trim(0)


_others = cached(_Shelf(MODELS_KEPT), condition=Condition())(Loaded)


def loaded(name: str) -> Loaded:
    """From disk only, since the name may come from a link."""
    if name.strip().replace("\\", "/").startswith("//"):  # on Windows, looking at it would call that host
        raise InputError(f"There is no model folder at {name}.", "no_folder", name=name)
    return (_default if name in (default_name(), BUNDLED_NAME) else _others)(name)


def warm_up() -> None:
    with suppress(InputError):  # the page will meet the same error, and show it
        default = loaded(default_name())
        default.model.run(default.examples[0], max_new_tokens=1)
    gc.freeze()  # torch's objects live for good, and the collector would pause to visit them all
