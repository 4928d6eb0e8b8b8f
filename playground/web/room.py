"""A room on disk: its link's token, its handout and a folder for each visitor. It outlives the server."""

import hashlib
import secrets
import shutil
from collections.abc import Container
from pathlib import Path
from typing import Any

from engine import limits
from playground.workspace.state import read_state_or_nothing, state_folder, write_state


def _rooms_of(subject: str) -> Path:
    """Another SOURCE gets other rooms, so that an old link never opens a new file."""
    return state_folder().absolute() / "rooms" / hashlib.sha256(subject.encode(errors="replace")).hexdigest()[:16]


def earlier_ports(subject: str) -> list[int]:
    """List the ports on which this SOURCE has a room, the latest first."""
    files = [file for file in _rooms_of(subject).glob("*/room.json") if file.parent.name.isdecimal()]
    return [int(file.parent.name) for file in sorted(files, key=lambda file: -file.stat().st_mtime)]


class Room:
    """Only one server can listen on a port, so only one ever has this room open."""

    def __init__(self, subject: str, port: int, handout: dict[str, Any], *, fresh: bool) -> None:
        self.folder = _rooms_of(subject) / str(port)
        if fresh:
            shutil.rmtree(self.folder, ignore_errors=True)
        saved = read_state_or_nothing(self.folder / "room.json")
        self.id = str(saved.get("id") or secrets.token_hex(6))
        self.token = str(saved.get("token") or secrets.token_urlsafe(12))
        self.handout = self.folder / "handout.json"
        write_state(self.folder / "room.json", {"id": self.id, "token": self.token})
        write_state(self.handout, handout)
        folders = sorted((each for each in self.folder.iterdir() if each.is_dir()), key=lambda f: f.stat().st_mtime)
        self.visitors = dict.fromkeys(each.name for each in folders)
        """Everyone who has a folder, the longest absent first."""
        self._seats: dict[str, int] = {}

    def seat_of(self, visitor: str) -> int:
        """A visitor's id is a secret, so the host knows each by the order of arrival."""
        return self._seats.setdefault(visitor, len(self._seats) + 1)

    def admit(self, visitor: str, present: Container[str]) -> Path:
        """Give a visitor's folder. Past the limit, that of the longest absent makes room."""
        self.visitors.pop(visitor, None)
        self.visitors[visitor] = None
        absent = (each for each in self.visitors if each not in present)
        if len(self.visitors) > limits.VISITORS_REMEMBERED and (gone := next(absent, None)):
            del self.visitors[gone]
            shutil.rmtree(self.folder / gone, ignore_errors=True)
        (self.folder / visitor).mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.folder / visitor
