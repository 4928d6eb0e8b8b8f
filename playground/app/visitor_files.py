"""A browser's files. Nothing here can name a file on this machine; saving is downloading."""

from functools import partial

from engine import limits
from engine.model import ImaginedFolder
from playground.app.files import Files, Option, Writer
from playground.app.session import Session
from playground.app.ui import Ui
from playground.workspace.drafts import Drafts, Resumed
from playground.workspace.files import FileProblem
from playground.workspace.sources import Opened
from playground.workspace.state import Settings


class VisitorFiles(Files):
    """A visitor's window always comes back as it was, edited or not. In a room there is one; on a site, one a tab."""

    folder = ImaginedFolder()

    def __init__(self, session: Session, ui: Ui, settings: Settings, handout: Opened, tab: str) -> None:
        own = settings.folder / (f"drafts/{tab}.json" if tab else "screen.json")
        super().__init__(session, ui, Drafts(settings.folder, own=own))
        self._settings, self._handout, self._is_on_a_site = settings, self._in_this_folder(handout), bool(tab)
        self._written: object = None

    def begin(self, opened: Opened | None) -> None:
        resumed, draft = Resumed(self._handout, unsaved=False), self._drafts.own
        try:
            if draft and not draft.is_unsaved and self._settings.get("on_handout", False):
                resumed = resumed._replace(place=draft.place)  # The host may have changed the handout since.
            elif draft:
                resumed = draft.open()
        except FileProblem as problem:
            self._drafts.close()
            self._ui.tell(f"Your last work cannot be opened, and is set aside. {problem}", "error")
        self._session.load(resumed.opened, resumed.place, unsaved=resumed.unsaved)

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
            self._ui.tell(f"At most {limits.VISITOR_DRAFTS} pieces of unsaved work are kept for you. {advice}", "error")
            return False
        return super().may_leave()

    def _own_options(self) -> list[Option]:
        label = "This site's example" if self._is_on_a_site else "The host's handout"
        return [([(label, "")], partial(self._start, self._handout))]

    async def save(self, *, ask: bool = False) -> None:
        from playground.workspace.saving import to_toml  # pydantic's models are slow to import.

        edited = self._session.work.as_edited
        self._ui.download(self._file_name(), to_toml(edited.workspace, edited.text, edited.lineage))

    async def save_export(self, name: str, write: Writer) -> None:
        self._ui.download(name, write(None))
