"""The numbers of the chosen block."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from glassformer.running.passes import run_together
from glassformer.running.run import Run

from ...panels import Map, Panel
from ...scene import Drawing, Rerun, Scene, drawn_ledger
from ...selection import Selection
from ...wording import Wording
from .arithmetic import worked_out
from .blocks import Blocks

# The parts whose loss makes a block's usual description untrue.
PARTS_OF = {"embedding": {"positions"}, "residual": {"residuals", "norm"}, "feed_forward": {"feed_forward"}}


def about_block(run: Run, selection: Selection, say: Wording) -> str:
    block = selection.block.removeprefix("last_")
    if block == "embedding" and f"{selection.block_name}.positions" not in run.recorded:
        return say("about.no_position")
    return say(
        "about.switched" if PARTS_OF.get(block, set()) & set(run.switches.without) else f"about.{block}"
    )


@torch.inference_mode()
def block_scene(
    run: Run, selection: Selection, say: Wording, examples: Sequence[str], rerun: Rerun, asides: bool = True
) -> Scene:
    def in_full(run: Run) -> Run:
        """Runs are kept with little more than their attention, so this block's tensors are computed anew."""
        lens = ["*.feed_forward.sum", "*.feed_forward.normed"]
        return run_together(run.model, [run], lens if block == "output" else [f"{selection.block_name}.*"])[0]

    block = selection.block
    maps: list[Map] = []
    drawing: Drawing = {"layout": {"attention": "arithmetic", "output": "halves"}.get(block, "stacked")}
    blocks = Blocks(run if block in ("tokens", "embedding") else in_full(run), selection, say)
    if block == "attention":
        picker, controls, ledgers = worked_out(blocks.run, selection, say)
        maps, drawing = [picker], drawing | controls
    elif block.endswith("residual"):
        other = next((text for text in examples if text != run.text), run.text)
        ledgers = blocks.residual(in_full(rerun(run.request.for_text(other))))
    else:
        ledgers = getattr(blocks, block)()
    ledgers = [each for each in ledgers if asides or not each.options.get("aside")]
    drawing |= {"type": "ledgers", "ledgers": list(map(drawn_ledger, ledgers))}
    name = f"inside_{block.removeprefix('last_')}"
    # In a figure, the head's queries have room beside its map.
    panels: list[Panel] = [
        *maps,
        *sorted(ledgers, key=lambda each: bool(maps) and not each.options.get("aside")),
    ]
    return Scene(drawing, panels, run, replace(selection.raw, mean=0), name=name)
