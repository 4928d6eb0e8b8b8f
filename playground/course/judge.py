"""Whether a goal is met and, if not, what it got. Only behaviour counts, so any right answer passes."""

import posixpath
from collections.abc import Container, Sequence
from decimal import Decimal
from typing import NamedTuple

from engine import Router, Trace
from engine.analysis import check_server
from engine.export import FORMS, ExportError, export
from engine.handlers import jsonable
from engine.model import RULES
from engine.render import LOOKS, shown
from engine.wording import clip, listed
from playground.course.pack import Exercise, Goal
from playground.workspace.model import Workspace

_URIS_SEARCHED = 200

Shortfall = str | None
"""What a goal got instead, which is "" if there is nothing to say yet; None if it is met."""


class Attempt(NamedTuple):
    workspace: Workspace
    router: Router
    exported: Container[str] = ()
    """The forms of export that the learner has looked at."""


def is_solved(exercise: Exercise, attempt: Attempt) -> bool:
    return all(shortfall(goal, exercise, attempt) is None for goal in exercise.goals)


def shortfall(goal: Goal, exercise: Exercise, attempt: Attempt) -> Shortfall:
    workspace, router, exported = attempt
    if refused := router.table.refused:
        return f"resource {refused[0] + 1} stops the server from starting"
    if not any(resource.spec.template for resource in router.resources):
        return "there is no resource"
    match goal.kind:
        case "read":
            return _of_read(goal, router, exercise.solution_router)
        case "predict":
            return _of_prediction(goal.uri or "", workspace, exercise.starter_router)
        case "find":  # Judged on a fixed server, so that loosening one's own proves nothing.
            fixed = exercise.starter_router if goal.on == "starter" else exercise.solution_router
            return _of_search(goal, workspace, fixed, exercise.starter.uris)
        case "clean":
            return next((each.message for each in check_server(router) if each.severity != "note"), None)
        case "export":
            return _of_export(goal.form, attempt) if goal.form in exported else ""


def _of_read(goal: Goal, router: Router, solution: Router) -> Shortfall:
    trace = router.explain(goal.uri or "")
    if wrong := _wrong_outcome(goal, trace) or _wrong_details(goal, trace) or _rule_off(goal, trace):
        return wrong
    if goal.values and len(trace.values or {}) < len(solution.explain(trace.uri).values or {}):
        return "a value comes from a default, not from the URI"
    for uri in goal.also:
        if wrong := _wrong_outcome(goal, router.explain(uri)):
            return f"a URI like it {wrong}" if goal.text else f"{clip(uri, 60)} {wrong}"
    return None


def _of_prediction(uri: str, workspace: Workspace, starter: Router) -> Shortfall:
    if uri not in workspace.uris:
        return "it is gone from the URIs; type it again"
    if (said := workspace.expected.get(uri)) is None:
        return ""
    return None if said == starter.explain(uri).outcome else f"you said {said.replace('_', ' ')}"


def _of_search(goal: Goal, workspace: Workspace, router: Router, given: Container[str]) -> Shortfall:
    nearest = ""
    for uri in filter(None, workspace.uris[:_URIS_SEARCHED]):
        trace = router.explain(uri)
        wrong = _wrong_outcome(goal, trace) or _wrong_details(goal, trace)
        if wrong is None:
            return None
        # What the solution's server does is not given away.
        if not nearest and uri not in given and goal.on == "starter":
            nearest = f"{clip(uri, 60)} {wrong}"
    return nearest


def _of_export(form: str, attempt: Attempt) -> Shortfall:
    try:
        export(attempt.router, form, [uri for uri in attempt.workspace.uris if uri])
    except ExportError as error:
        return str(error)
    return None


def _wrong_outcome(goal: Goal, trace: Trace) -> str | None:
    right = trace.error is not None if goal.outcome == "not_served" else trace.outcome == goal.outcome
    if right and goal.rule in (None, trace.rule):
        return None
    rule = f" for {trace.violation.rule.title}" if trace.violation else ""
    return "gets no match" if trace.outcome == "no_match" else f"is {LOOKS[trace.outcome].words}{rule}"


def _wrong_details(goal: Goal, trace: Trace) -> str | None:
    handler = trace.resource.name if trace.resource else None
    # Where the handler is never reached, the values are the decoded ones.
    values = list((trace.arguments or trace.values or {}).values())
    if goal.handler not in (None, handler):
        return f"goes to {handler}"
    if goal.values is not None and not _same_in_any_order(goal.values, values):
        return f"gives {listed(map(shown, values)) or 'no value'}"
    if goal.reaches is not None and (path := _path(trace)) != goal.reaches:
        return f"reaches {clip(path)}"
    if goal.hazard is not None and all(hazard.kind != goal.hazard for hazard in trace.hazards):
        return "has no such hazard"
    return None


def _rule_off(goal: Goal, trace: Trace) -> str | None:
    if off := [RULES[rule].title for rule in goal.rules_on if not trace.policy.enforces(RULES[rule])]:
        return f"switched off for it: {listed(off)}"
    if goal.rules_on and (exempt := sorted(trace.policy.exempt_params & set(trace.values or {}))):
        return f"exempt from the rules: {listed(exempt)}"
    return None


def _path(trace: Trace) -> str:
    """Give the path that the values name once they are joined with slashes."""
    values = [(trace.values or {})[capture.name] for capture in trace.captures]
    path = posixpath.normpath("/".join(value if isinstance(value, str) else "/".join(value) for value in values))
    return path[1:] if path.startswith("//") else path


def _same_in_any_order(wanted: Sequence[object], given: Sequence[object]) -> bool:
    left = list(given)
    for each in wanted:
        found = next((index for index, value in enumerate(left) if _same(each, value)), None)
        if found is None:
            return False
        del left[found]
    return not left


def _same(wanted: object, given: object) -> bool:
    """Compare as JSON does, where 12, 12.0 and Decimal(12) are one number and True is none."""
    if isinstance(wanted, list) and isinstance(given, list | tuple):
        return len(wanted) == len(given) and all(map(_same, wanted, given))
    if isinstance(wanted, bool) != isinstance(given, bool):
        return False
    if isinstance(wanted, int | float) and isinstance(given, Decimal):
        return given.is_finite() and float(given) == wanted
    return bool(jsonable(wanted) == jsonable(given))


def goal_text(goal: Goal) -> str:
    if goal.text:
        return goal.text
    match goal.kind:
        case "predict":
            return f"Predict {goal.uri}"
        case "clean":
            return "No errors or warnings"
        case "export":
            return f"Open the {FORMS[goal.form].title} export (F2)"
    words = [{"not_served": "is not served", "no_match": "does not match"}.get(goal.outcome, f"is {goal.outcome}")]
    if goal.handler:
        words.append(f"by {goal.handler}")
    if goal.rule:
        words.append(f"for {RULES[goal.rule].title}")
    if goal.values:
        words.append(f"with {listed(map(shown, goal.values))}")
    if goal.reaches:
        words.append(f"and reaches {goal.reaches}")
    if goal.rules_on:
        titles = "every rule" if set(goal.rules_on) == set(RULES) else listed(RULES[r].title for r in goal.rules_on)
        words.append(f"under {titles}")
    return " ".join([goal.uri or "" if goal.kind == "read" else "Find a URI that", *words])
