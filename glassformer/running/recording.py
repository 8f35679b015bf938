"""One teacher-forced pass. The look-ahead mask makes it equal to the steps that wrote the text."""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from torch import Tensor

from glassformer.core import Probe, Transformer
from glassformer.errors import InputError

from .checks import check_type, listed


class Wanted(dict[str, Tensor]):
    """A record that keeps only the tensors that were asked for, and those that every run needs."""

    def __init__(self, patterns: Sequence[str]) -> None:
        always = ["*.weights", "*mask", "*.states", "logits"]
        self.is_wanted = re.compile("|".join(map(fnmatch.translate, [*patterns, *always]))).match
        self.offered: list[str] = []

    def __setitem__(self, name: str, tensor: Tensor) -> None:
        self.offered.append(name)
        if self.is_wanted(name):
            super().__setitem__(name, tensor)


class Recording:
    """The encoder's half comes first, so that writing can read its memory too."""

    def __init__(self, network: Transformer, probe: Probe, sources: Tensor, wanted: Sequence[str]) -> None:
        self.network = network
        self.patterns = [wanted] if isinstance(wanted, str) else listed("record", wanted, "names")
        for pattern in self.patterns:
            check_type("A name in record", pattern, str, "a str")
        self.record = Wanted(self.patterns)
        self.probe = replace(probe, record=self.record)
        self.memory = network.encode(sources, self.probe)

    def finish(self, targets: Tensor) -> list[dict[str, Tensor]]:
        """For each row of the batch, its tensors by name."""
        states = self.network.states(self.memory, targets, self.probe)
        # The logits take a fifth of BERT's time. Unless they are named, a run works them out when asked.
        if any(fnmatch.fnmatchcase("logits", pattern) for pattern in [*self.patterns, *self.probe.edits]):
            self.network.predict(states, self.probe)
        for pattern in self.probe.edits:
            if not fnmatch.filter(self.record.offered, pattern):
                raise unknown_name(pattern, self.record.offered)
        # What all rows share, such as the positions, has a batch axis of size 1.
        return [
            {name: tensor[row if len(tensor) > 1 else 0] for name, tensor in self.record.items()}
            for row in range(len(targets))
        ]


def unknown_name(name: str, names: Iterable[str]) -> InputError:
    nearest = get_close_matches(str(name), list(names), n=3, cutoff=0)
    return InputError(f"No tensor is named {name!r}. The nearest names are: {', '.join(nearest)}.")
