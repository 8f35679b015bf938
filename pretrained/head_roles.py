"""What a model's heads were found to do on corpora. It is kept beside the weights, in roles.json."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from .folder import CONFIG, WEIGHTS, damaged

FORMAT = 1
ROLES = "roles.json"


@dataclass(frozen=True)
class Finding:
    role: str
    corpus: str
    kind: str  # of attention
    language: str  # of the sentence that gives the keys
    layer: int
    head: int
    score: float
    baseline: float
    cases: int
    beats_baseline: bool


def _weights_hash(folder: Path) -> str:
    return str(json.loads((folder / CONFIG).read_bytes())["sha256"][WEIGHTS])


def save_findings(findings: Sequence[Finding], folder: Path) -> None:
    content = {
        "glassformer_format": FORMAT,
        "weights": _weights_hash(folder),
        "findings": list(map(asdict, findings)),
    }
    draft = folder / f"{ROLES}.draft"
    draft.write_text(json.dumps(content, indent=1) + "\n")
    draft.replace(folder / ROLES)


def load_findings(folder: Path) -> list[Finding]:
    """Findings about other weights say nothing about these, and are passed over."""
    if not (folder / ROLES).exists():
        return []
    try:
        content = json.loads((folder / ROLES).read_bytes())
        current = content["glassformer_format"] == FORMAT and content["weights"] == _weights_hash(folder)
        return [Finding(**finding) for finding in content["findings"]] if current else []
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder / ROLES) from error
