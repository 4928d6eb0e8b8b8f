"""The folder in which the app keeps drafts, progress and settings."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine import limits
from playground.workspace.files import FileProblem, read_bytes, write_atomically


def state_folder() -> Path:
    if chosen := os.environ.get("URI_PLAYGROUND_STATE"):
        return Path(chosen)
    from platformdirs import user_state_path

    return user_state_path("uri-playground")


def write_state(file: Path, data: object) -> None:
    with suppress(OSError):  # The write below names the cause.
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(file, json.dumps(data), sync=False)  # Written between keys, which must not wait for a disk.


def read_state(file: Path) -> dict[str, Any]:
    try:
        data = json.loads(read_bytes(file, 8 * limits.WORKSPACE_BYTES))
    except (ValueError, RecursionError) as error:
        raise FileProblem(f"{file}: it is damaged: {error}.") from None
    if not isinstance(data, dict):
        raise FileProblem(f"{file}: it is damaged.")
    return data


def read_state_or_nothing(file: Path) -> dict[str, Any]:
    with suppress(FileProblem):
        return read_state(file)
    return {}


class Settings:
    """A few switches that are nice to remember and harmless to lose."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._values = read_state_or_nothing(folder / "settings.json")

    def get(self, name: str, default: bool) -> bool:
        return bool(self._values.get(name, default))

    def set(self, name: str, value: bool) -> None:
        if self._values.get(name) != value:
            self._values[name] = value
            with suppress(FileProblem):
                write_state(self.folder / "settings.json", self._values)
