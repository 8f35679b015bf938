"""What is picked out of a run: the second argument of a scene."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from glassformer.core import attention_name


def one_of(*options: str) -> Any:
    """A field that a link or an option may set, to one of these. The first is its default."""
    return field(default=options[0], metadata={"options": options})


def between(least: float, default: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


def flag() -> Any:
    return between(0, 0, 1)


def position() -> Any:
    """Of a token; -1 is none."""
    return between(-1, -1, 511)


@dataclass(frozen=True)
class Selection:
    kind: str = one_of("cross", "encoder", "decoder")
    layer: int = between(0, 0, 999)
    head: int = between(0, 0, 999)
    mean: int = flag()  # 1 shows the layer as a whole, in place of the head
    unit: str = one_of("tokens", "words")
    measure: str = one_of("weights", "norms", "rollout")
    sinks: int = flag()  # 1 hides them
    block: str = one_of(
        "attention", "tokens", "embedding", "residual", "feed_forward", "last_residual", "output"
    )
    row: int = position()  # with `key`, the link that is pinned or worked out
    key: int = position()
    step: int = between(0, 0, 511)  # of decoding

    @property
    def stack(self) -> str:
        return "encoder" if self.kind == "encoder" else "decoder"

    @property
    def block_name(self) -> str:
        """What the names of the chosen block's tensors begin with."""
        if self.block in ("tokens", "embedding"):
            return f"{self.stack}.embedding"
        if self.block in ("attention", "residual"):
            return attention_name(self.kind, self.layer)
        return f"{self.stack}.{self.layer}.feed_forward"

    @property
    def raw(self) -> Self:
        """The model's own weights, token by token."""
        return replace(self, measure="weights", sinks=0, unit="tokens")
