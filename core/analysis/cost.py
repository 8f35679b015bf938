"""What attention costs as the text grows, measured on this machine."""

import timeit
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..blockwise import blockwise_attention, whole_attention


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


class Comparison(NamedTuple):
    length: int
    whole: Cost
    blockwise: Cost
    difference: float  # the largest, between their results


class PeakMemory(TorchFunctionMode):
    """Counts the tensors that this thread makes, for as long as each lives."""

    def __init__(self) -> None:
        self.alive: dict[int, int] = {}
        self.peak = 0

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        if isinstance(result, Tensor):
            storage = result.untyped_storage()
            is_a_view = any(isinstance(arg, Tensor) and arg.untyped_storage() is storage for arg in args)
            if not is_a_view:
                self.alive[id(storage)] = storage.nbytes()
                weakref.finalize(storage, self.alive.pop, id(storage))
                self.peak = max(self.peak, sum(self.alive.values()))
        return result


def cost_of(work: Callable[[], object]) -> Cost:
    with PeakMemory() as memory:
        work()
    return Cost(min(timeit.repeat(work, number=1, repeat=3)), memory.peak)


@torch.inference_mode()
def compare_costs(length: int, size: int = 64) -> Comparison:
    """For one head of `size` dimensions, on random vectors."""
    q, k, v = torch.randn(3, length, size, generator=torch.Generator().manual_seed(0))
    whole, blockwise = partial(whole_attention, q, k, v), partial(blockwise_attention, q, k, v)
    return Comparison(length, cost_of(whole), cost_of(blockwise), float((whole() - blockwise()).abs().max()))
