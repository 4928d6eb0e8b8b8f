"""Templates that lose URIs to earlier resources. Every claim carries a witness that the matcher has confirmed."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from engine.analysis.automaton import TooHard, common_uri, exclusive_uri
from engine.analysis.rivals import possible_rivals
from engine.model.diagnostic import Diagnostic
from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.template.pattern import CannotTell, Pattern
from engine.wording import clip

_MOST_RIVALS = 64
_MOST_SEARCHES = 8
_MOST_OVERLAPS = 3


@lru_cache(maxsize=1024)
def sample_uri(template: Pattern) -> str:
    """Fill each path variable with its own name."""
    names = (slot.variable.name for slot in template.tree.path_slots)
    return template.expand({name: re.sub(r"[^A-Za-z0-9_]", "_", name) for name in names})


def matches(template: Pattern, uri: str) -> bool:
    """Tell whether it is known to match."""
    with suppress(CannotTell):
        return template.match(uri) is not None
    return False


def _takes_sample(template: Pattern, of: Pattern) -> bool:
    sample = sample_uri(of)
    return matches(template, sample) and matches(of, sample)


def _proven_within(template: Pattern, others: list[Pattern]) -> bool:
    with suppress(TooHard):
        return exclusive_uri(template, others) is None
    return False


def is_narrower(template: Pattern, than: Pattern) -> bool:
    """Tell whether it is the special case: its ordinary URIs match the other, and not the reverse."""
    if _takes_sample(than, template) and not _takes_sample(template, than):
        return True
    sample = sample_uri(template)
    return (matches(than, sample) or not matches(template, sample)) and _proven_within(template, [than])


def shadowing(router: Router, keep_going: Callable[[], bool] = lambda: True) -> Iterator[Diagnostic]:
    table = router.table
    order = [at for at in (*table.static_positions, *table.templates) if router.resources[at].works]
    trees = [router.resources[position].tree for position in order]
    # Here a template may win over an earlier one whose literals need encoding.
    won_by_exception = {router.route(uri).index for uri in table.encoded_statics}
    for position, earlier in zip(order, possible_rivals(trees), strict=True):
        if not keep_going():
            return
        ranks = islice(earlier, _MOST_RIVALS)
        rivals = [order[rank] for rank in ranks if router.is_certainly_before(order[rank], position)]
        if rivals and not router.resources[position].is_static:
            lost = None if position in won_by_exception else _unreachable(router, position, rivals)
            yield from [lost] if lost else _overlaps(router, position, rivals)


def _taker(router: Router, position: int, uri: str | None) -> int | None:
    """Give the other resource that gets a URI, provided that this one matches it."""
    if uri is None:
        return None
    trace = router.route(uri)
    if trace.index is None or trace.index == position or not router.is_certainly_before(trace.index, position):
        return None
    return trace.index if matches(router.resources[position].pattern, trace.url) else None


def _label(resource: Resource) -> str:
    return clip(resource.spec.template, 80) + (f" ({resource.spec.where})" if resource.spec.where else "")


def _unreachable(router: Router, position: int, rivals: list[int]) -> Diagnostic | None:
    resource = router.resources[position]
    template = resource.pattern
    witness: str | None = sample_uri(template)
    if not matches(template, witness or ""):
        with suppress(TooHard):
            witness = exclusive_uri(template, [])
    if (taker := _taker(router, position, witness)) is None:
        return None
    if taker in rivals and _proven_within(template, [router.resources[taker].pattern]):
        where = _label(router.resources[taker])
    elif len(rivals) > 1 and _proven_within(template, [router.resources[rival].pattern for rival in rivals]):
        where = f"{_label(router.resources[taker])} or another resource"
    else:
        return None
    message = f"Never used: every URI that it matches, such as {clip(witness or '', 80)}, goes first to {where}."
    whole, line = (0, len(resource.spec.template)), resource.spec.line
    return Diagnostic("unreachable", message, whole, position=position, line=line, uri=witness, rival=taker)


def _overlaps(router: Router, position: int, rivals: list[int]) -> Iterator[Diagnostic]:
    resource = router.resources[position]
    template = resource.pattern
    found: dict[int, Diagnostic] = {}
    searches = 0
    is_said = False  # Once a real overlap is found, only samples are tried: they find every one that an order removes.
    for rival in rivals:
        other = router.resources[rival].pattern
        samples = (sample_uri(template), sample_uri(other))
        witness = next((uri for uri in samples if matches(template, uri) and matches(other, uri)), None)
        if witness is None and not is_said and (searches := searches + 1) <= _MOST_SEARCHES:
            with suppress(TooHard):
                witness = common_uri(template, other)
        if (taker := _taker(router, position, witness)) is None or taker in found:
            continue
        winner = router.resources[taker]
        harmless = is_narrower(winner.pattern, template)
        is_said = is_said or not harmless
        advice = "; that one is narrower, so the order is right" if harmless else ""
        if not harmless and not is_narrower(template, winner.pattern):
            harmless, advice = True, "; neither is narrower, so no order avoids that"
        message = f"Some of its URIs, such as {clip(witness or '', 80)}, go first to {_label(winner)}{advice}."
        if winner.is_static:
            message = f"It never gets {_label(winner)}, which is a static resource."
        span = (0, len(resource.spec.template))
        found[taker] = Diagnostic(
            "overlap",
            message,
            span,
            position=position,
            line=resource.spec.line,
            uri=witness,
            rival=taker,
            harmless=harmless,
        )
        if len(found) >= _MOST_OVERLAPS and not all(diagnostic.harmless for diagnostic in found.values()):
            break
    yield from sorted(found.values(), key=lambda diagnostic: diagnostic.harmless)[:_MOST_OVERLAPS]
