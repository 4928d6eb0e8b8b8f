"""A browser's files. Nothing here can name a file on this machine; saving is downloading."""

from contextlib import suppress
from functools import partial

from engine import limits
from engine.model import ImaginedFolder
from playground.app.files import Files, Option, Writer
from playground.app.session import Session
from playground.app.ui import Ui
from playground.workspace.drafts import Drafts
from playground.workspace.files import FileProblem
from playground.workspace.sources import Opened
from playground.workspace.state import Settings


class VisitorFiles(Files):
    """A visitor has one window, which always comes back as it was, edited or not."""

    folder = ImaginedFolder()

    def __init__(self, session: Session, ui: Ui, settings: Settings, handout: Opened) -> None:
        super().__init__(session, ui, Drafts(settings.folder, own=settings.folder / "screen.json"))
        self._settings, self._handout = settings, self._in_this_folder(handout)
        self._written: object = None

    def begin(self, opened: Opened | None) -> None:
        opened, unsaved, place = self._handout, False, None
        with suppress(FileProblem):
            if draft := self._drafts.own:
                opened, unsaved, place = draft.open()
        # The host may have changed the handout since.
        untouched = not unsaved and self._settings.get("on_handout", False)
        self._session.load(self._handout if untouched else opened, place, unsaved=unsaved)

    def _write_draft(self) -> None:
        session = self._session
        if session.workspace is not self._kept or session.work.place != self._written:
            on_screen = session.work.as_edited
            self._drafts.keep(on_screen, session.work.place, unsaved=session.dirty)
            self._settings.set("on_handout", session.opened == self._handout)
            self._written = session.work.place

    def close(self) -> None:
        self.keep()

    def may_leave(self) -> bool:
        if self._session.dirty and len(self._drafts.others()) >= limits.VISITOR_DRAFTS:
            advice = "Ctrl+S downloads this work, and Ctrl+O can delete older work."
            self._ui.tell(f"The room keeps {limits.VISITOR_DRAFTS} pieces of unsaved work for you. {advice}", "error")
            return False
        return super().may_leave()

    def _own_options(self) -> list[Option]:
        return [([("The host's handout", "")], partial(self._start, self._handout))]

    async def save(self, *, ask: bool = False) -> None:
        from playground.workspace.saving import to_toml  # pydantic's models are slow to import.

        edited = self._session.work.as_edited
        self._ui.download(self._file_name(), to_toml(edited.workspace, edited.text, edited.lineage))

    async def save_export(self, name: str, write: Writer) -> None:
        self._ui.download(name, write(None))
