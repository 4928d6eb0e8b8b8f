"""Opening and keeping work: all that is the same in a terminal and in a browser."""

import asyncio
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from engine import ServerSpec
from engine.model import DiskFolder, Folder
from engine.render import Line
from engine.wording import counted
from playground.app.session import Session
from playground.app.ui import Ui, confirm
from playground.workspace.drafts import RECENT, Draft, Drafts, Resumed
from playground.workspace.files import FileProblem
from playground.workspace.model import BOOKSHOP, Place, Workspace
from playground.workspace.pasted import Pasted, classify
from playground.workspace.sources import Opened, open_pasted

Option = tuple[Line, Callable[[], object]]
Writer = Callable[[DiskFolder | None], str]
"""Writes a file's text for the folder that it will be in, if that is known."""


class Files(ABC):
    folder: Folder
    """Where the roots of work that is in no file start."""

    def __init__(self, session: Session, ui: Ui, drafts: Drafts) -> None:
        self._session, self._ui, self._drafts = session, ui, drafts
        self._kept: Workspace | None = None
        self._given_up: Workspace | None = None
        self._warned = False

    @abstractmethod
    def begin(self, opened: Opened | None) -> None:
        """Take up the last work, unless the app was started on something else."""

    @abstractmethod
    async def save(self, *, ask: bool = False) -> None: ...

    @abstractmethod
    async def save_export(self, name: str, write: Writer) -> None: ...

    @abstractmethod
    def _own_options(self) -> list[Option]: ...

    # Keeping.

    def keep(self) -> None:
        """Write the draft that outlives a quit or a kill."""
        if self._session.mode == "course":
            return
        try:
            self._write_draft()
            self._kept = self._session.workspace
        except FileProblem as problem:
            if not self._warned:
                self._warned = True
                self._ui.tell(f"Unsaved work cannot be kept, so save it yourself. {problem}", "error")

    def _write_draft(self) -> None:
        session = self._session
        if not session.dirty:
            self._drafts.discard()
        elif session.workspace is not self._kept:
            self._drafts.keep(session.work.as_edited, session.work.place)

    def close(self) -> None:
        self.keep()
        self._drafts.close()

    def may_leave(self) -> bool:
        """Tell whether the work is safe. If no draft could be written, say so once before letting it go."""
        session = self._session
        self.keep()
        if session.mode == "course" or not session.dirty or session.workspace is self._kept:
            return True
        if session.workspace is self._given_up:
            return True
        self._given_up = session.workspace
        self._ui.tell("No draft could be written. Save first, or do that again to discard.", "error")
        return False

    # Opening.

    def _leave_draft(self) -> None:
        if self._session.dirty:
            self._drafts.close()
        else:
            self._drafts.discard()
        self._kept = None

    def _switch(self, get: Callable[[], Resumed]) -> bool:
        """Go to other work, leaving this work's draft behind. Tell whether that happened."""
        try:
            opened, unsaved, place = get()
        except FileProblem as problem:
            self._ui.tell(str(problem), "error")
            return False
        if not self.may_leave():
            return False
        if self._session.dirty and self._session.workspace is self._kept:
            self._ui.tell("Your unsaved work is kept; Ctrl+O lists it.")
        self._leave_draft()
        self._session.load(opened, place, unsaved=unsaved)
        return True

    def _in_this_folder(self, opened: Opened) -> Opened:
        """Put work that is in no file into this folder."""
        server = opened.workspace.server._replace(folder=self.folder)
        return opened._replace(workspace=opened.workspace._replace(server=server))

    def _start(self, opened: Opened, place: Place | None = None) -> bool:
        return self._switch(lambda: Resumed(self._in_this_folder(opened), unsaved=False, place=place))

    def start_empty(self) -> bool:
        return self._start(Opened(Workspace(ServerSpec())), Place(pane="template"))

    def open_pasted(self, pasted: Pasted) -> None:
        def read() -> Resumed:
            opened = open_pasted(pasted)
            if opened.kind == "source" and not opened.servers:
                raise FileProblem("The pasted source declares no resource.")
            return Resumed(opened if pasted.kind == "share" else self._in_this_folder(opened), unsaved=True)

        self._switch(read)

    async def open(self) -> None:
        drafts = self._drafts.others()
        options: list[Option] = [
            *self._own_options(),
            ([("Paste a link, a workspace or a server's source…", "")], self._paste),
            ([("The bookshop example", "")], partial(self._start, Opened(BOOKSHOP))),
            ([("An empty playground", "")], self.start_empty),
            *((line, partial(self._resume, draft)) for line, draft in _described(drafts[:RECENT])),
        ]
        if older := drafts[RECENT:]:
            options.append(([(f"Older unsaved work ({len(older):,})…", "key")], partial(self._pick_draft, older)))
        if drafts:
            options.append(([("Delete unsaved work…", "key")], partial(self._delete_draft, drafts)))
        if (action := await self._ui.choose("Open", options)) and asyncio.iscoroutine(result := action()):
            await result

    def _resume(self, draft: Draft) -> None:
        if self._switch(draft.open):
            self._drafts.take_over(draft)

    async def _pick_draft(self, drafts: Sequence[Draft]) -> None:
        if draft := await self._ui.choose("Older unsaved work", _described(drafts)):
            self._resume(draft)

    async def _delete_draft(self, drafts: Sequence[Draft]) -> None:
        draft = await self._ui.choose("Delete which?", _described(drafts))
        if draft and await confirm(self._ui, "It cannot be brought back.", "Delete it"):
            draft.delete()

    async def _paste(self) -> None:
        if (text := await self._ui.ask_for_paste()) is None:
            return
        pasted = classify(text)
        if pasted.is_whole:
            self.open_pasted(pasted)
        else:
            self._ui.tell(
                "That is no shared link, workspace or server's source; paste it into its own pane.", "warning"
            )

    async def switch_server(self) -> None:
        work = self._session.work
        options = [
            ([(name, "bold"), (f"  {counted(len(server.resources), 'resource')}", "dim")], name)
            for name, server in work.opened.servers
        ]
        if len(options) < 2:
            self._ui.tell("There is only one server here.")
        elif name := await self._ui.choose("Server", options):
            with_uris = work.opened._replace(workspace=Workspace(ServerSpec(), work.now.workspace.uris))
            self._switch(lambda: Resumed(with_uris.choose(name), unsaved=work.unsaved))

    def _file_name(self) -> str:
        path, name = self._session.opened.path, self._session.server.name
        stem = path.name.partition(".")[0] if path else re.sub(r"\W+", "-", name.lower(), flags=re.ASCII)
        return f"{stem.strip('-')[:60] or 'playground'}.uris.toml"


def _described(drafts: Sequence[Draft]) -> list[tuple[Line, Draft]]:
    """Give a line for each draft that can be read."""
    described = []
    for draft in drafts:
        with suppress(FileProblem):
            opened, is_unsaved, _ = draft.open()
            if not is_unsaved:  # It is only what another tab has on screen.
                continue
            server = opened.workspace.server
            name = opened.path.name if opened.path else server.name[:40]
            when = time.strftime("%d %b %H:%M", time.localtime(draft.modified))
            first = server.resources[0].template[:40] if server.resources else ""
            details = f"  {when}, {counted(len(server.resources), 'resource')}  {first}"
            described.append(([(f"Unsaved: {name}", ""), (details, "dim")], draft))
    return described
