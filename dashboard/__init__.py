"""The Streamlit app."""

from .launcher import launch
from .origin import SameOriginSockets

__all__ = ["SameOriginSockets", "launch"]
