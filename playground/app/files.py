"""Opening, saving and keeping work. A visitor's version has no way to name a file on this machine."""

import asyncio
import io
import re
import textwrap
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine import ServerSpec
from engine.render.text import Line
from engine.security.sandbox import Folder, ImaginedFolder
from engine.wording import counted
from playground.app import prompts
from playground.workspace.drafts import RECENT, Draft, Drafts
from playground.workspace.files import FileProblem
from playground.workspace.model import BOOKSHOP, Workspace
from playground.workspace.sources import Opened, open_text

if TYPE_CHECKING:
    from playground.app.screen import MainScreen

Option = tuple[Line, Callable[[], object]]


class Files:
    folder: Folder

    def __init__(self, screen: "MainScreen", state: Path) -> None:
        self._screen, self._session = screen, screen.session
        self._drafts = Drafts(state)
        self._kept: Workspace | None = None
        self._given_up: Workspace | None = None
        self._warned = False

    def begin(self, opened: Opened | None) -> None:
        if opened is None and (latest := self._drafts.latest()):
            self._session.load(latest[0], unsaved=latest[1])
        elif opened is None:
            self._session.load(self._session.opened._replace(workspace=self._here(self._session.workspace)))

    def keep(self) -> None:
        """Write the draft that outlives a quit or a kill."""
        session = self._session
        if not session.dirty:
            self._drafts.discard()
            self._kept = None
        elif session.workspace is not self._kept:
            try:
                self._drafts.keep(session.opened._replace(workspace=session.workspace))
                self._kept = session.workspace
            except FileProblem as problem:
                if not self._warned:
                    self._warned = True
                    prompts.tell(self._screen, f"Unsaved work cannot be kept, so save it yourself. {problem}", "error")

    def close(self) -> None:
        self._screen.keeping.flush()
        self._drafts.close()

    def _here(self, workspace: Workspace) -> Workspace:
        return workspace._replace(server=workspace.server._replace(folder=self.folder))

    def may_leave(self) -> bool:
        """Tell whether the work is safe. If no draft could be written, say so once before letting it go."""
        self._screen.keeping.flush()
        session = self._session
        if self._screen.mode == "course" or not session.dirty or session.workspace is self._given_up:
            return True
        self.keep()
        if session.workspace is not self._kept:
            self._given_up = session.workspace
            prompts.tell(self._screen, "No draft could be written. Save first, or do that again to discard.", "error")
        return session.workspace is self._kept

    def _switch(self, get: Callable[[], Opened], *, unsaved: bool = False) -> None:
        if not self.may_leave():
            return
        try:
            opened = get()
        except FileProblem as problem:
            prompts.tell(self._screen, str(problem), "error")
            return
        if self._session.workspace is self._kept:
            prompts.tell(self._screen, "Your unsaved work is kept; Ctrl+O lists it.")
        self._session.load(opened, unsaved=unsaved)

    def _start(self, get: Callable[[], Opened], *, unsaved: bool = False) -> None:
        """Open other work, leaving this work's draft behind."""

        def fresh() -> Opened:
            opened = get()
            self._drafts.close()
            return opened if opened.path else opened._replace(workspace=self._here(opened.workspace))

        self._switch(fresh, unsaved=unsaved)

    def open_pasted(self, text: str) -> None:
        self._start(partial(open_text, textwrap.dedent(re.sub(r"\r\n?", "\n", text))), unsaved=True)

    async def open(self) -> None:
        options: list[Option] = [
            *self._own_options(),
            ([("Paste a workspace or a server's source…", "")], self._paste),
            ([("The bookshop example", "")], lambda: self._start(partial(Opened, BOOKSHOP))),
            ([("An empty playground", "")], lambda: self._start(partial(Opened, Workspace(ServerSpec())))),
            *filter(None, map(self._draft_option, self._drafts.others()[:RECENT])),
        ]
        if (action := await prompts.choose(self._screen, "Open", options)) and asyncio.iscoroutine(result := action()):
            await result

    def _own_options(self) -> list[Option]:
        return []

    def _draft_option(self, draft: Draft) -> Option | None:
        with suppress(FileProblem):
            opened = draft.open()
            server = opened.workspace.server
            when = time.strftime("%d %b %H:%M", time.localtime(draft.modified))
            first = server.resources[0].template[:40] if server.resources else ""
            name = opened.path.name if opened.path else server.name[:40]
            line = [
                (f"Unsaved: {name}", ""),
                (f"  {when}, {counted(len(server.resources), 'resource')}  {first}", "dim"),
            ]
            return line, partial(self._switch, partial(self._drafts.resume, draft), unsaved=True)
        return None

    async def _paste(self) -> None:
        from playground.app.dialogs.simple import PasteDialog

        if text := await self._screen.app.push_screen_wait(PasteDialog()):
            self.open_pasted(text)

    async def switch_server(self) -> None:
        opened = self._session.opened
        options = [
            ([(name, "bold"), (f"  {counted(len(s.resources), 'resource')}", "dim")], name)
            for name, s in opened.servers
        ]
        if len(options) < 2:
            prompts.tell(self._screen, "There is only one server here.")
        elif name := await prompts.choose(self._screen, "Server", options):
            chosen = opened._replace(workspace=Workspace(opened.workspace.server, self._session.workspace.uris)).choose(
                name
            )
            self._start(lambda: chosen, unsaved=chosen.path is None)

    def _file_name(self) -> str:
        path = self._session.opened.path
        stem = (
            path.name.partition(".")[0]
            if path
            else re.sub(r"\W+", "-", self._session.server.name.lower(), flags=re.ASCII)
        )
        return f"{stem.strip('-')[:60] or 'playground'}.uris.toml"

    async def save(self, *, ask: bool = False) -> None:
        raise NotImplementedError

    async def save_export(self, name: str, code: str) -> None:
        raise NotImplementedError


class VisitorFiles(Files):
    folder = ImaginedFolder()

    def keep(self) -> None:
        super().keep()
        self._drafts.prune()

    async def save(self, *, ask: bool = False) -> None:
        from playground.workspace.saving import to_toml  # tomlkit is slow to import.

        await self.save_export(self._file_name(), to_toml(self._session.workspace, self._session.opened.text))

    async def save_export(self, name: str, code: str) -> None:
        self._screen.app.deliver_binary(
            io.BytesIO(code.encode()), save_directory="/", save_filename=name, mime_type="text/plain"
        )
        prompts.tell(self._screen, f"Downloading {name}.")
