"""What the positional encodings let the model see."""

import torch.nn.functional as F
from torch import Tensor


def similarity(table: Tensor) -> Tensor:
    """The cosine between every two positions' vectors. [length, width] -> [length, length]

    sin(a) sin(b) + cos(a) cos(b) = cos(a - b), so for sinusoids it depends on the offset alone.
    """
    unit = F.normalize(table, dim=-1)
    return unit @ unit.T
