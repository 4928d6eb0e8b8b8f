"""Which resources provably answer as they did.

On one library, a read depends only on the templates, their order, and the winner's parameters, policy and root.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from engine.analysis.automaton import TooHard, common_uri
from engine.diff.neighbours import MOST_RIVALS
from engine.diff.sides import Pair, Sides
from engine.handlers.handler import Opaque
from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.wording import clip


def _behaviour(router: Router, position: int) -> object:
    resource = router.resources[position]
    if router.refusals(position):
        return "refused"
    declared = resource.handler.parameters if resource.handler else ()
    parameters = {(str(each), each.kind, each.context) for each in declared}
    names_an_enum = any(name in str(each) for name in _enum_names(router) for each in declared)
    return (
        resource.spec.template,
        resource.handler is not None and parameters,
        router.spec.enums if names_an_enum else "",
        router.policy_in_force(resource.spec) if resource.tree.slots else None,
        resource.root and (resource.root, router.spec.folder),
        resource.spec.assumption,
    )


def _enum_names(router: Router) -> list[str]:
    return [line[6:].partition("(")[0] for line in router.spec.enums.splitlines() if line.startswith("class ")]


def _is_unchanged(sides: Sides, pair: Pair) -> bool:
    if pair.before is None or pair.after is None:
        return False
    return _behaviour(sides.before, pair.before) == _behaviour(sides.after, pair.after)


def _may_trade_uris(sides: Sides, one: Pair, other: Pair) -> bool:
    """Tell whether two unchanged resources have swapped places, and that may matter."""
    assert one.before is not None and one.after is not None and other.before is not None and other.after is not None
    if (one.before < other.before) == (one.after < other.after):
        return False
    first, second = sides.before.resources[one.before], sides.before.resources[other.before]
    if first.is_static != second.is_static and not (first.needs_encoding or second.needs_encoding):
        return False
    with suppress(TooHard):
        return common_uri(first.pattern, second.pattern) is not None
    return True


def changed_pairs(sides: Sides, rivals: Mapping[Pair, Sequence[Pair]]) -> list[Pair]:
    """List the resources to search. Any URI that differs is matched by one of them, on one side or the other."""
    if not sides.has_one_library:
        return sides.pairs
    unchanged = [pair for pair in sides.pairs if _is_unchanged(sides, pair)]
    order = [pair.after for pair in unchanged]
    is_reordered = order != sorted(position or 0 for position in order)
    has_faults = any(each.faults for side in (sides.before, sides.after) for each in side.resources)
    statics = {uri: sides.later.get(position) for uri, position in sides.before.table.statics.items()}
    # Static URIs that are written differently may be one URL.
    rivals_are_complete = statics == sides.after.table.statics and all(
        len(each) < MOST_RIVALS for each in rivals.values()
    )
    if (has_faults and (is_reordered or len(unchanged) < len(sides.pairs))) or (
        is_reordered and not rivals_are_complete
    ):
        return sides.pairs
    settled = set(unchanged)
    moved = {
        pair
        for pair in (unchanged if is_reordered else ())
        if any(other in settled and _may_trade_uris(sides, pair, other) for other in rivals.get(pair, ()))
    }
    return [pair for pair in sides.pairs if pair not in settled or pair in moved]


def open_questions(sides: Sides) -> list[str]:
    """List what the sources leave open, any of which may hide a difference."""
    questions = []
    for side in (sides.before, sides.after):
        questions += [side.library.doubt, *(doubt.message for doubt in side.spec.doubts)]
        questions += [f"{clip(text, 60)} depends on whether {each}" for text, each in side.assumptions.items()]
        questions += ["the order in which its parts are registered is not known"] if side.has_groups else []
        questions += [question for resource in side.resources for question in _about(resource)]
    for old, new in sides.later.items():
        before, after = sides.before.resources[old], sides.after.resources[new]
        if before.root and after.root and before.root != after.root:
            roots = f"the root of {clip(after.spec.template, 60)} is {after.root}, no longer {before.root}"
            questions.append(f"{roots}, and files are not compared")
    return list(dict.fromkeys(filter(None, questions)))


def _about(resource: Resource) -> Iterator[str]:
    for parameter in resource.handler.parameters if resource.handler else ():
        if parameter in resource.injected:
            continue
        if parameter.unknown:
            yield f"{parameter.name}: {parameter.unknown} is not a known type"
        elif isinstance(parameter.default, Opaque):
            yield f"the default of {parameter.name} is only known when the code runs"
    yield from (each.problem.message.rstrip(".") for each in resource.faults if each.effect == "unmodelled")
