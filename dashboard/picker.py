"""The model picker. A download starts here, on a click, and nowhere else."""

import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Thread

import streamlit as st

import glassformer
from glassformer import InputError
from glassformer.pretrained import BUNDLED_NAME, model_name

from .catalogue import OFFERS, title
from .models import default_name
from .session import Session, change
from .wording import literal


@dataclass
class Download:
    """It has its own thread, so it goes on while the visitor does other things."""

    name: str
    done: Future[None] = field(default_factory=Future)
    progress: tuple[str, int, int] = ("", 0, 0)

    def fetch(self) -> None:
        try:
            glassformer.load(self.name, progress=lambda *progress: setattr(self, "progress", progress))
            self.done.set_result(None)
        except Exception as error:  # handed to the page, which would otherwise wait for ever
            self.done.set_exception(error)


def want(name: str, side: str, link: dict[str, str] | None = None) -> None:
    """For callbacks. `side` is the view's field for the model; `link` is the view to open with it."""
    change()
    if name := model_name(name):
        st.session_state.wanted = (name, (link or {}) | {side: name}, None)
        st.session_state[f"picker-{side}"] = False


def draw_picker(session: Session, side: str, current: str) -> None:
    say = session.say
    label = say("model.current", title=literal(title(current)))
    with st.popover(label, key=f"picker-{side}", on_change=change) as menu:
        if not menu.open:
            return
        if session.room and not session.is_lecturer:
            for name in dict.fromkeys([default_name(), BUNDLED_NAME, *session.room.board.models]):
                st.button(
                    literal(title(name)),
                    f"opened-{side}-{name}",
                    type="tertiary",
                    on_click=want,
                    args=(name, side),
                )
            st.caption(say("error.lecturers_model"))
            return
        for offer in OFFERS:
            size = say("model.size", megabytes=offer.megabytes) if offer.megabytes else say("model.bundled")
            about = say(
                "model.about", shape=say(f"shape.{offer.shape}"), layers=offer.layers, heads=offer.heads
            )
            text = f"**{offer.title}** :small[{about} · {size}]"
            st.button(text, type="tertiary", on_click=want, args=(offer.name, side))
        with (
            st.form(f"other-{side}", border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            key = f"name-{side}"
            st.text_input(say("model.other"), placeholder="Qwen/Qwen3-0.6B", key=key)
            st.form_submit_button(say("model.open"), on_click=lambda: want(st.session_state[key], side))
        st.caption(say("model.downloads"))


def offer_download(session: Session, error: InputError, side: str) -> None:
    """Say why a link's model did not open."""
    st.warning(session.say.error(error))
    if error.reason == "not_downloaded" and session.is_lecturer:
        st.button(
            session.say("model.download"),
            key=f"get-{side}",
            on_click=want,
            args=(error.details["name"], side, session.link),
        )


def open_wanted(session: Session) -> None:
    """Drawn last, so that the page is whole and in use while a download runs."""
    if "wanted" not in st.session_state:
        return
    name, changes, download = st.session_state.wanted
    try:
        if download is None:
            with st.spinner(session.say("model.opening")):
                session.load(name)
        else:
            _wait_for(download, session)
        change(**changes)
    except InputError as error:
        if error.reason not in ("not_downloaded", "damaged_file") or download or not session.is_lecturer:
            del st.session_state.wanted
            st.error(session.say.error(error))
            return
        download = Download(name)
        Thread(target=download.fetch, daemon=True).start()
        st.session_state.wanted = (name, changes, download)
        change()
    else:
        del st.session_state.wanted
    st.rerun()


def _wait_for(download: Download, session: Session) -> None:
    bar = st.empty()
    while not download.done.done():
        _, so_far, size = download.progress
        text = session.say(
            "model.progress", title=literal(title(download.name)), so_far=so_far / 1e6, size=size / 1e6
        )
        bar.progress(min(1.0, so_far / size) if size else 0.0, text)
        time.sleep(0.2)
    bar.empty()
    download.done.result()
