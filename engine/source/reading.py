"""What reading a source gives."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from engine.model.diagnostic import Diagnostic
from engine.model.spec import ServerSpec


class Found(NamedTuple):
    """One server."""

    name: str
    """That of the variable that holds it."""
    spec: ServerSpec
    notes: list[Diagnostic]
    files: set[str]
    """Those that have a part in it."""
    declared: str = ""
    """The library that the project's own files ask for, whatever environment there is."""


class Reading(NamedTuple):
    found: list[Found]
    other_notes: list[Diagnostic]
    """About no one server."""
    files: list[Path]
    """All that was read, which is what to watch."""
    texts: Mapping[str, str] = MappingProxyType({})
    """By file, as it was read."""
    unreadable: Sequence[Diagnostic] = ()
    """Those of `other_notes` that tell of a file which may hold a server."""

    @property
    def servers(self) -> dict[str, ServerSpec]:
        servers: dict[str, ServerSpec] = {}
        for each in self.found:
            servers[f"{each.name}_{len(servers) + 1}" if each.name in servers else each.name] = each.spec
        return servers

    @property
    def notes(self) -> list[Diagnostic]:
        notes = {*self.other_notes, *(note for each in self.found for note in each.notes)}
        return sorted(notes, key=lambda note: (note.line is None, note.file or "", note.line or 0, note.message))

    def of_file(self, path: str) -> "Reading":
        """Keep the servers that a file has a part in."""
        found = [each for each in self.found if path in each.files]
        notes = [each for each in self.other_notes if each.file == path]
        return self._replace(found=found, other_notes=notes, unreadable=())

    def joined(self, other: "Reading") -> "Reading":
        return Reading(
            self.found + other.found,
            self.other_notes + other.other_notes,
            self.files + other.files,
            {**self.texts, **other.texts},
            [*self.unreadable, *other.unreadable],
        )
