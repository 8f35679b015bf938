"""The square law, measured once on this machine."""

from threading import Condition

import streamlit as st
from cachetools import cached

from glassformer.core import Comparison, compare_costs
from glassformer.pictures.scenes.costs import cost_scene

from ..state.session import Session
from .canvas import show

LENGTHS = (256, 512, 768, 1024, 1536, 2048)


@cached({}, condition=Condition())
def measured() -> list[Comparison]:
    return [compare_costs(length) for length in LENGTHS]


def draw_costs(session: Session, stacked: bool) -> None:
    with st.spinner(session.say("cost.measuring")):
        costs = measured()
    show(session, cost_scene(costs, session.say, stacked))
    if stacked:
        st.caption(session.say("cost.method", difference=max(cost.difference for cost in costs)))
