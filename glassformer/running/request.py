"""All that decides a run. Whatever runs the model again starts from it, so nothing is dropped on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from glassformer.core import Sampling, Switches
from glassformer.errors import InputError
from glassformer.pretrained import Pretrained

from .checks import check_decoding, token_ids
from .switching import NO_SWITCHES, checked_switches
from .user_edits import Edits


@dataclass(frozen=True)
class Request:
    """docs/api.md describes the fields, as the options of `model.run`."""

    text: str
    pair: str | None = None
    to: str | None = None
    chat: bool = False
    target: str | None = None
    prefix: Sequence[int] = ()
    max_new_tokens: int | None = None
    beam: int = 1
    sampling: Sampling | None = None
    switches: Switches = NO_SWITCHES
    edits: Edits = ()

    @property
    def rule(self) -> str:
        """How the output is chosen."""
        if self.target is not None:
            return "target"
        return f"beam {self.beam}" if self.beam > 1 else str(self.sampling or "greedy")

    def for_text(self, text: str, to: str | None = None) -> Request:
        """The same for another text, less all that belongs to this one."""
        switches = replace(self.switches, cut=())
        return replace(self, text=text, to=to, pair=None, target=None, prefix=(), switches=switches)


def checked_request(request: Request, model: Pretrained) -> Request:
    """In plain tuples and numbers, so that equal requests compare equal."""
    check_decoding(request.beam, request.sampling)
    prefix = token_ids("prefix", request.prefix, model)
    writes = request.target is not None or request.beam > 1 or request.sampling or prefix
    if writes and not model.network.decoder:
        raise InputError("This model has no decoder, so it writes nothing. For two sentences, use pair=.")
    return replace(
        request, prefix=prefix, beam=int(request.beam), switches=checked_switches(request.switches, model)
    )
