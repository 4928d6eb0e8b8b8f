"""What each action does. The work itself is in the session, the files, the lessons and the live link."""

from typing import TYPE_CHECKING, ClassVar

from textual import work
from textual.binding import Binding, BindingType

from engine.render.verdict import LOOKS
from engine.wording import clip
from playground.app import prompts
from playground.app.actions import ACTIONS, Action, Mode, available
from playground.app.advice import ranked_fixes
from playground.app.debounce import Debounce
from playground.app.files import VisitorFiles
from playground.app.local_files import LocalFiles
from playground.app.panes.editor import TemplateField
from playground.app.session import Session
from playground.app.start import Start
from playground.app.workbench import Workbench
from playground.workspace.model import BOOKSHOP
from playground.workspace.sources import Opened
from playground.workspace.state import Settings

if TYPE_CHECKING:
    from playground.app.lessons import Lessons
    from playground.app.link import Link


class MainScreen(Workbench):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(action.key, f"key('{action.name}')", action.label, tooltip=action.help, id=action.name, priority=True)
        for action in ACTIONS
        if action.key
    ]

    def __init__(self, start: Start, settings: Settings) -> None:
        super().__init__(Session(start.opened or start.first_time or Opened(BOOKSHOP)), self.action_root)
        self._start = start
        self.settings, self.state = settings, settings.folder
        self.files = (VisitorFiles if start.visitor else LocalFiles)(self, self.state)
        self.lessons: Lessons | None = None
        self.link: Link | None = None
        self.keeping = Debounce(self, 0.2, self._keep, latest=1.0)

    def on_mount(self) -> None:
        if self._start.live:
            from playground.app.link import Link  # Imports the SDK.

            self.link = Link(self, self._start.live)
        else:
            self.files.begin(self._start.opened)
        self.session.on_change = self._changed
        # A visitor who reloads the page is back where they were.
        if self.settings.get("in_course", self._start.in_course) if self._start.visitor else self._start.in_course:
            self._lessons().resume()
        self.show_keys()

    def _lessons(self) -> "Lessons":
        from playground.app.lessons import Lessons  # Imports the course.

        self.lessons = self.lessons or Lessons(self, self._start.course)
        return self.lessons

    @property
    def mode(self) -> Mode:
        return "live" if self.link else "course" if self.lessons and self.lessons.exercise else "playground"

    @property
    def actions(self) -> list[Action]:
        return available(self.mode, visitor=self._start.visitor)

    async def action_key(self, name: str) -> None:
        if any(action.name == name for action in self.actions):
            await self.run_action(name)
        else:
            elsewhere = {"course": "in a lesson; F5 leaves the course", "live": "on a live server"}
            prompts.tell(self, f"That key does nothing {elsewhere.get(self.mode, 'here')}.")

    def show_keys(self) -> None:
        self.keys.show([action for action in self.actions if action.weight])

    def _changed(self) -> None:
        if self.lessons:
            self.lessons.judge()
        self.sync()
        self.keeping.poke()

    def _keep(self) -> None:
        (self.lessons if self.lessons and self.mode == "course" else self.files).keep()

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

    def action_fix(self) -> None:
        if fixes := ranked_fixes(self.question, self.order):
            self.session.apply(fixes[0])
            prompts.tell(self, f"{fixes[0].message}. Ctrl+Z undoes it.")
        else:
            prompts.tell(self, "There is no fix to offer for this URI or resource.")

    def action_pin(self) -> None:
        session = self.session
        if session.predicting:
            self.action_expect()
        elif trace := session.trace():
            held = session.workspace.expected.get(session.uri) == trace.outcome
            session.commit(session.workspace.pinned(session.uri, None if held else trace.outcome))

    @work
    async def action_expect(self) -> None:
        uri = self.session.uri
        options = [([(f"{look.glyph} {look.words:<9}", look.role), (look.meaning, "")], o) for o, look in LOOKS.items()]
        if uri and (outcome := await prompts.choose(self, f"What happens to {clip(uri, 50)}?", options[:-1])):
            self.session.commit(self.session.workspace.pinned(uri, outcome))

    @work
    async def action_root(self) -> None:
        advice = "The handler joins its path variables onto this folder with safe_join. Leave it empty for none."
        if (root := await prompts.ask(self, "Root folder", advice, self.session.spec.root or "")) is not None:
            self.session.set_resource(self.session.spec._replace(root=root.strip() or None))

    @work
    async def action_rename(self) -> None:
        if name := await prompts.ask(self, "Name", "The server's name, in exports too.", self.session.server.name):
            self.session.set_server(self.session.server._replace(name=name))

    # Looking.

    def action_side(self) -> None:
        self.toggle_class("other-side")
        revealed = self.has_class("other-side") and (self.has_class("narrow") or self.mode == "course")
        self.set_focus(self.resources if revealed else self.editor.template)

    def action_help(self) -> None:
        from playground.app.dialogs.help import HelpDialog

        self.app.push_screen(HelpDialog(self.actions))

    def action_build(self) -> None:
        from playground.app.dialogs.build import BuildDialog

        resource = self.session.resource
        if resource is None or resource.tree.problems or resource.is_static:
            prompts.tell(self, "Build URI needs a valid template with a variable.")
        else:
            self.app.push_screen(BuildDialog(self.session, resource, self.link.complete if self.link else None))

    def action_export(self) -> None:
        from playground.app.dialogs.export import ExportDialog

        seen = self.lessons.exported if self.lessons else lambda _: None
        self.app.push_screen(ExportDialog(self.session, self.files, seen))

    @work
    async def action_problems(self) -> None:
        from playground.app.dialogs.problems import pick_problem

        await pick_problem(self)

    def action_palette(self) -> None:
        self.app.action_command_palette()

    def action_theme(self) -> None:
        self.app.action_toggle_dark()

    def action_quit(self) -> None:
        if self.files.may_leave():
            self.app.exit()

    # Files.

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
    async def action_switch_server(self) -> None:
        await self.files.switch_server()

    def on_template_field_source_pasted(self, message: TemplateField.SourcePasted) -> None:
        if self.mode == "playground":
            self.files.open_pasted(message.text)
        else:
            prompts.tell(self, "A source or workspace cannot be opened here.")

    # The course.

    @work
    async def action_lessons(self) -> None:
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

    def action_reconnect(self) -> None:
        if self.link:
            self.link.connect()
