"""The course in the playground's own panes."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from engine.render.text import Line, Row
from playground.app import prompts
from playground.app.panes.rows import set_title
from playground.course.judge import Attempt, goal_text, holds
from playground.course.markdown import markdown_rows
from playground.course.pack import Course, Exercise, load_pack
from playground.course.progress import Progress
from playground.workspace.files import FileProblem
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened

if TYPE_CHECKING:
    from playground.app.screen import MainScreen

_GAP = Row([], [])


class Lessons:
    def __init__(self, screen: "MainScreen", course: Course | None) -> None:
        self._screen, self._session = screen, screen.session
        self._course = course or load_pack(None)
        self._progress = Progress(screen.state, self._course)
        self.exercise: Exercise | None = None
        self._exported: set[str] = set()
        self._solved_now = False
        self._outside = (self._session.opened, self._session.workspace, False)

    def resume(self) -> None:
        self.enter(self._progress.current)

    def enter(self, exercise: Exercise) -> None:
        session = self._session
        self._screen.keeping.flush()
        if self.exercise is None:
            self._outside = (session.opened, session.workspace, session.unsaved)
        self.exercise, self._exported, self._solved_now = exercise, set(), False
        self._progress.current = exercise
        self._dress()
        work = self._progress.work(exercise)
        session.load(Opened(work), predicting=any(goal.kind == "predict" for goal in exercise.goals))
        self._screen.lesson.scroll_home(animate=False)
        types_uris = exercise.goals[0].kind in ("predict", "find")
        self._screen.set_focus(self._screen.uris if types_uris else self._screen.editor.template)

    def leave(self) -> None:
        self._screen.keeping.flush()
        self.exercise = None
        self._dress()
        opened, workspace, unsaved = self._outside
        self._session.load(opened, workspace, unsaved=unsaved)

    def _dress(self) -> None:
        screen = self._screen
        screen.remove_class("other-side")
        screen.set_class(self.exercise is not None, "course")
        screen.offers_fixes = self.exercise is None
        screen.show_keys()
        screen.settings.set("in_course", self.exercise is not None)

    def keep(self) -> None:
        if self.exercise:
            try:
                self._progress.keep(self.exercise, self._session.workspace)
            except FileProblem as problem:
                prompts.tell(self._screen, f"Progress cannot be saved. {problem}", "error")

    def exported(self, form: str) -> None:
        self._exported.add(form)
        self._session.on_change()

    def judge(self) -> None:
        if (exercise := self.exercise) is None:
            return
        attempt = Attempt(self._session.workspace, self._session.router, self._exported)
        met = [holds(goal, exercise, attempt) for goal in exercise.goals]
        rows = [*markdown_rows(exercise.text), _GAP]
        for goal, done in zip(exercise.goals, met, strict=True):
            rows.append(
                Row([("[x] ", "good bold") if done else ("[ ] ", "")], [(goal_text(goal), "good" if done else "")])
            )
        if not all(met) and self._screen.has_class("short"):
            rows += [_GAP, Row([], [("F8 shows Resources and Security.", "dim")])]
        if all(met):
            self._progress.solved.add(exercise.id)
            last = exercise is self._course.exercises[-1]
            onward = "F5 lists the exercises." if last else "Ctrl+L goes on."
            rows += [_GAP, Row([], [(f"✓ Solved. {onward}", "good bold")]), *markdown_rows(exercise.explanation)]
        else:
            for number, hint in enumerate(exercise.hints[: self._progress.hints[exercise.id]], 1):
                rows += [
                    _GAP,
                    Row([], [(f"Hint {number} of {len(exercise.hints)}", "warn bold")]),
                    *markdown_rows(hint),
                ]
        pane = self._screen.lesson
        pane.show(rows)
        set_title(pane, f"{self._course.exercises.index(exercise) + 1}/{len(self._course.exercises)} {exercise.title}")
        if all(met) and not self._solved_now:
            self._reveal()
        self._solved_now = all(met)

    def _reveal(self) -> None:
        """Bring the end of the lesson into view, even if F8 had put other panes in its place."""
        screen = self._screen
        if screen.has_class("other-side"):
            screen.action_side()
        screen.call_after_refresh(screen.lesson.scroll_end, animate=False)

    async def hint(self) -> None:
        if (exercise := self.exercise) is None:
            return
        if self._solved_now:
            prompts.tell(self._screen, "You have solved this one. Ctrl+L goes on.")
        elif self._progress.hints[exercise.id] < len(exercise.hints):
            self._progress.hints[exercise.id] += 1
            self._session.on_change()
            self._reveal()
        elif await prompts.confirm(self._screen, "There is no further hint.", "Show the solution", "Keep trying"):
            self.show_solution()

    def _replace(self, workspace: Workspace) -> None:
        self._session.commit(workspace)
        prompts.tell(self._screen, "Ctrl+Z brings your own answer back.")

    def show_solution(self) -> None:
        if self.exercise:
            self._replace(self.exercise.solved())

    def reset(self) -> None:
        if self.exercise:
            self._progress.hints[self.exercise.id] = 0
            self._exported.clear()
            self._replace(self.exercise.starting())

    def advance(self) -> None:
        exercises = self._course.exercises
        if self.exercise is exercises[-1]:
            prompts.tell(
                self._screen, f"That was the last one; you solved {len(self._progress.solved)} of {len(exercises)}."
            )
        elif self.exercise:
            self.enter(exercises[exercises.index(self.exercise) + 1])

    def _start_over(self) -> None:
        self._screen.keeping.flush()
        self._progress.forget()
        self.enter(self._course.exercises[0])

    async def pick(self) -> None:
        course, progress = self._course, self._progress
        options: list[tuple[Line, Callable[[], None]]] = [
            (
                [("✓ " if each.id in progress.solved else "  ", "good"), (f"{n:>2} ", "dim"), (each.title, "")],
                partial(self.enter, each),
            )
            for n, each in enumerate(course.exercises, 1)
        ]
        start = course.exercises.index(progress.current)
        if self.exercise:
            options[:0] = [([("Leave the course", "key")], self.leave), ([("Reset this exercise", "key")], self.reset)]
            start += 2
        options.append(([("Reset all progress…", "key")], self._start_over))
        title = f"{course.title}: {len(progress.solved)} of {len(course.exercises)} solved"
        action = await prompts.choose(self._screen, title, options, start)
        if action == self._start_over and not await prompts.confirm(
            self._screen, "Forget every answer?", "Forget them"
        ):
            return
        if action:
            action()
