"""x W^T + b, where nearly all of a Transformer's time goes.

Torch ships two libraries for it. Its default takes twice as long as oneDNN on AMD processors.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

ON_X86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
ONE_DNN = getattr(torch.ops.mkldnn, "_linear_pointwise", None) if ON_X86 else None
WORTH_THE_CALL = 100_000  # multiplications


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    is_large = x.numel() * weight.size(0) > WORTH_THE_CALL
    if is_large and ONE_DNN and torch.is_inference_mode_enabled() and x.is_cpu and x.dtype == torch.float32:
        return ONE_DNN.default(x, weight, bias, "none", [], "")
    return F.linear(x, weight, bias)


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)
