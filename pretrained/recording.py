"""One teacher-forced pass. The look-ahead mask makes it equal to the steps that wrote the text."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor

from glassformer.core import Probe, Transformer

from .run import unknown_name


class Selection(dict[str, Tensor]):
    """A record that keeps only the tensors that were asked for, and those that every run needs."""

    def __init__(self, patterns: Sequence[str]) -> None:
        always = ["*.weights", "*mask", "*.states", "logits"]
        self.is_wanted = re.compile("|".join(map(fnmatch.translate, [*patterns, *always]))).match
        self.offered: list[str] = []

    def __setitem__(self, name: str, tensor: Tensor) -> None:
        self.offered.append(name)
        if self.is_wanted(name):
            super().__setitem__(name, tensor)


def recorded(
    network: Transformer, probe: Probe, sources: Tensor, targets: Tensor, wanted: Sequence[str]
) -> list[dict[str, Tensor]]:
    """For each row of the batch, its tensors by name."""
    patterns = [wanted] if isinstance(wanted, str) else wanted
    record = Selection(patterns)
    probe = replace(probe, record=record)
    states = network.states(sources, targets, probe)
    # The logits take a fifth of BERT's time. Unless they are named, the run works them out if they are read.
    if any(fnmatch.fnmatchcase("logits", pattern) for pattern in [*patterns, *probe.edits]):
        network.predict(states, probe)
    for pattern in probe.edits:
        if not fnmatch.filter(record.offered, pattern):
            raise unknown_name(pattern, record.offered)
    # What all rows share, such as the positions, has a batch axis of size 1.
    return [
        {name: tensor[row if len(tensor) > 1 else 0] for name, tensor in record.items()}
        for row in range(len(sources))
    ]
