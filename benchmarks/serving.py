"""Start a dashboard and a browser. The benchmarks and the browser tests share this."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, sync_playwright

from glassformer.dashboard import has_started

ROOT = Path(__file__).parent.parent
GLASSFORMER = ["-m", "glassformer", "--no-browser", "--port"]
CLASSROOM = ["-m", "glassformer", "--no-browser", "--classroom", "--address=127.0.0.1", "--port"]


def streamlit_run(script: Path, *flags: str) -> list[str]:
    return ["-m", "streamlit", "run", str(script), *flags, "--server.headless=true", "--server.port"]


class Server(NamedTuple):
    url: str
    port: int
    pid: int


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serve(
    command: Sequence[str], port: int = 0, environment: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """`command` is Python's arguments, up to the port."""
    port = port or free_port()
    arguments = [sys.executable, *command, str(port)]
    with subprocess.Popen(
        arguments, stdout=subprocess.DEVNULL, env={**os.environ, **(environment or {})}
    ) as process:
        try:
            if not has_started(process, port):
                raise RuntimeError(f"The server did not start: {arguments}")
            yield Server(f"http://127.0.0.1:{port}", port, process.pid)
        finally:
            process.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one on the PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
