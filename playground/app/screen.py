"""What each action does. The work itself is in the session, the files, the lessons and the live link."""

from typing import TYPE_CHECKING, ClassVar

from textual import events, work
from textual.binding import Binding, BindingType

from engine.analysis import details_of
from engine.model import Fix, default_fix
from engine.render import LOOKS, as_markdown, fix_line
from engine.wording import clip, counted
from playground.app.actions import ACTIONS, Action, Mode, available
from playground.app.advice import ranked_fixes
from playground.app.debounce import Debounce
from playground.app.files import Files
from playground.app.library_choice import choose_library
from playground.app.local_files import LocalFiles
from playground.app.pasting import take_paste
from playground.app.session import Session
from playground.app.start import Start
from playground.app.ui import Ui
from playground.app.visitor_files import VisitorFiles
from playground.app.workbench import Workbench
from playground.workspace.drafts import Drafts
from playground.workspace.files import FileProblem
from playground.workspace.model import BOOKSHOP
from playground.workspace.pasted import Pasted, classify
from playground.workspace.sharing import share
from playground.workspace.sources import Opened
from playground.workspace.state import Settings

if TYPE_CHECKING:
    from playground.app.lessons import Lessons
    from playground.app.link import Link

_WATCH_SECONDS = 0.25


class MainScreen(Workbench):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"key('{action.name}')", action.label, priority=True) for action in ACTIONS for key in action.keys
    ]

    def __init__(self, start: Start, settings: Settings, ui: Ui) -> None:
        super().__init__(Session(start.opened or Opened(BOOKSHOP)), start.background)
        self._start, self._settings, self._ui = start, settings, ui
        self.files: Files
        if start.handout:
            self.files = VisitorFiles(self.session, ui, settings, start.handout, start.tab)
        else:
            self.files = LocalFiles(self.session, ui, Drafts(settings.folder))
        self.header.seat = start.seat
        self.lessons: Lessons | None = None
        self.link: Link | None = None
        # A tab that is closed or reloaded gets no last word.
        quiet, latest = (0.04, 0.25) if start.tab else (0.2, 1.0)
        self._keeping = Debounce(self, quiet, self._keep, latest=latest)
        self._keys_for: Mode | None = None
        self._closed_down = False

    def on_mount(self) -> None:
        start, session = self._start, self.session
        if start.live:
            from playground.app.link import Link  # Only `connect` needs it.

            self.link = Link(session, start.live, start.opened and start.opened.workspace.server, start.live_uris)
            self.action_reconnect()
        else:
            self.files.begin(start.opened)
        if start.library:
            session.set_library(start.library)
        if isinstance(self.files, LocalFiles):
            self.set_interval(_WATCH_SECONDS, self.files.reload_if_changed)
        # A visitor who reloads the page is back where they were.
        if self._settings.get("in_course", start.in_course) if start.visitor else start.in_course:
            self._lessons().resume()
        session.on_change, session.on_cursor = self._changed, self._keeping.poke
        session.on_refusal = lambda reason: self._ui.tell(reason, "warning")
        self._changed()

    def _lessons(self) -> "Lessons":
        from playground.app.lessons import Lessons  # Imports the course.

        self.lessons = self.lessons or Lessons(
            self.session, self._ui, self._settings, self._start.course, self._start.tab
        )
        return self.lessons

    @property
    def actions(self) -> list[Action]:
        return available(self.session.mode, visitor=self._start.visitor)

    async def action_key(self, name: str) -> None:
        """Of the actions that share a key, each mode has one."""
        key = next(action.key for action in ACTIONS if action.name == name)
        if meant := next((action for action in self.actions if action.key == key), None):
            await self.run_action(meant.name)
        else:
            elsewhere = {"course": "in a lesson; F5 leaves the course", "live": "on a live server"}
            self._ui.tell(f"That key does nothing {elsewhere.get(self.session.mode, 'here')}.")

    def _changed(self) -> None:
        self.page = self.lessons.judge() if self.lessons else None
        if self._keys_for != self.session.mode:
            self._keys_for = self.session.mode
            self.keys.show([action for action in self.actions if action.weight])
        self.sync()
        self._keeping.poke()

    def _keep(self) -> None:
        if not self._closed_down:
            self.files.keep()
            if self.lessons:
                self.lessons.keep()

    def close(self) -> None:
        """Keep the work one last time."""
        self._keep()
        if not self._closed_down:
            self.files.close()
        self._closed_down = True

    # Editing.

    def action_undo(self) -> None:
        self.app.clear_notifications()
        self.session.undo()

    def action_redo(self) -> None:
        self.session.redo()

    def action_add_resource(self) -> None:
        self.session.add_resource()
        self.set_focus(self.editor.template)

    def action_remove_resource(self) -> None:
        self.session.remove_resource()

    def action_move_up(self) -> None:
        self.session.move_resource(-1)

    def action_move_down(self) -> None:
        self.session.move_resource(1)

    def on_paste(self, event: events.Paste) -> None:
        self.take_paste(classify(event.text))

    def take_paste(self, pasted: Pasted) -> None:
        if pasted.kind == "share" and self.session.mode == "course":
            self._lessons().leave()
        take_paste(pasted, self.session, self.files, self._ui, into_template=self.focused is self.editor.template)

    def apply_fix(self, fix: Fix) -> None:
        self.session.apply(fix)
        can_write = self.session.opened.texts and fix.resource is not None
        self._ui.tell(f"{fix.message}. Ctrl+Z undoes it{'; F12 writes it to the source' if can_write else ''}.")

    def action_fix(self) -> None:
        fixes = ranked_fixes(self.question, self.order)
        if fix := default_fix(fixes):
            self.apply_fix(fix)
        elif fixes:
            self._choose_fix(fixes)
        elif self._wants_a_root():
            self.action_root()
        else:
            self._ui.tell("There is no fix to offer for this URI or resource.")

    def _wants_a_root(self) -> bool:
        trace = self.session.trace()
        climbs_out = trace is not None and any(hazard.kind == "unchecked-path" for hazard in trace.hazards)
        return climbs_out and self.session.spec.root is None

    @work
    async def _choose_fix(self, fixes: list[Fix]) -> None:
        server = self.session.server
        fix = await self._ui.choose("Each of these gives something up", [(fix_line(f, server), f) for f in fixes])
        if fix and self.session.server is server:  # A reload of the source may have come in between.
            self.apply_fix(fix)

    def action_pin(self) -> None:
        session = self.session
        if session.predicting:
            self.action_expect()
        elif trace := session.trace():
            held = session.workspace.expected.get(session.uri) == trace.outcome
            details = details_of(trace) if session.opened.files and not held else None
            session.commit(session.workspace.pinned(session.uri, None if held else trace.outcome, details))

    @work
    async def action_expect(self) -> None:
        uri = self.session.uri
        options = [([(f"{look.glyph} {look.words:<9}", look.role), (look.meaning, "")], o) for o, look in LOOKS.items()]
        if uri and (outcome := await self._ui.choose(f"What happens to {clip(uri, 50)}?", options[:-1])):
            self.session.commit(self.session.workspace.pinned(uri, outcome))

    @work
    async def action_root(self) -> None:
        spec = self.session.spec
        advice = (
            f"The handler of {clip(spec.template, 60)} joins its path variables onto this folder with safe_join. "
            "It guards no other resource. Leave it empty for none."
        )
        if (root := await self._ui.ask("Root folder of this resource", advice, spec.root or "")) is not None:
            self.session.set_resource(self.session.spec._replace(root=root.strip() or None))

    @work
    async def action_rename(self) -> None:
        if name := await self._ui.ask("Name", "The server's name, in exports too.", self.session.server.name):
            self.session.set_server(self.session.server._replace(name=name))

    @work
    async def action_library(self) -> None:
        await choose_library(self.session, self._ui)

    # Looking.

    def action_compare(self) -> None:
        if self.session.predicting:
            self._ui.tell("Compare would give the answers away.")
        else:
            super().action_compare()

    @work(group="find", exclusive=True)
    async def action_find(self) -> None:
        from engine.diff import differing_uris

        session = self.session
        if not session.comparing:
            self.action_compare()
        router = session.router
        found = await self.background(differing_uris, router, session.comparer.routers, session.position)
        if session.router is not router:
            self._ui.tell("The server was changed meanwhile; press Ctrl+F again.")
        elif new := [uri for uri in found if uri not in session.workspace.uris]:
            session.add_uris(new)
            self._ui.tell(f"Added {counted(len(new), 'URI')} on which the libraries disagree. Ctrl+Z undoes it.")
        else:
            self._ui.tell("No further URI was found on which the libraries disagree.")

    def action_help(self) -> None:
        from playground.app.dialogs.help import HelpDialog

        self.app.push_screen(HelpDialog(self.actions, self.session.router.library))

    def action_build(self) -> None:
        from playground.app.dialogs.build import BuildDialog

        resource = self.session.resource
        if resource is None or resource.tree.problems or resource.tree.faults or not resource.tree.slots:
            self._ui.tell("Build URI needs a valid template with a variable.")
        else:
            self.app.push_screen(BuildDialog(self.session, resource, self.link.complete if self.link else None))

    def action_export(self) -> None:
        from playground.app.dialogs.export import ExportDialog

        seen = self.lessons.exported if self.lessons else lambda _: None
        self.app.push_screen(ExportDialog(self.session, self.files, seen, self._copy))

    def action_share(self) -> None:
        from playground.app.dialogs.share import ShareDialog

        session = self.session
        try:
            link = share(session.workspace, session.opened.texts, session.work.place, self._start.site)
        except FileProblem as problem:
            self._ui.tell(str(problem), "error")
        else:
            self.app.push_screen(ShareDialog(link, self._copy, self.action_markdown))

    def action_markdown(self) -> None:
        if trace := self.session.trace():
            self._copy(as_markdown(trace, self.session.spec))
        else:
            self._ui.tell("Select a URI first.")

    def _copy(self, text: str) -> None:
        self.app.copy_to_clipboard(text)
        if not self._start.visitor:  # A page knows whether it worked, and says so itself.
            self._ui.tell("Sent to the clipboard. If nothing pastes, your terminal does not allow that.")

    @work
    async def action_problems(self) -> None:
        from playground.app.dialogs.problems import pick_problem

        await pick_problem(self.session, self._ui, self.background, self.apply_fix, lambda: self.is_active)

    def action_palette(self) -> None:
        self.app.action_command_palette()

    def action_theme(self) -> None:
        self.app.action_toggle_dark()

    def action_quit(self) -> None:
        if self.files.may_leave():
            self.app.exit()

    # Files.

    def action_new(self) -> None:
        self.files.start_empty()

    @work
    async def action_open(self) -> None:
        await self.files.open()

    @work
    async def action_save(self) -> None:
        await self.files.save()

    @work
    async def action_save_as(self) -> None:
        await self.files.save(ask=True)

    @work
    async def action_write(self) -> None:
        from playground.app.write_back import write_to_source  # Imports the reader.

        await write_to_source(self.session, self._ui)

    @work
    async def action_switch_server(self) -> None:
        await self.files.switch_server()

    # The course.

    @work
    async def action_lessons(self) -> None:
        self.files.keep()
        await self._lessons().pick()

    @work
    async def action_hint(self) -> None:
        await self._lessons().hint()

    def action_next_exercise(self) -> None:
        self._lessons().advance()

    def action_solution(self) -> None:
        self._lessons().show_solution()

    def action_reset_exercise(self) -> None:
        self._lessons().reset()

    def action_leave_course(self) -> None:
        self._lessons().leave()

    # A live server.

    @work
    async def action_read_live(self) -> None:
        if self.link and self.session.uri:
            await self.link.read(self.session.uri)

    @work(group="connect", exclusive=True)
    async def action_reconnect(self) -> None:
        if self.link:
            await self.link.connect()
