"""A class: who the lecturer is, what they show, and which models they opened.

All of it is kept in one folder, so that several servers can share it.
"""

import json
import os
import secrets
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from glassformer.errors import InputError

FOLDER_VARIABLE, URL_VARIABLE = "GLASSFORMER_CLASS_FOLDER", "GLASSFORMER_CLASS_URL"
COOKIE = "glassformer-lecturer"
FORMAT = 1
DAY = 86_400

# What one request of a student may ask for.
STUDENT_TOKENS = 64
STUDENT_MOST = {"beam": 4, "new": 20, "width": 256, "length": 128}
STUDENT_WORK = 3e10  # heads x tokens x weights, when ranking heads; the bundled model always fits


@dataclass
class Board:
    format: int = FORMAT
    leading: bool = True
    view: dict[str, Any] = field(default_factory=dict)
    models: list[str] = field(default_factory=list)


class Classroom:
    def __init__(self, folder: Path, url: str) -> None:
        self.url = url
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._board, self._lock, secret = folder / "board.json", FileLock(folder / "lock"), folder / "secret"
        with self._lock:
            if not secret.exists():
                secret.touch(0o600)
                secret.write_text(secrets.token_urlsafe(24))
            if not self._board.exists():
                self._board.write_text(json.dumps(asdict(Board())))
        self.secret = secret.read_text().strip()
        if len(self.secret) < 16:
            raise InputError(f"{secret} is too short to be a secret. Delete it, and a new one is made.")

    def admits(self, key: str) -> bool:
        return secrets.compare_digest(key.encode(errors="replace"), self.secret.encode())

    @property
    def board(self) -> Board:
        with self._lock.acquire(poll_interval=0.002):  # Windows cannot replace a file that is being read
            return Board(**json.loads(self._board.read_text()))

    def post(self, **changes: Any) -> None:
        with self._lock:
            before = asdict(self.board)
            if before | changes != before:
                draft = self._board.with_suffix(".draft")
                draft.write_text(json.dumps(before | changes))
                draft.replace(self._board)


@cache
def classroom() -> Classroom | None:
    folder = os.environ.get(FOLDER_VARIABLE)
    return Classroom(Path(folder), os.environ.get(URL_VARIABLE, "")) if folder else None


async def become_lecturer(request: Request) -> Response:
    """The secret moves into a cookie, so that it never stands in an address on the projector."""
    room, key = classroom(), request.path_params["key"]
    if not room or not room.admits(key):
        return PlainTextResponse("This is not the lecturer's link. 这不是教师链接。", 403)
    response = RedirectResponse("/")
    response.set_cookie(COOKIE, key, DAY, httponly=True, secure=request.url.scheme == "https")
    return response
