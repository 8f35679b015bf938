"""Where a checkpoint's files are: in a folder, in the Hub's cache on disk, or still on the Hub."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from httpx2 import ConnectError, ConnectTimeout, HTTPError
from huggingface_hub.errors import (
    CachedRepoTreeNotFoundError,
    GatedRepoError,
    HfHubHTTPError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from glassformer.errors import InputError

from ..folder import damaged

CONFIG = "config.json"
Progress = Callable[[str, int, int], object]  # a file's name, its bytes so far, and its size


class Folder:
    def __init__(self, name: str) -> None:
        self.name = name

    def find(self, file: str) -> Path | None:
        """None if the checkpoint has no such file."""
        path = Path(self.name, file)
        return path if path.is_file() else None

    def missing(self, files: str) -> InputError:
        return InputError(f"{self.name} has no {files}.", "incomplete", name=self.name, files=files)

    def need(self, *files: str) -> Path:
        """The first of these that is there."""
        if path := next(filter(None, map(self.find, files)), None):
            return path
        raise self.missing(" or ".join(files))

    @contextmanager
    def reading(self, file: str) -> Iterator[Path]:
        """Whatever goes wrong inside is blamed on this file."""
        path = self.need(file)
        try:
            yield path
        except InputError:
            raise
        except Exception as error:  # the tokenizers library raises nothing narrower
            raise damaged(Path(self.name, file)) from error

    def json(self, file: str) -> dict[str, Any]:
        """Empty if there is no such file."""
        if not self.find(file):
            return {}
        with self.reading(file) as path:
            return dict(json.loads(path.read_bytes()))


class Downloaded(Folder):
    """It never touches the network."""

    def find(self, file: str) -> Path | None:
        cached = hub.try_to_load_from_cache(self.name, file)
        if isinstance(cached, str):
            return Path(cached)
        # Other tools fill the cache too, with only the files that they need.
        if cached is None and self._may_be_on_the_hub(file):
            raise self.missing(file)
        return None

    def _may_be_on_the_hub(self, file: str) -> bool:
        try:
            return any(listed.path == file for listed in hub.get_cached_repo_tree(self.name))
        except CachedRepoTreeNotFoundError:
            return True

    def missing(self, files: str) -> InputError:
        message = f"{self.name} has not been downloaded, or not all of it."
        return InputError(message, "not_downloaded", name=self.name)


class Online(Folder):
    def __init__(self, name: str, progress: Progress | None) -> None:
        super().__init__(name)
        self.progress = progress
        self.found: dict[str, Path | None] = {}
        self._check_connection()

    def find(self, file: str) -> Path | None:
        if file not in self.found:
            self.fetch(file)
        return self.found[file]

    def fetch(self, file: str, again: bool = False) -> None:
        try:
            path = hub.hf_hub_download(self.name, file, force_download=again, tqdm_class=self._bar(file))
            self.found[file] = Path(path)
        except (HTTPError, OSError, ValueError) as error:
            # The library wraps most of the Hub's answers in advice of its own.
            cause = error if isinstance(error, HTTPError) else error.__cause__ or error
            if _status(cause) != 404 or file == CONFIG:
                raise self._explained(cause) from error
            self.found[file] = None
            self._note_absent(file)

    def _check_connection(self) -> None:
        """With no network, a download would retry for minutes. Any other trouble is left to its retries."""
        try:
            url = hub.hf_hub_url(self.name, CONFIG)
            hub.get_hf_file_metadata(url, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
        except (ConnectError, ConnectTimeout, ConnectionError) as error:
            raise self._explained(error) from error
        except HTTPError:
            pass

    def _note_absent(self, file: str) -> None:
        """As the library does, except behind a mirror whose 404 names no commit."""
        snapshot = self.need(CONFIG).parent
        notes = snapshot.parents[1] / ".no_exist" / snapshot.name
        with suppress(OSError):
            notes.mkdir(parents=True, exist_ok=True)
            (notes / file).touch()

    def _explained(self, error: BaseException) -> InputError:
        name, status = self.name, _status(error)
        if isinstance(error, GatedRepoError):
            message = f"{name} is gated. Accept its terms on huggingface.co, then run: hf auth login"
            return InputError(message, "gated", name=name)
        if status == 404 or isinstance(error, RepositoryNotFoundError):
            message = f"There is no folder and no public model named {name}. Check the spelling."
            return InputError(message, "no_model", name=name)
        cause = f"HTTP {status}" if status else getattr(error, "strerror", None) or type(error).__name__
        if status in (401, 403):
            advice = "Check your token with `hf auth whoami`, and any proxy or mirror."
            message = f"Access to {name} was denied ({cause}). {advice}"
            return InputError(message, "denied", name=name, cause=cause)
        message = f"Cannot download {name} ({cause}). Check the network, or set HF_ENDPOINT to a mirror."
        return InputError(message, "no_network", name=name, cause=cause)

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


def _status(error: BaseException) -> int | None:
    return error.response.status_code if isinstance(error, HfHubHTTPError) else None
