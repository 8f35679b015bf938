"""Every text of the interface, from wording.toml, in English or Chinese."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from glassformer.errors import InputError

TEXTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
LANGUAGES = ("en", "zh")


@dataclass(frozen=True)
class Wording:
    language: str

    def __call__(self, key: str, **values: object) -> str:
        section, name = key.split(".")
        return str(TEXTS[section][name][LANGUAGES.index(self.language)].format(**values))

    def section(self, section: str) -> dict[str, str]:
        """Unfilled, for the canvas to fill as the pointer moves."""
        return {name: texts[LANGUAGES.index(self.language)] for name, texts in TEXTS[section].items()}

    def language_name(self, code: str) -> str:
        return self.section("language").get(code, code)

    def error(self, error: InputError) -> str:
        return (
            self(f"error.{error.reason}", **error.details) if error.reason in TEXTS["error"] else str(error)
        )
