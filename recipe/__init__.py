"""How the bundled weights are made. docs/model-card.md has the commands."""

from pathlib import Path

HERE = Path(__file__).parent


def table(name: str) -> list[list[str]]:
    """The rows of one of our own tab-separated files."""
    return [line.split("\t") for line in (HERE / name).read_text("utf-8").splitlines()]
