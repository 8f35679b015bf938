"""A model's download. It has a process of its own, so that it can be stopped at once."""

import json
import subprocess
import sys
from concurrent.futures import Future
from threading import Thread

import glassformer
from glassformer import InputError


class Download:
    def __init__(self, name: str) -> None:
        self.done: Future[None] = Future()
        self.progress = 0, 0  # in bytes, of the file that is coming
        command = [sys.executable, "-m", __name__, name]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        Thread(target=self._read, daemon=True).start()

    def cancel(self) -> None:
        self._process.kill()

    def _read(self) -> None:
        failure = None
        with self._process as process:
            for line in process.stdout or ():
                match json.loads(line) if line.endswith("\n") else None:  # a kill may cut it short
                    case [int(so_far), int(size)]:
                        self.progress = so_far, size
                    case [str(message), str(reason), dict(details)]:
                        failure = InputError(message, reason, **details)
        if failure or process.returncode:
            self.done.set_exception(failure or InputError("The download ended early.", "download_ended"))
        else:
            self.done.set_result(None)


def _tell(*values: object) -> None:
    print(json.dumps(values, default=str), flush=True)


if __name__ == "__main__":
    try:
        glassformer.load(sys.argv[1], progress=lambda _, so_far, size: _tell(so_far, size))
    except InputError as error:
        _tell(str(error), error.reason, error.details)
