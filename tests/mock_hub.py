"""A Hub on loopback that serves the folders under one root, as owner/name."""

import hashlib
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "a" * 40


@contextmanager
def mock_hub(root, weights_delay=0.0, trouble=lambda path: None, is_mirror=False):
    """-> its address, and the list of what it was asked for. `trouble` may give a status to answer with."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            asked.append(self.path)
            repository, _, file = self.path.lstrip("/").partition("/resolve/")
            path = root / repository / file.partition("/")[2]
            content = path.read_bytes() if path.is_file() else b""
            status, code = (200, "") if content else (404, "EntryNotFound")
            if not (root / repository).is_dir():
                status, code = 401, "GatedRepo" if "gated" in repository else "RepoNotFound"
            if failure := trouble(self.path):
                status, code, content = failure, "", b""
            self.send_response(status)
            if status == 200 or not is_mirror:  # a mirror's errors are bare
                self.send_header("X-Error-Code", code)
                self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                time.sleep(weights_delay * (path.suffix == ".safetensors"))
                self.wfile.write(content)

        do_GET = do_HEAD = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()
