"""What the lesson pane says."""

from collections.abc import Sequence

from engine.render import Row
from playground.course.judge import Shortfall, goal_text
from playground.course.markdown import markdown_rows
from playground.course.pack import Exercise

_GAP = Row([], [])
_ONLY_SHOWN = "This is the solution, which does not count as solved. To try it yourself, reset the exercise (F5)."


def lesson_rows(
    exercise: Exercise, shortfalls: Sequence[Shortfall], hints: int, *, borrowed: bool, is_last: bool
) -> list[Row]:
    rows = [*markdown_rows(exercise.text), _GAP]
    for goal, shortfall in zip(exercise.goals, shortfalls, strict=True):
        if shortfall is None:
            rows.append(Row([("[x] ", "good bold")], [(goal_text(goal), "good")]))
            continue
        rows.append(Row([("[ ] ", "")], [(goal_text(goal), "")]))
        if shortfall:
            rows.append(Row([("    ", "")], [(f"now: {shortfall}", "dim")]))
    if borrowed:
        return [*rows, _GAP, Row([], [(_ONLY_SHOWN, "warn bold")]), *markdown_rows(exercise.explanation)]
    if all(shortfall is None for shortfall in shortfalls):
        onward = "F5 lists the exercises." if is_last else "Ctrl+L goes on."
        return [*rows, _GAP, Row([], [(f"✓ Solved. {onward}", "good bold")]), *markdown_rows(exercise.explanation)]
    for number, hint in enumerate(exercise.hints[:hints], 1):
        rows += [_GAP, Row([], [(f"Hint {number} of {len(exercise.hints)}", "warn bold")]), *markdown_rows(hint)]
    return rows
