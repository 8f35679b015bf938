"""The "Which heads matter?" part of the What if page."""

from collections.abc import Sequence
from concurrent.futures import wait
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from glassformer import InputError, Run
from glassformer.explaining.ranking import every_head
from glassformer.files.sentences import at_their_lines, read_sentences
from glassformer.pictures.scenes.ranking import HEADS_DRAWN, ranking_scene
from glassformer.pictures.wording import literal
from glassformer.running.checks import is_blank
from glassformer.running.request import Request

from ..classroom.room import STUDENT_WORK
from ..state.session import Session, change
from .canvas import show
from .long_work import Job, watch_progress

if TYPE_CHECKING:
    from pandas import DataFrame

HEADS_OFFERED = 3
PATIENCE_SECONDS = 0.4  # a quick ranking needs no progress bar


class SentenceFile(NamedTuple):
    """Kept by the session, since Streamlit drops an upload with its widget."""

    name: str
    content: bytes

    def sentences(self) -> dict[int, str]:
        """By line."""
        rows = read_sentences(Path(self.name), self.content)
        return {line: text for line, text in rows.items() if not is_blank(text)}


def draw_ranking(session: Session, run: Run) -> None:
    say, chart, file = session.say, st.container(), st.session_state.get("sentence_file")
    with st.container(horizontal=True, vertical_alignment="center"):
        if session.access.is_lecturer:
            _file_controls(session, file)
        try:
            sentences = file.sentences() if file else {1: run.text}
            requests = [run.request.for_text(text) for text in sentences.values()] if file else [run.request]
            job = _job(session, run, requests)
            if not job.done.done():
                with chart:
                    watch_progress(job, lambda done, total: say("ranking.progress", done=done, total=total))
                return
            with at_their_lines(sentences):
                table = job.done.result()
        except InputError as error:
            line = error.details.get("number")
            where = say("ranking.line", file=literal(file.name), line=line) if file and line else ""
            chart.error(where + say.error(error))
            return
        top = " ".join(f"{row.kind}.{row.layer}.{row.head}" for row in table[:HEADS_OFFERED].itertuples())
        switched_off = {"off": f"{session.view.switching.off} {top}", "lab": "heads"}
        st.button(say("ranking.switch_off", count=HEADS_OFFERED), on_click=change, kwargs=switched_off)
        over = say("ranking.sentences", count=len(requests)) if len(requests) > 1 else say("ranking.tokens")
        st.caption(say("ranking.method", shown=min(HEADS_DRAWN, len(table)), heads=len(table), over=over))
    with chart:
        show(session, ranking_scene(table, run, say, file.name if file else ""))


def _file_controls(session: Session, file: SentenceFile | None) -> None:
    say, key = session.say, f"upload-{hash(file)}"  # once a file is kept, a new, empty widget takes the next
    with st.popover(say("ranking.over_file")):
        st.file_uploader(
            say("ranking.file"), ["txt", "csv", "tsv", "xlsx"], key=key, on_change=_keep, args=[key]
        )
    if file:
        st.markdown(say("ranking.over", file=literal(file.name)), width="content")
        st.button(say("ranking.drop_file"), type="tertiary", on_click=_keep, args=[None])


def _keep(key: str | None) -> None:
    upload = st.session_state.get(key) if key else None
    st.session_state.sentence_file = upload and SentenceFile(upload.name, upload.getvalue())
    change()


def _job(session: Session, run: Run, requests: Sequence[Request]) -> Job[DataFrame]:
    """The one that is under way, if it is for the same work."""
    work = (
        len(every_head(session.model)) * max(len(run.source_ids), len(run.target_ids)) * session.loaded.size
    )
    if not session.access.is_lecturer and work > STUDENT_WORK:
        raise InputError("In a class, only the lecturer can start so much work.", "too_much")
    wanted = session.loaded.name, requests
    asked, job = st.session_state.get("ranking", (None, None))
    if asked != wanted:
        if job:
            job.cancel()
        job = Job(partial(session.loaded.ranking, requests))
        st.session_state.ranking = wanted, job
        wait([job.done], PATIENCE_SECONDS)
    return job
