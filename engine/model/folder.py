"""Where roots start: on the disk, or in a folder that is only imagined. Paths are resolved, never opened."""

import os
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple, Protocol

_MOST_LINKS = 40
_DEEP = 64


class Folder(Protocol):
    """Where relative roots start, and how paths resolve there."""

    def resolve(self, *parts: str) -> PurePath: ...


class DiskFolder(NamedTuple):
    path: str = "."

    def resolve(self, *parts: str) -> Path:
        """Nothing lies below what does not exist, and asking the disk about each step of a deep path is quadratic."""
        path = Path(self.path, *parts)
        first, rest = path.parts[:_DEEP], path.parts[_DEEP:]
        if rest and ".." not in rest and not os.path.lexists(start := Path(*first).resolve()):
            return start.joinpath(*rest)
        return path.resolve()

    def absolute(self, root: str) -> str:
        return str(Path(self.path, root).absolute())

    def way_from(self, other: "DiskFolder", root: str) -> str:
        """Write a root of this folder as one of another. An absolute root stays as it is."""
        if os.path.isabs(root) or self.resolve() == other.resolve():
            return root
        try:
            return Path(os.path.relpath(self.resolve(root), other.resolve())).as_posix()
        except ValueError:  # On Windows no relative path leads to another drive.
            return self.absolute(root)


class ImaginedFolder(NamedTuple):
    """A folder that exists only in memory, so that resolving tells nothing about this computer."""

    links: tuple[tuple[str, str], ...] = ()
    """Symlinks, each as its path within the folder and its target."""
    path: str = "/srv"

    def resolve(self, *parts: str) -> PurePosixPath:
        links = {PurePosixPath(self.path, link).parts[1:]: target for link, target in self.links}
        deepest = max(map(len, links), default=0)
        pending = list(reversed(PurePosixPath(self.path, *parts).parts))
        resolved: list[str] = []
        followed = 0
        while pending:
            part = pending.pop()
            if part.startswith("/"):
                resolved.clear()
            elif part == "..":
                del resolved[-1:]
            elif len(resolved) < deepest and (target := links.get((*resolved, part))):
                if (followed := followed + 1) > _MOST_LINKS:
                    raise RuntimeError("symlink loop")
                pending += reversed(PurePosixPath(target).parts)
            else:
                resolved.append(part)
        return PurePosixPath("/", *resolved)
