"""The probe: one argument through which every intermediate tensor can be read or changed.

A model holds weights and nothing about a run, so many threads can share it. All that belongs to
one run travels in its probe. A block computes on one line, and on the next calls `x = probe("name", x)`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from torch import Tensor

Edit = Callable[[Tensor], Tensor]


def no_dropout(x: Tensor) -> Tensor:
    return x


@dataclass(frozen=True, slots=True)
class Probe:
    # Keyed by name, such as "decoder.1.cross.weights", or by pattern, such as "encoder.*.scores".
    edits: Mapping[str, Edit] = field(default_factory=dict)
    # Filled with every tensor, by name. None records nothing.
    record: dict[str, Tensor] | None = None
    dropout: Edit = no_dropout  # only the trainer has any, so a model has no training mode to be left in
    prefix: str = ""

    def __call__(self, name: str, tensor: Tensor) -> Tensor:
        """Apply the edits that match, record the result, and hand it back to the model."""
        name = self.prefix + name
        for pattern, edit in self.edits.items():
            if fnmatchcase(name, pattern):
                tensor = edit(tensor)
        if self.record is not None:
            self.record[name] = tensor
        return tensor

    def within(self, scope: str | int) -> Probe:
        """The same probe, for the names inside one part of the model."""
        if self.record is None and not self.edits:
            return self
        return Probe(self.edits, self.record, self.dropout, f"{self.prefix}{scope}.")


NO_PROBE = Probe()
