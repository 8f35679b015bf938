"""Every text of the interface, from wording.toml, in English or Chinese."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glassformer.errors import InputError

TEXTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
LANGUAGES = ("en", "zh")


@dataclass(frozen=True)
class Wording:
    language: str

    def __call__(self, key: str, /, **values: object) -> str:
        section, name = key.split(".")
        return str(TEXTS[section][name][LANGUAGES.index(self.language)].format(**values))

    def section(self, section: str) -> dict[str, str]:
        """Unfilled, for the canvas to fill as the pointer moves."""
        return {name: texts[LANGUAGES.index(self.language)] for name, texts in TEXTS[section].items()}

    def language_name(self, code: str) -> str:
        return self.section("language").get(code, code)

    def pair_of(self, languages: Sequence[str]) -> dict[str, str]:
        return dict(zip(("first", "second"), map(self.language_name, languages), strict=False))

    def error(self, error: InputError) -> str:
        """As Markdown."""
        if error.reason not in TEXTS["error"]:
            return literal(str(error))
        details = {
            name: literal(value) if isinstance(value, str) else value for name, value in error.details.items()
        }
        return self(f"error.{error.reason}", **details)


def literal(text: str) -> str:
    """For where Streamlit reads Markdown. In a code span, no link, emoji or formula comes to life."""
    if re.fullmatch(r"[^\W_]+(?:[^\W_]|[^\x00-\x7f]|[ ,?!'()]|-(?![->])|\.(?![a-zA-Z]))*", text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.split())} {fence}"
