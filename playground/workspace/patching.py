"""Writing changed templates back into a server's source."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from engine import ResourceSpec, limits
from engine.source import CannotPatch, Edit, edit_for, patched
from playground.workspace.files import FileProblem, read_bytes, shown_path, write_atomically
from playground.workspace.sources import read_project


class Patch(NamedTuple):
    path: Path
    before: bytes
    after: bytes

    def diff(self) -> list[str]:
        before, after = (data.decode("utf-8-sig", "replace").splitlines() for data in (self.before, self.after))
        name = shown_path(str(self.path)).lstrip("/")
        return list(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", n=1, lineterm=""))


def patches_for(changes: Iterable[tuple[ResourceSpec, ResourceSpec]], texts: Mapping[str, str]) -> Iterator[Patch]:
    """Work out each file's new bytes, or raise `CannotPatch`."""
    by_file: dict[str, set[Edit]] = {}
    for before, after in changes:
        edit = edit_for(before, after)
        by_file.setdefault(edit.place.file, set()).add(edit)
    for file, edits in by_file.items():
        data = read_bytes(Path(file), limits.SOURCE_BYTES)
        try:
            yield Patch(Path(file), data, patched(data, texts.get(file, ""), edits))
        except CannotPatch as error:
            raise CannotPatch(f"{shown_path(file)}: {error}") from None


def _templates(source: Path, library: str | None) -> Counter[str]:
    servers = read_project(source, library).servers.values()
    return Counter(each.template for server in servers for each in server.resources)


def apply(
    patches: list[Patch], changes: Iterable[tuple[ResourceSpec, ResourceSpec]], source: Path, library: str | None
) -> None:
    """Write the files, and read the source again. Unless just these templates have changed, all is put back."""
    wanted = _templates(source, library)
    for before, after in changes:
        wanted.update({before.template: -1, after.template: 1})
    for patch in patches:
        if read_bytes(patch.path, limits.SOURCE_BYTES) != patch.before:
            raise FileProblem(f"{shown_path(str(patch.path))}: it has changed since it was read; nothing was written.")
    written: list[Patch] = []
    try:
        for patch in patches:
            write_atomically(patch.path, patch.after)
            written.append(patch)
        if _templates(source, library) != +wanted:
            raise FileProblem(f"{source}: the change did not have just the intended effect, so it was taken back.")
    except FileProblem:
        for patch in written:
            write_atomically(patch.path, patch.before)
        raise
