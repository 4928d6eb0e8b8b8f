"""The slower analysis, fixes and shadowing, which runs in a thread once typing pauses."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine import Router, Trace
from engine.analysis import check_order, check_resource, fixes_of
from engine.model import Diagnostic, Fix, by_severity

_MOST_FIXES = 5


class Question(NamedTuple):
    router: Router
    position: int
    trace: Trace | None


class Advice(NamedTuple):
    question: Question
    order: Sequence[Diagnostic] = ()
    fixes: Sequence[Fix] = ()


def own_diagnostics(router: Router, position: int, order: Sequence[Diagnostic]) -> list[Diagnostic]:
    if not router.resources:
        return []
    shared = [each for each in order if each.position == position and each.code != "unlisted"]
    return sorted([*check_resource(router, position), *shared], key=by_severity)


def ranked_fixes(question: Question, order: Sequence[Diagnostic] = ()) -> list[Fix]:
    """Rank the selected URI's fixes and the selected resource's; a refusal comes before an unrelated read."""
    router, position, trace = question
    faults = [each for each in own_diagnostics(router, position, order) if each.severity != "note"]
    for_resource = [fix for fault in faults[:2] for fix in fixes_of(router, fault)]
    for_uri = trace.fixes if trace else []
    refusal_first = position in router.table.refused and not any(fix.position == position for fix in for_uri)
    unique: dict[object, Fix] = {}
    for fix in for_resource + for_uri if refusal_first else for_uri + for_resource:
        unique.setdefault(fix.effect, fix)
    return list(unique.values())[:_MOST_FIXES]


def advise(question: Question, earlier: Advice | None, wanted: Callable[[], bool]) -> Advice | None:
    """Work out the advice, reusing the earlier one's order. Gives None as soon as it is no longer wanted."""
    same_server = earlier is not None and earlier.question.router is question.router
    order = earlier.order if earlier and same_server else list(check_order(question.router, wanted))
    return Advice(question, order, ranked_fixes(question, order)) if wanted() else None
