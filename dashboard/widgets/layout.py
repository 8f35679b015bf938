"""The parts that every page is laid out with. Their keys are the classes that frame.css styles."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def toolbar() -> DeltaGenerator:
    """The row above a page's picture."""
    return st.container(key="toolbar", horizontal=True, vertical_alignment="center")


def what_to_look_for(text: str) -> None:
    st.container(key="look-for").markdown(text)
