"""What a later release of the same library does differently."""

from typing import NamedTuple

from engine.libraries.library import Change
from engine.routing.router import Router
from engine.routing.trace import Trace


class Upgrade(NamedTuple):
    library: str
    """The first release that answers otherwise, as a library's name."""
    changes: list[Change]
    """What that release changed."""
    trace: Trace


def router_of(trace: Trace) -> Router:
    assert isinstance(trace.router, Router)
    return trace.router


def answer_of(trace: Trace) -> tuple[object, ...]:
    """Give what tells one verdict from another."""
    return trace.outcome, trace.index, repr(sorted((trace.arguments or {}).items())), trace.rule


def later_releases(router: Router) -> list[str]:
    """Name each later release that changed something, as a library."""
    library = router.library
    return list(dict.fromkeys(f"{library.package}=={change.release}" for change in library.changes_to_come))


def upgrade_for(trace: Trace) -> Upgrade | None:
    """Find the release from which this read has another verdict."""
    router = router_of(trace)
    later = later_releases(router)
    if not later or answer_of(router.on(later[-1]).explain(trace.uri)) == answer_of(trace):
        return None
    for name in later:
        if answer_of(other := router.on(name).explain(trace.uri)) != answer_of(trace):
            changes = [change for change in router.library.changes_to_come if change.release == other.library.release]
            return Upgrade(name, changes, other)
    return None
