"""Reading and writing whole files safely."""

import os
from pathlib import Path


class CannotGoOn(Exception):
    """The message tells the user why."""


class FileProblem(CannotGoOn):
    """A file or pasted text cannot be used. The message names it, the place and the cause."""


def shown_path(path: str) -> str:
    """Name a file from the current folder, if it is below that."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise FileProblem(f"{name}: it is larger than the limit of {limit / 1e6:g} MB.")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise FileProblem(f"{path}: it is not a regular file.")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise FileProblem(f"{path}: {getattr(error, 'strerror', error)}.") from None
    check_size(str(path), len(data), limit)
    return data


def read_text(path: Path, limit: int) -> str:
    """Read UTF-8 as it is, a byte order mark included."""
    data = read_bytes(path, limit)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileProblem(f"{path}:{line}: it is not UTF-8 text; save it as UTF-8.") from None


def write_atomically(path: Path, text: str | bytes, *, sync: bool = True) -> None:
    """Replace the file in one step, keeping its permissions and any symlink to it. `sync` waits for the disk."""
    try:
        target = path.resolve()
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise FileProblem(f"{path}: it is read-only, or not a regular file.")
        temporary = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        try:
            with temporary.open("xb") as file:
                if target.exists():
                    temporary.chmod(target.stat().st_mode)
                file.write(text.encode() if isinstance(text, str) else text)
                file.flush()
                if sync:
                    os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise FileProblem(f"{path}: cannot write it: {getattr(error, 'strerror', error)}.") from None
