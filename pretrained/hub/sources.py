"""Where a checkpoint's files are: in a folder, in the Hub's cache on disk, or still on the Hub."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from httpx2 import HTTPError
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError
from tqdm import tqdm

from glassformer.errors import InputError

from ..folder import damaged

TIMEOUT_SECONDS = 8
Progress = Callable[[str, int, int], object]  # a file's name, its bytes so far, and its size


class Folder:
    def __init__(self, name: str) -> None:
        self.name = name

    def find(self, file: str) -> Path | None:
        path = Path(self.name, file)
        return path if path.is_file() else None

    def missing(self, files: str) -> InputError:
        return InputError(f"{self.name} has no {files}.", "incomplete", name=self.name, files=files)

    def need(self, *files: str) -> Path:
        """The first of these that is there."""
        if path := next(filter(None, map(self.find, files)), None):
            return path
        raise self.missing(" or ".join(files))

    def json(self, file: str) -> dict[str, Any]:
        """Empty if there is no such file."""
        path = self.find(file)
        try:
            return dict(json.loads(path.read_bytes())) if path else {}
        except (ValueError, TypeError) as error:
            raise damaged(Path(self.name, file)) from error


class Downloaded(Folder):
    """It never touches the network."""

    def find(self, file: str) -> Path | None:
        path = hub.try_to_load_from_cache(self.name, file)
        return Path(path) if isinstance(path, str) else None

    def missing(self, files: str) -> InputError:
        return InputError(f"{self.name} has not been downloaded.", "not_downloaded", name=self.name)


class Online(Folder):
    def __init__(self, name: str, progress: Progress | None) -> None:
        super().__init__(name)
        self.progress = progress
        self.found: dict[str, Path | None] = {}

    def missing(self, files: str) -> InputError:
        return self._absent() if files == "config.json" else super().missing(files)

    def _absent(self) -> InputError:
        message = f"There is no folder and no public model named {self.name}. Check the spelling."
        return InputError(message, "no_model", name=self.name)

    def find(self, file: str) -> Path | None:
        if file not in self.found:
            self.found[file] = self._download(file)
        return self.found[file]

    def _download(self, file: str) -> Path | None:
        try:
            # Asked first, because a download would retry for half a minute before it gave up.
            hub.get_hf_file_metadata(hub.hf_hub_url(self.name, file), timeout=TIMEOUT_SECONDS)
            return Path(str(hub.hf_hub_download(self.name, file, tqdm_class=self._bar(file))))
        except GatedRepoError as error:
            message = f"{self.name} is gated. Accept its terms on huggingface.co, then run: hf auth login"
            raise InputError(message, "gated", name=self.name) from error
        except (HTTPError, OSError) as error:
            status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
            if status == 404:
                return None
            if status in (401, 403):
                raise self._absent() from error
            cause = f"HTTP {status}" if status else getattr(error, "strerror", None) or type(error).__name__
            message = (
                f"Cannot download {self.name} ({cause}). Check the network, or set HF_ENDPOINT to a mirror."
            )
            raise InputError(message, "no_network", name=self.name, cause=cause) from error

    def _bar(self, file: str) -> Any:
        if self.progress is None:
            return None
        progress = self.progress

        class Bar(tqdm):
            def __init__(self, *, total: int = 0, initial: int = 0, **_: object) -> None:
                super().__init__(total=total, initial=initial, file=io.StringIO())

            def update(self, n: int = 1) -> None:
                super().update(n)
                progress(file, int(self.n), int(self.total or 0))

        return Bar
