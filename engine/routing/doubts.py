"""What a source leaves open, and the reads that depend on it."""

import re

from engine.model.policy import STRICT
from engine.model.spec import Doubt
from engine.routing.trace import Trace
from engine.wording import clip

DEPENDS = "it depends on whether "
_PASSED_ON_AS_IT_IS = re.compile(r"[a-z][a-z0-9+.-]*://(?:[\w-][\w.-]*/)*[\w-][\w.-]*", re.ASCII)


def doubt_about(trace: Trace) -> str:
    """Say why a verdict is only likely, if it is."""
    router = trace.router
    if router.library.doubt:
        return router.library.doubt
    if doubt := next((each for each in router.spec.doubts if _depends_on(trace, each)), None):
        return doubt.message
    return _assumption(trace) or _order(trace) or _mounting(trace)


def _depends_on(trace: Trace, doubt: Doubt) -> bool:
    resource = trace.resource
    if doubt.all_reads:
        return True
    if doubt.policy:
        applies = resource is not None and resource.spec.security is None and doubt.template in (None, trace.template)
        return applies and trace.library.has_rules and STRICT.violation(trace.values or {}) is not None
    # It may also be a second declaration of the winner's URI, and the one that is kept. A static one stands at 0.
    if resource is None:
        could_win = True
    elif resource.is_static:
        could_win = doubt.position == 0
    else:
        could_win = (trace.index or 0) >= doubt.position or trace.library.duplicate_template == "last"
    return could_win and not trace.no_url and trace.routed.startswith(doubt.start)


def _assumption(trace: Trace) -> str:
    """A resource that misses the URI makes no difference, whether it is there or not."""
    router = trace.router
    deciding = [trace.index, router.table.first_breaker if trace.broken else None]
    if trace.routed != trace.url:
        deciding += router.table.matching(trace.url)
    templates = (router.spec.resources[position].template for position in deciding if position is not None)
    assumption = next(filter(None, map(router.assumptions.get, templates)), "")
    return DEPENDS + assumption if assumption else ""


def _order(trace: Trace) -> str:
    if trace.resource is None or not trace.router.has_groups:
        return ""
    winner = trace.resource.spec
    resources = trace.router.spec.resources
    matching = {winner.template, *(resources[position].template for position in trace.also)}
    for other in (each for each in resources if each.template in matching):
        is_settled = trace.resource.is_static and other.template != winner.template and not other.mounted
        if other.group != winner.group and not is_settled:
            return f"{clip(other.template, 60)} matches too, and which of them is tried first is not known"
    return ""


def _mounting(trace: Trace) -> str:
    is_plain = trace.likely == "served" and _PASSED_ON_AS_IT_IS.fullmatch(trace.uri)
    if trace.resource and trace.resource.spec.mounted and not is_plain:
        return "how a mounted server gets such a read passed on is not modelled"
    return ""
