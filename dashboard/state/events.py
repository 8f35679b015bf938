"""All that can happen to a visitor's state."""

from dataclasses import dataclass

from .view import Fields


@dataclass(frozen=True)
class Arrive:
    """By a link, a reload, or the back button."""

    link: Fields
    lang: str = "en"  # the browser's


@dataclass(frozen=True)
class Change:
    """By a widget or, with `seen`, by a click on a picture."""

    fields: Fields
    seen: int | None = None  # the fingerprint of the view that the picture was drawn for


@dataclass(frozen=True)
class Toggle:
    """A head or a link joins the list in a field, or leaves it."""

    name: str
    item: str
    seen: int | None = None


@dataclass(frozen=True)
class Follow:
    """The lecturer's view, as it is now."""

    fields: Fields


type Event = Arrive | Change | Toggle | Follow
