"""The dashboard in a desktop window. The window needs the main thread, so the server has its own process."""

import subprocess
import sys

from glassformer.dashboard import LOOPBACK, has_started, own_link
from glassformer.errors import InputError

ADVICE = 'In the clone, run: pip install ".[window]"'


def open_window(port: int) -> None:
    try:
        import webview
    except ImportError as error:
        raise InputError(f"--window needs pywebview. {ADVICE}") from error
    # The server reads its standard input only to learn that this process has gone, however it went.
    command = [sys.executable, "-m", f"{__name__}_server", "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as server:
        if not has_started(server, port):
            raise InputError("The server did not start.")
        webview.settings["ALLOW_DOWNLOADS"] = True
        webview.create_window(
            "Glassformer", own_link(LOOPBACK, port), width=1366, height=800, text_select=True
        )
        try:
            webview.start()
        except webview.WebViewException as error:
            raise InputError(f"No window could be opened: {error} {ADVICE}") from error
