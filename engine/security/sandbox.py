"""`safe_join`, over the real file system or an imagined one. Paths are only resolved, never opened."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple, Protocol

from engine.security.rules import is_absolute_path
from engine.template.syntax import Tree, Variable
from engine.wording import clip, quoted

_MOST_LINKS = 40


class PathEscapeError(ValueError):
    """A joined path leaves its base folder."""


class Folder(Protocol):
    """Where relative roots start, and how paths resolve there."""

    def resolve(self, *parts: str) -> PurePath: ...


class DiskFolder(NamedTuple):
    path: str = "."

    def resolve(self, *parts: str) -> Path:
        return Path(self.path, *parts).resolve()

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


PathPart = list[str | Variable]
"""Variables that share a path segment, with the literals between them."""


def path_parts(tree: Tree) -> list[PathPart]:
    """Group a template's path variables into the arguments of `safe_join`: `{dir}/{name}{.ext}` gives two."""
    parts: list[PathPart] = []
    for literal, slot in zip(tree.literals, tree.path_slots, strict=False):
        if parts and "/" not in literal and not is_segment_list([slot.variable]):
            parts[-1] += [literal + ("." if slot.variable.explode else ""), slot.variable]
        else:
            parts.append([slot.variable])
    return parts


def is_segment_list(part: PathPart) -> bool:
    """Tell whether the part is a lone `{/name*}`, whose items are joined one by one."""
    return len(part) == 1 and isinstance(part[0], Variable) and part[0].explode and part[0].operator == "/"


def item_separator(variable: Variable) -> str:
    return "." if variable.operator == "." else "/"


def path_arguments(tree: Tree, arguments: Mapping[str, object]) -> list[str]:
    """Give what a handler with these arguments passes to `safe_join`."""

    def items(variable: Variable) -> list[str]:
        value = arguments[variable.name]
        return [str(item) for item in value] if variable.explode and isinstance(value, Iterable) else [str(value)]

    joined: list[str] = []
    for part in path_parts(tree):
        if is_segment_list(part) and isinstance(part[0], Variable):
            joined += items(part[0])
        else:
            joined.append("".join(p if isinstance(p, str) else item_separator(p).join(items(p)) for p in part))
    return joined
