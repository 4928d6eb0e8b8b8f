"""The one value that the app edits."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from engine import ResourceSecurity, ResourceSpec, ServerSpec
from engine.model import Details


class Link(NamedTuple):
    """The source that a workspace file takes its server from."""

    source: str
    """Relative to the file."""
    server: str | None = None
    library: str | None = None


class Workspace(NamedTuple):
    server: ServerSpec
    uris: tuple[str, ...] = ()
    expected: Mapping[str, str] = MappingProxyType({})
    """The outcome that is pinned to a URI."""
    details: Mapping[str, Details] = MappingProxyType({})
    link: Link | None = None

    def with_uris(self, uris: Sequence[str]) -> "Workspace":
        """Put these URIs first."""
        first = set(uris)
        return self._replace(uris=(*uris, *(uri for uri in self.uris if uri not in first)))

    def on(self, library: str | None) -> "Workspace":
        """Put it on this library, if one is named."""
        return self._replace(server=self.server._replace(library=library)) if library else self

    def pinned(self, uri: str, outcome: str | None, details: Details | None = None) -> "Workspace":
        expected = {each: pin for each, pin in self.expected.items() if each != uri}
        others = {each: pin for each, pin in self.details.items() if each != uri}
        return self._replace(
            expected=expected | ({uri: outcome} if outcome else {}),
            details=others | ({uri: details} if details else {}),
        )


class Place(NamedTuple):
    """Where the user is."""

    position: int = 0
    """Of the selected resource."""
    row: int = 0
    """Of the selected URI."""
    pane: str = ""
    """The id of the widget that has the keys."""
    column: int = 0

    @classmethod
    def from_data(cls, data: object) -> "Place":
        """Read one from JSON. It is harmless to lose, so anything else gives the start."""
        match data:
            case [int(position), int(row), str(pane), int(column)]:
                return cls(position, row, pane, column)
        return cls()


BOOKSHOP = Workspace(
    ServerSpec(
        (
            ResourceSpec("books://{isbn}", "get_book(isbn: str)"),
            ResourceSpec("orders://{order_id}", "get_order(order_id: int)"),
            ResourceSpec("manuals://{+path}{.ext}", "read_manual(path: str, ext: str)", root="/srv/manuals"),
            ResourceSpec("reviews://{isbn}{?limit}{&sort}", 'reviews(isbn: str, limit: int = 10, sort: str = "new")'),
            ResourceSpec("shelves://browse{/path*}", "browse_shelf(path: list[str])", root="/srv/shelves"),
            ResourceSpec("covers://{isbn}{;width}", "get_cover(isbn: str, width: int)"),
            ResourceSpec("help://faq{#topic}", "read_faq(topic: str)"),
            ResourceSpec(
                "imports://{+source}",
                "preview(source: str)",
                ResourceSecurity(exempt_params={"source"}),
                "/srv/imports",
            ),
            ResourceSpec("config://shop", "shop_config()"),
        ),
        "Bookshop",
    ),
    (
        "books://978-0441172719",
        "books://978/extra",
        "orders://12345",
        "orders://abc",
        "manuals://printing/setup.md",
        "manuals://..%2Fetc/a.md",
        "reviews://978?sort=top",
        "shelves://browse/fiction/sci-fi",
        "covers://978;width=200",
        "help://faq#returns",
        "imports://../payroll.csv",
        "config://shop",
    ),
)
