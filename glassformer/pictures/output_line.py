"""The line under a sentence box that holds the model's output."""

from collections.abc import Sequence
from html import escape

from glassformer.running.run import Run

from .wording import Wording

UNALIGNED_SHOWN = 6


def output_name(run: Run, say: Wording) -> str:
    if run.request.to and run.request.to != run.tokenizer.read(run.text).target_language:
        return say("how.asked", language=say.language_name(run.request.to))  # neither language is certain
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


def writing_html(so_far: str, say: Wording) -> str:
    return _line(say("how.writing"), _plain(f"{so_far}▍"), "")


def output_html(runs: Sequence[Run], say: Wording, tags: Sequence[str] = (), drawn: int = 0) -> str:
    """Of several sentences, the one that is `drawn` below stands out."""
    shown = "".join(
        f'<span class="{"drawn" if index == drawn else "aside"}">{_with_doubts(run, say)}</span>'
        + " " * (index < len(runs) - 1 and run.output[-1:].isascii())
        for index, run in enumerate(runs)
    )
    return _line(output_name(runs[drawn], say), shown, _doubt_tags(runs, say) + tags_html(tags))


def _line(name: str, output: str, tags: str) -> str:
    return (
        f'<div class="translation"><span class="tag">{escape(name)}</span>'
        f'<span data-testid="translation">{output}</span>{tags}</div>'
    )


def _plain(text: str) -> str:
    return escape(text.replace("\n", "↵"))


def _with_tip(style: str, text: str, tip: str) -> str:
    """The tip opens under a pointer, a finger or the keyboard's focus."""
    return f'<span class="{style}" tabindex="0" data-tip="{escape(tip)}">{_plain(text)}</span>'


def _with_doubts(run: Run, say: Wording) -> str:
    text, html, done = output_text(run, say), "", 0
    for start, end, token, probability, rivals in run.unsure:
        others = " · ".join(f"{rival} {chance:.0%}" for rival, chance in rivals)
        tip = say("doubt.rivals", token=token, probability=probability, rivals=others)
        html += _plain(text[done:start]) + _with_tip("unsure", text[start:end], tip)
        done = end
    return html + _plain(text[done:])


def _doubt_tags(runs: Sequence[Run], say: Wording) -> str:
    tags = ""
    if any(run.unsure for run in runs):
        tags += _with_tip("doubt unsure", say("doubt.unsure"), say("doubt.unsure_means"))
    if words := [word for run in runs for word in run.unaligned]:
        listed = " · ".join(words[:UNALIGNED_SHOWN]) + " …" * (len(words) > UNALIGNED_SHOWN)
        tags += _with_tip("doubt", say("doubt.unaligned", words=listed), say("doubt.unaligned_means"))
    return tags
