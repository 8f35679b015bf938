"""How a loaded weight lies in memory. Its values are the same either way."""

from torch import Tensor

from glassformer.core import Transformer, by_columns


def laid_out(stored: Tensor, network: Transformer, path: str) -> Tensor:
    """In float32. The matrices that each step of decoding reads are quickest by columns."""
    is_for_decoding = network.decoder and stored.ndim == 2 and not path.startswith("encoder.")
    return by_columns(stored) if is_for_decoding else stored.float()
