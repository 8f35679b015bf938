"""The dashboard's entry point: `streamlit run dashboard/app.py`, or `glassformer`."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware

from glassformer.dashboard import SameOriginSockets


def main() -> None:
    import_module("glassformer.dashboard.frame").draw()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Torch and the model load while the browser starts.
    threading.Thread(
        target=lambda: import_module("glassformer.dashboard.models").warm_up(), daemon=True
    ).start()
    if not st.get_option("server.headless"):
        address = f"http://127.0.0.1:{st.get_option('server.port')}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield


app = st.App(main, lifespan=lifespan, middleware=[Middleware(SameOriginSockets)])
