"""The Streamlit app."""

from .launcher import has_started, launch, own_link
from .lecture import become_lecturer, classroom
from .origin import SameOriginSockets

__all__ = ["SameOriginSockets", "become_lecturer", "classroom", "has_started", "launch", "own_link"]
