"""URIs on which a server's library and some other one disagree, for Compare."""

from collections.abc import Sequence

from engine.diff.search import Search
from engine.diff.sides import Sides
from engine.routing.router import Router

_MOST_RESOURCES = 30


def differing_uris(own: Router, others: Sequence[Router], position: int) -> list[str]:
    """Give a URI for each library, kind and cause of difference; if there is one, of the resource at `position`."""
    uris: dict[str, None] = {}
    positions = range(len(own.resources))
    for other in (each for each in others if each is not own):
        sides = Sides(own, other, dict(zip(positions, positions, strict=True)))
        nearest = (sides.pairs[position:] + sides.pairs[:position])[:_MOST_RESOURCES]
        search = Search(sides)
        search.go_through(nearest)
        by_cause: dict[tuple[str | None, str], str] = {}
        for finding in (each for pair in nearest for each in search.findings[pair].values()):
            by_cause.setdefault((finding.read.kind, finding.cause.text), finding.read.uri)
        uris |= dict.fromkeys(by_cause.values())
    return [uri for uri in uris if uri.isprintable() and uri == uri.strip()]
