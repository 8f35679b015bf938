"""What else has to change with a field, so that the view still means what it shows."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any
from zlib import crc32

from glassformer import InputError
from glassformer.pictures.badges import usual_head

from ..classroom.room import STUDENT_MOST
from .access import Access
from .view import FIELDS, NO_POSITIONS, PERSONAL, View

TEXT = {"text", "target", "to", "chat", "pair", "part", "together"}
AXES = {"kind", "unit", "model2", "text2", "part2", "kind2"}
CARRIED_OVER = {*PERSONAL, "page", "unit", "beside", "compare", "model2", "text2", "part2", "kind2"}
PINS = ("row", "key", "row2", "key2")


def fingerprint(view: View) -> int:
    """Of all that decides which token a position means."""
    fields = view.fields
    deciding = [fields[name] for name in sorted({"model", *TEXT, *AXES})]
    return crc32(ascii([*deciding, _is_shuffled(view)]).encode())


def consequences(old: View, new: View, named: Collection[str]) -> dict[str, Any]:
    """What was `named` in the change itself stands."""
    before = old.fields
    differs = {name for name, value in new.fields.items() if value != before[name]}
    follows: dict[str, Any] = {}
    if "lab" in differs and new.what_if.lab == "sparse":  # it changes self-attention
        follows["kind"] = "encoder"
    is_reordered = _is_shuffled(old) != _is_shuffled(new)
    leaves_words = "page" in differs and new.selection.unit == "words"  # only Attention merges tokens
    for happened, reset in (
        ("text" in differs, ["part", "together", "to", "target"]),
        ("together" in differs, ["part"]),
        ("text2" in differs, ["part2"]),
        ("model2" in differs, ["kind2"]),
        (differs & TEXT, NO_POSITIONS),
        (differs & AXES or follows or leaves_words, PINS),
        (is_reordered, [*PINS, "cut"]),
        ("layer" in named or "head" in named, ["mean"]),
    ):
        follows |= {name: FIELDS[name].default for name in reset} if happened else {}
    return {name: value for name, value in follows.items() if name not in named}


def carried_over(old: View, old_examples: Collection[str], opening: View) -> View:
    """To another model. What the visitor typed stays; an example gives way to one that suits it."""
    typed = set() if old.input.text in old_examples else {"text", "target", "pair"}
    return opening.changed(**{name: old.fields[name] for name in CARRIED_OVER | typed})


def within_reach(view: View, access: Access) -> View:
    """With no position past the end of its text, and nothing past a student's limits."""
    if access.is_limited:
        view = view.changed(**{name: min(view.fields[name], most) for name, most in STUDENT_MOST.items()})
    with suppress(InputError):  # the page will meet the same error, and show it
        view = _inside_its_run(view, access)
        if view.page == "attention" and view.second.compare:
            other = _inside_its_run(access.second_side(view), access)
            names = ["layer", "head", "row", "key", *["part"] * bool(view.second.text2.strip())]
            names += ["kind"] * bool(view.second.kind2)
            view = view.changed(**{f"{name}2": other.fields[name] for name in names})
    return view


def on_usual_heads(view: View, named: Collection[str], access: Access) -> View:
    """A head's number means nothing in another kind of attention."""
    for side in ("", "2") if view.page == "attention" else ():
        if [name for name in ("kind", "layer", "head") if name + side in named] == ["kind"]:
            with suppress(InputError):
                own = access.second_side(view) if side else view
                layer, head = usual_head(access.shown(own), own.selection.kind)
                view = view.changed(**{f"layer{side}": layer, f"head{side}": head})
    return view


def _inside_its_run(view: View, access: Access) -> View:
    if view.input.part:
        parts = view.requests(access.load(view.input.model).model)
        view = view.changed(part=min(view.input.part, len(parts) - 1))
    chosen = view.selection
    if not chosen.step and max(chosen.row, chosen.key) < 0:  # so the page runs it, and can show it writing
        return view
    run = access.shown(view)
    axes = run.axes(chosen.kind, words=chosen.unit == "words" and view.page == "attention")
    return view.changed(
        step=min(chosen.step, max(0, len(run.written_ids) - 1)),
        row=min(chosen.row, len(axes.queries) - 1),
        key=min(chosen.key, len(axes.keys) - 1),
    )


def _is_shuffled(view: View) -> bool:
    return "order" in view.switching.without.split()
