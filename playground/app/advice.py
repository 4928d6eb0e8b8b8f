"""The slower analysis, fixes and shadowing, which runs in the background once typing pauses."""

from collections.abc import Sequence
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


class Wish:
    """Lets work that runs in a thread be called off."""

    stands = True


def advise(
    question: Question, known_order: Sequence[Diagnostic] | None, wish: Wish
) -> tuple[Sequence[Diagnostic], Sequence[Fix]]:
    """Give the order's diagnostics and the fixes. Once the wish is withdrawn, the result is incomplete."""
    order = list(check_order(question.router, lambda: wish.stands)) if known_order is None else known_order
    return order, ranked_fixes(question, order) if wish.stands else ()
