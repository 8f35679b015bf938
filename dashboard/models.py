"""Loaded models and their recent runs: shared by all visitors, never changed, and bounded in memory."""

import ctypes
import gc
import os
import platform
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Condition, Lock
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache, cached

import glassformer
from glassformer import InputError, Run
from glassformer.pretrained import BUNDLED_NAME

from .badges import clearest_head
from .catalogue import examples
from .launcher import MODEL_VARIABLE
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

    def run(self, text: str, on_token: Callable[[str], object] | None = None, **options: Any) -> Run:
        @cached(self._runs, condition=self._condition)
        def compute(text: str, **options: Any) -> Run:
            with self._turn:
                return self.model.run(text, record=RECORDED, on_token=on_token, **options)

        return compute(text, **options)

    def runs(self, view: View, on_token: Callable[[str], object] | None) -> list[Run]:
        """One, or one for each sentence of a paragraph."""
        options = view.run_options(self.model)
        self.model.read(view.text, options["to"], options["pair"])  # the limit holds for the text as a whole
        parts = [] if "target" in options or view.together else self.model.parts(view.text, options["to"])
        if len(parts) < 2:
            return [self.run(view.text, on_token, **options)]
        shown = min(view.part, len(parts) - 1)
        others = view.plain("").run_options(self.model)  # forced tokens and cut links are for the one on show
        return [
            self.run(part, None, **(options if index == shown else others) | {"to": to})
            for index, (part, to) in enumerate(parts)
        ]

    def ranking(self, texts: Sequence[str | Run], progress: Callable[[int, int], object]) -> "DataFrame":
        # A key that held the run itself would keep its tensors alive.
        key = tuple(
            repr((each.source_ids, each.target_ids, each.scored, each.switches))
            if isinstance(each, Run)
            else each
            for each in texts
        )

        @cached(self._rankings, key=lambda: key, condition=self._condition)
        def compute() -> "DataFrame":
            return self.model.rank_heads(texts, progress)

        return compute()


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
