"""The model picker. A download starts here, on a click, and nowhere else."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from glassformer import InputError
from glassformer.pictures.wording import literal
from glassformer.pretrained import BUNDLED_NAME, is_on_disk, model_name

from ..server.download import Download
from ..state.catalogue import OFFERS, title
from ..state.events import Arrive, Change, Event
from ..state.models import default_name
from ..state.session import Session, browser_language, change, send
from ..state.view import Fields
from .long_work import watch_progress


@dataclass
class Wanted:
    name: str
    then: Event  # once it is open
    download: Download | None = None


def want(name: str, side: str, link: Fields | None = None) -> None:
    """For callbacks. `side` is the view's field for the model; `link` is the view to open with it."""
    _forget()
    if name := model_name(name):
        then = Arrive({**link, side: name}, browser_language()) if link else Change({side: name})
        st.session_state.wanted = Wanted(name, then)
        st.session_state[f"picker-{side}"] = False


def _forget() -> None:
    change()
    if (wanted := st.session_state.pop("wanted", None)) and wanted.download:
        wanted.download.cancel()


def draw_picker(session: Session, side: str, current: str) -> None:
    say = session.say
    label = say("model.current", title=literal(title(current)))
    with st.popover(label, key=f"picker-{side}", on_change=change) as menu:
        if not menu.open:
            return
        if session.access.room and not session.access.is_lecturer:
            for name in dict.fromkeys([default_name(), BUNDLED_NAME, *session.access.room.board.models]):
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
            if offer.megabytes and is_on_disk(offer.name):
                size = f":green[✓ {say('model.on_disk')}]"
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
    if error.reason == "not_downloaded" and session.access.is_lecturer:
        st.button(
            session.say("model.download"),
            key=f"get-{side}",
            on_click=want,
            args=(error.details["name"], side, session.state.link if side == "model" else None),
        )


def open_wanted(session: Session) -> None:
    """Drawn last, so that the page is whole and in use while a model opens."""
    if not (wanted := st.session_state.get("wanted")):
        return
    if wanted.download and not wanted.download.done.done():
        _show_download(session, wanted.name, wanted.download)
        return
    try:
        if wanted.download:
            wanted.download.done.result()
        with st.spinner(session.say("model.opening")):
            session.access.load(wanted.name)
    except InputError as error:
        is_missing = error.reason in ("not_downloaded", "damaged_file") and not Path(wanted.name).is_dir()
        if is_missing and not wanted.download and session.access.is_lecturer:
            wanted.download = Download(wanted.name)
            _show_download(session, wanted.name, wanted.download)
        else:
            del st.session_state.wanted
            st.error(session.say.error(error))
        return
    del st.session_state.wanted
    send(wanted.then)
    st.rerun()


def _show_download(session: Session, name: str, download: Download) -> None:
    def text(so_far: int, size: int) -> str:
        return session.say("model.progress", title=literal(title(name)), so_far=so_far / 1e6, size=size / 1e6)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container():
            watch_progress(download, text)
        st.button(session.say("model.cancel"), key="cancel-download", on_click=_forget)
