"""Taking the course: which exercise is open, how it stands, and what is kept of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from engine.render import Line
from playground.app.lesson_page import lesson_rows
from playground.app.session import Session
from playground.app.ui import Ui, confirm
from playground.app.work import LessonPage, Moment, Work
from playground.course.judge import Attempt, shortfall
from playground.course.pack import Course, Exercise, load_pack
from playground.course.progress import Progress, Record
from playground.workspace.files import FileProblem
from playground.workspace.model import Place
from playground.workspace.sources import Opened
from playground.workspace.state import Settings


@dataclass
class Sitting:
    """An exercise that has been opened in this window."""

    exercise: Exercise
    work: Work
    hints: int
    exported: set[str]
    solved_before: bool
    """It was left solved. What is only passed through while typing never gets this far."""
    goals_met: bool = False

    @property
    def solved(self) -> bool:
        return self.solved_before or (self.goals_met and not self.work.now.borrowed)

    def record(self) -> Record:
        now = self.work.now
        own = (moment.workspace for moment in reversed(self.work.past) if not moment.borrowed)
        return Record(
            now.workspace,
            solved=self.solved,
            left_solved=self.solved_before,
            hints=self.hints,
            exported=self.exported,
            borrowed=now.borrowed,
            earlier=next(own, None) if now.borrowed else None,
        )


def _set_the_quiz(exercise: Exercise, work: Work) -> None:
    """Where an exercise asks for predictions and then for a change, the predictions come first."""
    quiz, said = exercise.quiz, work.now.workspace.expected
    is_open = any(said.get(uri) != trace.outcome for uri, trace in quiz.items())
    work.fixed_server = exercise.has_fixed_server or is_open
    work.quiz = quiz if work.fixed_server else {}


class Lessons:
    def __init__(self, session: Session, ui: Ui, settings: Settings, course: Course | None, tab: str) -> None:
        self._session, self._ui, self._settings = session, ui, settings
        self._course = course or load_pack(None)
        self._progress = Progress(settings.folder, self._course, tab)
        self._sittings: dict[str, Sitting] = {}
        self._sitting: Sitting | None = None
        self._outside = session.work

    def resume(self) -> None:
        self.enter(self._progress.current, self._progress.place)

    def enter(self, exercise: Exercise, place: Place | None = None) -> None:
        if self._sitting is None:
            self._outside = self._session.work
        self._stand_up()
        if exercise.id not in self._sittings:
            self._sittings[exercise.id] = self._sit_down(exercise, place)
        self._sitting, self._progress.current = self._sittings[exercise.id], exercise
        self._settings.set("in_course", True)
        self._session.take_up(self._sitting.work, "course")

    def _sit_down(self, exercise: Exercise, place: Place | None) -> Sitting:
        record = self._progress.read(exercise)
        work = Work.begun(Opened(record.workspace), place)
        work.now = work.now._replace(borrowed=record.borrowed)
        _set_the_quiz(exercise, work)
        if record.earlier:
            work.past.append(Moment(record.earlier))
            if not record.borrowed:
                self._ui.tell(
                    "This exercise has changed, or was answered elsewhere. Ctrl+Z brings your earlier answer back.",
                    "warning",
                )
        return Sitting(exercise, work, record.hints, record.exported, solved_before=record.left_solved)

    def _stand_up(self) -> None:
        if self._sitting:
            self._sitting.solved_before = self._sitting.solved
        self.keep()
        self._sitting = None

    def leave(self) -> None:
        self._stand_up()
        self._settings.set("in_course", False)
        self._session.take_up(self._outside, "playground")

    def keep(self) -> None:
        if sitting := self._sitting:
            try:
                self._progress.keep(sitting.exercise, sitting.record(), sitting.work.place)
            except FileProblem as problem:
                self._ui.tell(f"Progress cannot be saved. {problem}", "error")

    def exported(self, form: str) -> None:
        if self._sitting:
            self._sitting.exported.add(form)
            self._session.on_change()

    def judge(self) -> LessonPage | None:
        """Judge the answer as it is now, and give the page that says so."""
        if (sitting := self._sitting) is None:
            return None
        exercise, exercises = sitting.exercise, self._course.exercises
        _set_the_quiz(exercise, sitting.work)
        attempt = Attempt(self._session.workspace, self._session.router, sitting.exported)
        shortfalls = [shortfall(goal, exercise, attempt) for goal in exercise.goals]
        sitting.goals_met = all(each is None for each in shortfalls)
        if sitting.solved:
            self._progress.solved.add(exercise.id)
        else:
            self._progress.solved.discard(exercise.id)
        rows = lesson_rows(
            exercise, shortfalls, sitting.hints, borrowed=sitting.work.now.borrowed, is_last=exercise is exercises[-1]
        )
        return LessonPage(
            title=f"{exercises.index(exercise) + 1}/{len(exercises)} {exercise.title}",
            rows=rows,
            news=(sitting.goals_met, sitting.hints),
            first_pane="uris" if exercise.goals[0].kind in ("predict", "find") else "template",
        )

    async def hint(self) -> None:
        if (sitting := self._sitting) is None:
            return
        if sitting.goals_met:
            self._ui.tell("Every goal is met. Ctrl+L goes on.")
        elif sitting.hints < len(sitting.exercise.hints):
            sitting.hints += 1
            self._session.on_change()
        elif await confirm(self._ui, "There is no further hint.", "Show the solution", "Keep trying"):
            self.show_solution()

    def show_solution(self) -> None:
        if sitting := self._sitting:
            sitting.solved_before = sitting.solved
            self._session.replace(sitting.exercise.solved(), borrowed=True)
            self._ui.tell("Ctrl+Z brings your own answer back.")

    def reset(self) -> None:
        if sitting := self._sitting:
            sitting.hints, sitting.solved_before = 0, False
            sitting.exported.clear()
            self._session.replace(sitting.exercise.starting(), borrowed=False)
            self._ui.tell("Ctrl+Z brings your answer back.")

    def advance(self) -> None:
        exercises, current = self._course.exercises, self._progress.current
        if current is exercises[-1]:
            self._ui.tell(f"That was the last one; you solved {len(self._progress.solved)} of {len(exercises)}.")
        else:
            self.enter(exercises[exercises.index(current) + 1])

    async def _start_over(self) -> None:
        if await confirm(self._ui, "Forget every answer?", "Forget them"):
            if self._sitting:
                self.leave()
            self._progress.forget()
            self._sittings.clear()
            self.enter(self._course.exercises[0])

    async def pick(self) -> None:
        course, progress = self._course, self._progress
        options: list[tuple[Line, Callable[[], Awaitable[None] | None]]] = []
        if self._sitting:
            options += [([("Leave the course", "key")], self.leave), ([("Reset this exercise", "key")], self.reset)]
        start = len(options) + course.exercises.index(progress.current)
        for number, each in enumerate(course.exercises, 1):
            tick = ("✓ " if each.id in progress.solved else "  ", "good")
            options.append(([tick, (f"{number:>2} ", "dim"), (each.title, "")], partial(self.enter, each)))
        options.append(([("Reset all progress…", "key")], self._start_over))
        title = f"{course.title}: {len(progress.solved)} of {len(course.exercises)} solved"
        if (action := await self._ui.choose(title, options, start)) and (pending := action()):
            await pending
