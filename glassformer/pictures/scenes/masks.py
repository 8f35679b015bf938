"""The masks as the model used them, and what they do to one head's scores."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from glassformer.core import attention_name
from glassformer.errors import InputError
from glassformer.running.passes import run_together
from glassformer.running.run import Run
from glassformer.running.switching import removable_parts

from ..maps import axes_of
from ..panels import Map, largest
from ..scene import Rerun, Scene, packed
from ..selection import Selection
from ..wording import Wording


class Padded(NamedTuple):
    """Sentences alone, and the same in one batch. The shortest is drawn, since it has the filler."""

    alone: Sequence[Run]
    batch: Sequence[Run]
    shown: int

    def change(self, selection: Selection) -> float:
        """The most that padding moved a weight of this layer."""
        unpadded, weights = (runs[self.shown].layers(selection.kind)[selection.layer] for runs in self[:2])
        return float((weights[:, : unpadded.size(1), : unpadded.size(2)] - unpadded).abs().max())


def key_count(run: Run, kind: str) -> int:
    return len(run.axes(kind).keys)


def in_one_batch(alone: Sequence[Run], selection: Selection) -> Padded:
    scores = f"{attention_name(selection.kind, selection.layer)}.*scores"
    lengths = [key_count(run, selection.kind) for run in alone]
    batch = run_together(alone[0].model, alone, [scores], alone[0].switches)
    return Padded(alone, batch, lengths.index(min(lengths)))


def longer_run(run: Run, kind: str, examples: Sequence[str], rerun: Rerun) -> Run | None:
    """To stand beside this one, so that this one gets the filler. None if no longer one fits."""

    def length(text: str) -> int:
        prompt = run.tokenizer.read(text)
        return len(prompt.source or prompt.start)

    own, shortest = length(run.text), min(examples, key=length)
    longer = sorted(
        (text for text in examples if length(text) > own), key=lambda text: abs(length(text) - own - 3)
    )
    requests = [run.request.for_text(text) for text in longer]
    # Last, the same text with an example after it. A translator may skip a sentence, so it gets an output.
    extended = run.request.for_text(f"{run.text} {shortest}", run.request.to)
    if kind == "decoder" and run.written_ids:
        extended = replace(extended, target=f"{run.output} {shortest}")
    for request in (*requests[:3], extended):
        with suppress(InputError):
            if key_count(other := rerun(request), kind) > key_count(run, kind):
                return other
    return None


def masks_scene(padded: Padded, selection: Selection, say: Wording) -> Scene:
    run, kind = padded.batch[padded.shown], selection.kind
    is_scaled = "scaling" in removable_parts(run.model) and "scaling" not in run.switches.without
    scores, masked, weights = (
        run[f"{attention_name(kind, selection.layer)}.{name}"][selection.head]
        for name in ("scores", "masked_scores", "weights")
    )
    axes, mask, score = axes_of(run, kind, say), run.mask(kind), say("canvas.score")
    stages = [
        Map(say("formula.usual" if is_scaled else "formula.unscaled"), scores, axes, score, signed=True),
        Map(say("canvas.stage_mask"), mask, axes, say("canvas.open"), mask),
        Map(say("canvas.stage_masked_scores"), masked, axes, score, mask, True, shared_limit=largest(scores)),
        Map(say("canvas.stage_weights"), weights, axes, say("canvas.weight"), mask),
    ]
    padding = f"{'decoder' if kind == 'decoder' else 'encoder'}.padding_mask"
    drawing = {
        "type": "masks",
        "batch": [
            {"tokens": each.axes(kind).keys, "real": each[padding].flatten().tolist(), "shown": each is run}
            for each in padded.batch
        ],
        "axes": axes,
        "formula": stages[0].title,
        "scores": packed(scores),
        "limit": stages[0].limit,
        "mask": packed(mask),
        "masked_scores": packed(masked),
        "weights": packed(weights),
    }
    beside = [say("export.beside", text=each.text) for each in padded.batch if each is not run]
    return Scene(drawing, stages, run, replace(selection.raw, mean=0), name="masks", remarks=beside)
