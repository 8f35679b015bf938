"""Training on stage. It has a process of its own, so the pages stay quick and it can be stopped at once."""

import json
import subprocess
import sys
from collections.abc import Sequence
from threading import Lock, Thread

from glassformer.pictures.scenes.training import Report


class Stage:
    """There is one, which the whole class watches. It keeps the latest reports of each experiment."""

    def __init__(self) -> None:
        self.reports: dict[tuple[str, str], list[Report]] = {}  # by task and variant
        self.version = 0  # counts every change
        self.failure = ""
        self._process: subprocess.Popen[str] | None = None
        self._reader: Thread | None = None
        self._lock = Lock()

    @property
    def is_busy(self) -> bool:
        return bool(self._reader and self._reader.is_alive())

    def start(self, task: str, variants: Sequence[str]) -> None:
        with self._lock:
            self.stop()
            self.reports |= {(task, variant): [] for variant in variants}
            self.failure = ""
            self.version += 1
            command = [sys.executable, "-m", "glassformer.training.toys", task, *variants]
            self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            self._reader = Thread(target=self._read, args=(self._process, task), daemon=True)
            self._reader.start()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process and self._reader:
            process.kill()
            self._reader.join()

    def _read(self, process: subprocess.Popen[str], task: str) -> None:
        with process:
            for line in process.stdout or ():
                if line.endswith("\n"):  # or it was cut short by a stop
                    variant, report = json.loads(line)
                    self.reports[task, variant].append(report)
                    self.version += 1
        if process.returncode and process is self._process:
            self.failure = str(process.returncode)


STAGE = Stage()
