"""The Streamlit app."""

from .launcher import launch
from .lecture import become_lecturer, classroom
from .origin import SameOriginSockets

__all__ = ["SameOriginSockets", "become_lecturer", "classroom", "launch"]
