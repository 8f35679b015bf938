"""The Streamlit app."""

from .classroom.room import FOLDER_VARIABLE, URL_VARIABLE, become_lecturer, classroom
from .server.addresses import EVERYWHERE, LOOPBACK, has_started, network_addresses, own_link
from .server.environment import MODEL_VARIABLE
from .server.origin import SameOriginSockets

__all__ = [
    "EVERYWHERE",
    "FOLDER_VARIABLE",
    "LOOPBACK",
    "MODEL_VARIABLE",
    "URL_VARIABLE",
    "SameOriginSockets",
    "become_lecturer",
    "classroom",
    "has_started",
    "network_addresses",
    "own_link",
]
