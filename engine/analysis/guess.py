"""A guess at a read's fix, and its trial."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from engine.analysis.releases import router_of
from engine.model.fix import Fix
from engine.routing.trace import Trace
from engine.wording import listed, quoted

Promise = Callable[[Trace], bool]
"""Tells from the trace after a fix whether it did what its message says."""


class Guess(NamedTuple):
    fix: Fix
    promise: Promise = lambda _: True


def items_of(trace: Trace, name: str) -> list[str]:
    value = (trace.values or {}).get(name, [])
    return [value] if isinstance(value, str) else value


def holds_text(name: str, text: str) -> Promise:
    return lambda after: any(text in unquote(item) or text in item for item in items_of(after, name))


def has_item(name: str, item: str) -> Promise:
    return lambda after: item in map(unquote, items_of(after, name))


def is_given(*names: str) -> Promise:
    return lambda after: all(name in (after.values or {}) for name in names)


def _ignored(trace: Trace) -> list[str]:
    """List the parts of the URI that the library takes no notice of."""
    keys = [trace.routed[key.span[0] : key.value[1]] for key in trace.query_keys if key.use != "used"]
    fragment = trace.resource.pattern.ignored_fragment(trace.url) if trace.resource else ""
    return [text for text in (*keys, fragment) if text]


def tried(trace: Trace, guess: Guess) -> Fix | None:
    """Give the fix if it gets the URI served and keeps its promise, saying what of the URI it leaves unused."""
    fix, router = guess.fix, router_of(trace)
    if fix.resource is not None or fix.move_to is not None or fix.library is not None:
        router = router.edited(fix.apply(router.spec))
    after = router.explain(trace.uri if fix.uri is None else fix.uri)
    # With an unknown annotation, getting as far as the handler's door is all that can be checked.
    at_the_door = after.unknown_parameter is not None and trace.outcome in ("no_match", "rejected")
    # Mending a template that breaks reads lets the URI through to whichever resource it was for.
    arrives = after.index == fix.destination or bool(trace.broken)
    # Of a read that is only likely, no more can be shown than that it is then likely to be served.
    is_served = after.outcome == "served" or (
        trace.shows_likely_way and after.shows_likely_way and after.likely == "served"
    )
    if not (arrives and (is_served or at_the_door) and guess.promise(after)):
        return None
    ignored_before = set(_ignored(trace))
    lost = [quoted(text) for text in _ignored(after) if text not in ignored_before]
    return fix.losing(listed(lost)) if lost and not fix.loses else fix
