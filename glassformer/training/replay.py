"""CUDA graphs. Python takes longer to start a small model's kernels than a GPU takes to run them."""

from collections.abc import Callable

import torch
from torch import Tensor

from .batches import Batch


class Replay:
    """Records the kernels of `backward` once for each shape of batch, and from then on plays them back.

    They write to fixed addresses, so the gradients must be zeroed in place, and never replaced.
    """

    def __init__(self, backward: Callable[[Batch], Tensor]) -> None:
        self.backward = backward
        self.recorded: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Batch, Tensor]] = {}
        self.memory = torch.cuda.graph_pool_handle()
        self.stream = torch.cuda.Stream()

    def __call__(self, batch: Batch) -> Tensor:
        if batch.source.shape not in self.recorded:
            return self._record(batch)
        graph, inputs, loss = self.recorded[batch.source.shape]
        for name, tensor in vars(batch).items():
            if tensor is not None:
                getattr(inputs, name).copy_(tensor)
        graph.replay()
        return loss.clone()

    def _record(self, batch: Batch) -> Tensor:
        """Recording runs nothing, and may set nothing up, so the batch first goes through for real."""
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            first_loss = self.backward(batch)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self.memory, self.stream):
            self.recorded[batch.source.shape] = graph, batch, self.backward(batch)
        return first_loss
