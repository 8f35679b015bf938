"""The dashboard's entry point: `streamlit run dashboard/app.py`, or `glassformer`."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Route

from glassformer import InputError
from glassformer.dashboard import SameOriginSockets, become_lecturer, classroom, own_link


def main() -> None:
    import_module("glassformer.dashboard.frame").draw()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Outside a class every visitor may open folders and download models, so all must be on this machine.
    if st.get_option("server.address") not in ("127.0.0.1", "localhost") and not classroom():
        raise InputError("To listen beyond this machine, start with: glassformer --classroom")
    # Torch and the model load while the browser starts.
    threading.Thread(
        target=lambda: import_module("glassformer.dashboard.state.models").warm_up(), daemon=True
    ).start()
    if not st.get_option("server.headless"):
        address = own_link(st.get_option("server.address"), st.get_option("server.port"))
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield


app = st.App(
    main,
    lifespan=lifespan,
    routes=[Route("/lecturer/{key}", become_lecturer)],
    middleware=[Middleware(SameOriginSockets)],
)
