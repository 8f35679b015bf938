"""The public face of a model. docs/api.md describes it; the work is done in running/ and explaining/."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING

from torch import Tensor

from glassformer.core import Edit, Head, Sampling, Switches
from glassformer.pretrained import Pretrained, Prompt, open_model

from .explaining.ranking import check_count, rank_heads
from .running.checks import check_type, listed
from .running.fast_products import use_fast_products
from .running.passes import check_tokens, run_request, run_together, trace_ids
from .running.progress import Progress, no_progress
from .running.prompts import read_prompt
from .running.request import Request
from .running.run import Run
from .running.switching import NO_SWITCHES, checked_switches, removable_parts
from .running.translating import Translation, translate
from .running.user_edits import checked_edits

if TYPE_CHECKING:
    from pandas import DataFrame


class Model(Pretrained):
    @property
    def removable(self) -> list[str]:
        """What `Switches(without=...)` can take from it."""
        return removable_parts(self)

    def run(
        self,
        text: str,
        *,
        target: str | None = None,
        to: str | None = None,
        pair: str | None = None,
        chat: bool = False,
        max_new_tokens: int | None = None,
        beam: int = 1,
        sampling: Sampling | None = None,
        prefix: Sequence[int] = (),
        off: Iterable[Head] = (),
        switches: Switches = NO_SWITCHES,
        edits: Mapping[str, Edit] | None = None,
        record: Sequence[str] = ("*",),
        on_token: Callable[[str], object] | None = None,
    ) -> Run:
        """Read `text`, write an output or force `target`, and record the tensors."""
        switches, named = checked_switches(switches, self, off), checked_edits(edits)
        request = Request(
            text, pair, to, chat, target, prefix, max_new_tokens, beam, sampling, switches, named
        )
        return run_request(self, request, record, on_token)

    def together(
        self, runs: Sequence[Run], record: Sequence[str] = ("*",), switches: Switches | None = None
    ) -> list[Run]:
        """The same texts and outputs again as one batch, under their own switches or these."""
        return run_together(self, runs, record, switches)

    def trace(
        self,
        source_ids: Sequence[int] = (),
        target_ids: Sequence[int] = (),
        *,
        switches: Switches = NO_SWITCHES,
        edits: Mapping[str, Edit] | None = None,
    ) -> dict[str, Tensor]:
        """One pass from token ids, with gradients. Every tensor by name, with its batch axis."""
        return trace_ids(self, source_ids, target_ids, checked_switches(switches, self), checked_edits(edits))

    def translate(
        self, lines: Sequence[str], *, to: str | None = None, beam: int = 1, progress: Progress = no_progress
    ) -> list[Translation]:
        """Many lines at once, with nothing recorded. Every line is checked before any is translated."""
        return translate(self, lines, to, beam, progress)

    def rank_heads(
        self,
        texts: str | Run | Sequence[str | Run],
        progress: Progress = no_progress,
        switches: Switches | None = None,
    ) -> DataFrame:
        """Each head's loss in log-probability per token when it is off. `switches` replace a run's own."""
        given = [texts] if isinstance(texts, str | Run) else listed("texts", texts, "texts or runs")
        check_count(len(given))
        for run in (each for each in given if isinstance(each, Run)):
            check_tokens(run, self)
        asked = [each.request if isinstance(each, Run) else Request(each) for each in given]
        if switches is not None:
            asked = [replace(each, switches=checked_switches(switches, self)) for each in asked]
        return rank_heads(self, asked, progress)

    def read(self, text: str, to: str | None = None, pair: str | None = None, chat: bool = False) -> Prompt:
        """The tokens that the model would be given."""
        return read_prompt(self, Request(text, pair, to, chat))


def load(
    model: str | PathLike[str] | None = None,
    *,
    download: bool = True,
    progress: Callable[[str, int, int], object] | None = None,
) -> Model:
    """The bundled translator, a folder, or a model on the Hub. See docs/models.md."""
    check_type("The model", model, str | PathLike | None, "a Hub name or a folder")
    opened = open_model(model, download, progress)
    use_fast_products(opened.network)
    return Model(**vars(opened))
