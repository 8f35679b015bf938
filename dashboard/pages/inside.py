"""The architecture as a map; and for one block, its formula, its numbers and its source."""

import streamlit as st
import torch

from glassformer import Run

from .. import component
from ..inside.arithmetic import arithmetic_scene
from ..inside.blocks import Blocks
from ..inside.diagram import diagram_scene
from ..inside.sources import explained
from ..maps import Map, block_maps
from ..session import Session


def draw(session: Session, run: Run) -> None:
    view, say = session.view, session.say
    component.show(session, diagram_scene(run, view, say))
    formula, source = explained(session.model, view)
    adds_none = view.block == "embedding" and f"{view.block_name}.positions" not in run.recorded
    about = "no_position" if adds_none else view.block.removeprefix("last_")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.markdown(say(f"about.{about}"), width="stretch")
        st.markdown(f"${formula}$", width="content")
    picture(session, run)
    st.markdown(say("inside.source"))
    st.code(source, "python")


def maps(session: Session, run: Run) -> list[Map]:
    """For a figure: the chosen head's tensors, or the block's own."""
    view, say = session.view, session.say
    [full] = session.model.together([run], [f"{view.block_name}.*"], run.switches)
    return block_maps(full, view, say)


@torch.inference_mode()
def picture(session: Session, run: Run) -> None:
    view, say = session.view, session.say

    def in_full(run: Run) -> Run:
        """Runs are kept with little more than their attention, so this block's tensors are computed anew."""
        names = (
            ["*.feed_forward.sum", "*.feed_forward.normed"]
            if view.block == "output"
            else [f"{view.block_name}.*"]
        )
        return session.model.together([run], names, run.switches)[0]

    if view.block == "attention":
        scene = arithmetic_scene(in_full(run), view, say)
    elif view.block.endswith("residual"):
        other = session.run(
            view.plain(next((text for text in session.loaded.examples if text != run.text), run.text))
        )
        scene = {"layout": "stacked", "ledgers": Blocks(in_full(run), view, say).residual(in_full(other))}
    else:
        blocks = Blocks(run if view.block in ("tokens", "embedding") else in_full(run), view, say)
        scene = {
            "layout": "halves" if view.block == "output" else "stacked",
            "ledgers": getattr(blocks, view.block)(),
        }
    if view.page == "tour":  # a projector has no room for the asides
        scene["ledgers"] = [each for each in scene["ledgers"] if not each.get("aside")]
    component.show(session, {"type": "ledgers", **scene})
