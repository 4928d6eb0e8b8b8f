"""`safe_join`, over the real file system or an imagined one."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath

from engine.model.folder import DiskFolder, Folder
from engine.model.policy import is_absolute_path
from engine.wording import clip, quoted

ESCAPE_MESSAGE = "The path leaves its root"
"""What an exported containment check raises, for the libraries that have no `safe_join`."""


class PathEscapeError(ValueError):
    """A joined path leaves its base folder."""


def join_within(folder: Folder, root: str, parts: Iterable[str]) -> PurePath:
    """Do what `safe_join` does, with `root` taken from `folder`."""
    parts = list(parts)
    for part in parts:
        if "\0" in part:
            raise PathEscapeError(f"{quoted(part)} holds a null byte")
        if is_absolute_path(part):
            raise PathEscapeError(f"{quoted(part)} is absolute")
    base = folder.resolve(root)
    target = folder.resolve(str(base), *parts)
    if not target.is_relative_to(base):
        looks_inside = PurePath(os.path.normpath(base.joinpath(*parts))).is_relative_to(base)
        how = "a symlink leads to" if looks_inside else "it resolves to"
        raise PathEscapeError(f"{how} {clip(str(target), 200)}, outside {base}")
    return target


def safe_join(base: str | Path, *parts: str) -> Path:
    """Join and resolve, symlinks included; raise `PathEscapeError` unless the result lies within `base`."""
    return Path(join_within(DiskFolder(), str(base), parts))
