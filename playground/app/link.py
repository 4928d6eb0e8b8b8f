"""The app's side of a live connection."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine import ServerSpec
from engine.render import Row
from engine.wording import counted
from playground.app.session import Session
from playground.app.work import Work
from playground.live.listing import with_source
from playground.live.reply import LiveProblem
from playground.live.target import Target
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened

if TYPE_CHECKING:
    from playground.live.client import Connection

_NOT_ON_THE_WIRE = "The library, types and policy are not on the wire: predictions assume text and what is shown here."
_FROM_THE_SOURCE = "The library, types and policy are those of the source."


def _connection_class() -> "type[Connection]":
    from playground.live.client import Connection

    return Connection


class Link:
    def __init__(self, session: Session, target: Target, source: ServerSpec | None, uris: tuple[str, ...]) -> None:
        self._session, self._target, self._source = session, target, source
        self._connection: Connection | None = None
        session.take_up(
            Work.begun(Opened(Workspace((source or ServerSpec())._replace(name=target.label, resources=()), uris))),
            "live",
        )

    def _say(self, text: str, role: str) -> None:
        self._session.status = [
            Row([], [(text, role)]),
            Row([], [(_FROM_THE_SOURCE if self._source else _NOT_ON_THE_WIRE, "dim")]),
        ]
        self._session.on_change()

    async def connect(self) -> None:
        self._say(f"Connecting to {self._target.label}…", "warn")
        await self.close()
        # The SDK takes half a second to import, during which keys must still be answered.
        self._connection = connection = (await asyncio.to_thread(_connection_class))(self._target)
        try:
            server = await connection.open()
        except LiveProblem as problem:
            self._say(f"✗ {problem} Reconnect is in Ctrl+P.", "bad")
            return
        session = self._session
        session.replies = {}
        server = (with_source(server, self._source) if self._source else server)._replace(
            library=session.server.library
        )
        if session.workspace != session.opened.workspace.on(server.library):
            session.commit(session.workspace._replace(server=server))
        else:
            statics = tuple(each.template for each in server.resources if "{" not in each.template)
            session.load(Opened(Workspace(server, session.workspace.uris or statics)))
        self._say(
            f"● {self._target.label}: {counted(len(server.resources), 'resource')}. Ctrl+R reads the selected URI.",
            "good",
        )

    async def read(self, uri: str) -> None:
        try:
            if self._connection is None:
                raise LiveProblem("Not connected yet.")
            self._say(f"Reading from {self._target.label}…", "warn")
            reply = await self._connection.read(uri)
        except LiveProblem as problem:
            self._say(f"✗ {problem} Reconnect is in Ctrl+P.", "bad")
        else:
            self._session.replies = {**self._session.replies, uri: reply}
            self._say(f"● {self._target.label}. Ctrl+R reads the selected URI.", "good")

    async def complete(self, template: str, name: str, value: str, others: dict[str, str]) -> Sequence[str]:
        return await self._connection.complete(template, name, value, others) if self._connection else ()

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()
