"""Whether a goal is met. Only behaviour counts, so any right answer passes."""

import json
from collections.abc import Container
from typing import NamedTuple

from engine import Router, Trace
from engine.analysis.check import check_server
from engine.export import FORMS, ExportError, export
from engine.render.verdict import shown
from engine.routing.report import jsonable
from engine.security.rules import RULES
from engine.wording import listed
from playground.course.pack import Exercise, Goal
from playground.workspace.model import Workspace

_URIS_SEARCHED = 200


class Attempt(NamedTuple):
    workspace: Workspace
    router: Router
    exported: Container[str] = ()
    """The forms of export that the learner has looked at."""


def _has_outcome(goal: Goal, trace: Trace) -> bool:
    if goal.outcome == "not_served":
        return trace.error is not None
    return trace.outcome == goal.outcome and goal.rule in (None, trace.rule)


def _fits(goal: Goal, trace: Trace) -> bool:
    def as_bag(values: list[object]) -> list[str]:
        return sorted(json.dumps(jsonable(value)) for value in values)

    return (
        _has_outcome(goal, trace)
        and goal.handler in (None, trace.resource and trace.resource.name)
        and (goal.hazard is None or any(hazard.kind == goal.hazard for hazard in trace.hazards))
        and (goal.values is None or as_bag(goal.values) == as_bag([*(trace.arguments or {}).values()]))
    )


def holds(goal: Goal, exercise: Exercise, attempt: Attempt) -> bool:
    workspace, router, exported = attempt
    uri = goal.uri or ""
    if goal.kind == "read":
        # With nothing registered, every URI would fail as wished.
        registered = bool(router.table.templates) and not router.table.refused
        wanted = _fits(goal, router.explain(uri)) and all(
            _has_outcome(goal, router.explain(each)) for each in goal.also
        )
        return wanted and (registered or goal.outcome == "served")
    if goal.kind == "predict":
        return workspace.expected.get(uri) == exercise.starter_router.explain(uri).outcome
    if goal.kind == "find":
        # Judged on a fixed server, so that loosening one's own proves nothing.
        fixed = exercise.starter_router if goal.on == "starter" else exercise.solution_router
        return any(_fits(goal, fixed.explain(each)) for each in workspace.uris[:_URIS_SEARCHED] if each)
    if goal.kind == "clean":
        return bool(router.resources) and all(diagnostic.severity == "note" for diagnostic in check_server(router))
    try:
        return goal.form in exported and bool(export(router, goal.form, [each for each in workspace.uris if each]))
    except ExportError:
        return False


def goal_text(goal: Goal) -> str:
    if goal.text:
        return goal.text
    if goal.kind in ("predict", "clean", "export"):
        exporting = f"Open the {FORMS[goal.form].title} export (F2)"
        return {"predict": f"Predict {goal.uri}", "clean": "No errors or warnings", "export": exporting}[goal.kind]
    words = {"not_served": "is not served", "no_match": "does not match"}.get(goal.outcome) or f"is {goal.outcome}"
    words += f" by {goal.handler}" * bool(goal.handler) + (f" for {RULES[goal.rule].title}" if goal.rule else "")
    words += f" with {listed(map(shown, goal.values))}" if goal.values else ""
    return f"{goal.uri} {words}" if goal.kind == "read" else f"Find a URI that {words}"


def flaws(exercise: Exercise) -> list[str]:
    """Say what is wrong with an exercise: its starter must fail, and its solution must pass."""
    starter = Attempt(exercise.starting(), exercise.starter_router)
    solution = Attempt(exercise.solved(), exercise.solution_router, FORMS)
    found = ["the starter already meets every goal"] * all(holds(goal, exercise, starter) for goal in exercise.goals)
    return found + [
        f"the solution misses: {goal_text(goal)}" for goal in exercise.goals if not holds(goal, exercise, solution)
    ]
