"""The line under a sentence box that holds the model's output."""

from collections.abc import Sequence
from html import escape

from glassformer import Run

from .wording import Wording


def output_name(run: Run, say: Wording) -> str:
    if run.source_language and run.target_language:
        return f"{say.language_name(run.source_language)} → {say.language_name(run.target_language)}"
    if run.target_ids:
        return say("how.output" if run.source_ids else "how.continues")
    return say("how.filled" if run.blanks else "how.read")


def output_text(run: Run, say: Wording) -> str:
    if run.target_ids or run.blanks:
        return run.output or say("how.nothing")
    return say("how.tokens", count=len(run.source_ids))


def tags_html(tags: Sequence[str]) -> str:
    return "".join(f'<span class="tag changed">{escape(tag)}</span>' for tag in tags)


def output_html(name: str, texts: Sequence[str], tags: Sequence[str] = (), drawn: int = 0) -> str:
    """Of several texts, the one that is `drawn` below stands out."""
    shown = "".join(
        f'<span class="{"drawn" if index == drawn else "aside"}">{escape(text.replace(chr(10), "↵"))}</span>'
        + " " * (index < len(texts) - 1 and text[-1:].isascii())
        for index, text in enumerate(texts)
    )
    return (
        f'<div class="translation"><span class="tag">{escape(name)}</span>'
        f'<span data-testid="translation">{shown}</span>{tags_html(tags)}</div>'
    )
