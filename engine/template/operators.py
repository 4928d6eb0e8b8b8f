"""The eight expression types of RFC 6570, as the SDK treats them."""

from typing import NamedTuple


class Operator(NamedTuple):
    symbol: str
    name: str
    lead: str
    separator: str
    stops: str
    """Characters that a value cannot contain, before decoding."""
    summary: str
    example: tuple[str, str]
    """A template and a URI that it matches."""

    @property
    def named(self) -> bool:
        return self.symbol in (";", "?", "&")

    @property
    def reserved(self) -> bool:
        """Whether a value spans segments and is expanded with reserved characters left alone."""
        return self.symbol in ("+", "#")

    @property
    def explodes(self) -> bool:
        return self.symbol in (".", "/", ";")

    @property
    def query(self) -> bool:
        return self.symbol in ("?", "&")


OPERATORS = {
    operator.symbol: operator
    for operator in (
        Operator("", "simple", "", ",", "/?#&,", "one segment", ("books://{isbn}", "books://978")),
        Operator("+", "reserved", "", ",", "?#", "keeps slashes", ("docs://{+path}", "docs://a/b.md")),
        Operator("#", "fragment", "#", ",", "", 'anything after "#"', ("page://home{#at}", "page://home#top")),
        Operator(".", "label", ".", ".", "./?#", "the text after a dot", ("map://city{.ext}", "map://city.png")),
        Operator("/", "path", "/", "/", "/?#", "a segment after a slash", ("shelf://all{/row}", "shelf://all/7")),
        Operator(";", "parameter", ";", ";", ";/?#", "a ;name=value pair", ("art://cat{;w}", "art://cat;w=64")),
        Operator("?", "query", "?", "&", "&#", "a query key", ("find://all{?q}", "find://all?q=owl")),
        Operator("&", "continuation", "&", "&", "&#", "a further query key", ("go://x{?a}{&b}", "go://x?b=2")),
    )
}
