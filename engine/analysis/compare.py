"""One URI on every library, with like answers grouped."""

from functools import lru_cache
from typing import NamedTuple

from engine.analysis.releases import answer_of
from engine.libraries.catalogue import LIBRARIES, release_key
from engine.libraries.library import Library
from engine.routing.router import Router
from engine.routing.trace import Trace

_KEPT = 128


class Comparison(NamedTuple):
    traces: list[Trace]
    """One for each library, in the catalogue's order."""
    groups: list[list[Trace]]
    """Those with like answers. The server's own library is in the first."""


def _is_a_release_of(library: Library, newest: Library) -> bool:
    same_major = release_key(library.release)[0] == release_key(newest.release)[0]
    return library.package == newest.package and same_major and not library.doubt


def _likeness(trace: Trace) -> tuple[object, ...]:
    if trace.unknown:
        return (trace.unknown,)
    return *answer_of(trace), bool(trace.no_url), bool(trace.broken), bool(trace.refused)


class Comparer:
    """One server on each library, with its own release in that library's place."""

    def __init__(self, own: Router, earlier: "Comparer | None" = None) -> None:
        """What an `earlier` one has compiled is used again."""
        self.own = own
        bases = earlier.routers if earlier else [own] * len(LIBRARIES)
        self.routers: list[Router] = [
            own if _is_a_release_of(own.library, library) else base.edited(own.spec._replace(library=library.name))
            for library, base in zip(LIBRARIES.values(), bases, strict=True)
        ]
        self.compare = lru_cache(_KEPT)(self._compare)

    def _compare(self, uri: str) -> Comparison:
        traces = [router.explain(uri) for router in self.routers]
        groups: dict[tuple[object, ...], list[Trace]] = {}
        unmodelled = [self.own.explain(uri)] if self.own.library.doubt else []
        for trace in sorted([*unmodelled, *traces], key=lambda trace: trace.router is not self.own):
            groups.setdefault(_likeness(trace), []).append(trace)
        return Comparison(traces, list(groups.values()))
