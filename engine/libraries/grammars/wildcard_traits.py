"""How the releases of FastMCP differ in reading a template."""

from dataclasses import dataclass
from typing import Literal

from engine.libraries.grammars.respelling import Respelling


@dataclass(frozen=True, kw_only=True)
class WildcardTraits:
    title: str
    optional_query: bool = True
    """`{?a,b}` gives keys that may be left out, and a URI's query is never part of a value."""
    several_queries: bool = False
    """Every `{?…}` and `{&…}` counts, not only the first `{?…}`."""
    blank_values: bool = False
    """`?a=` gives an empty value rather than the default."""
    query_lists: bool = False
    """`{?a*}` collects repeated keys, and a parameter that takes only lists splits its value at commas."""
    written_query: Literal["never matches", "matches", "can be continued"] = "never matches"
    """What becomes of a template with a "?" in its text. `{&a}` is what continues it."""
    drops_fragment: bool = False
    hyphens: bool = False
    """`{a-b}` goes to the parameter `a_b`."""
    any_name: bool = False
    """Every other odd character of a name becomes "_" too, although registration still overlooks the variable."""
    repeats: bool = False
    """A variable may be used twice, and must then have one value."""
    refuses_operators: bool = False
    """`{+a}`, `{a,b}` and the like are refused outright rather than overlooked."""
    delimits: bool = False
    """A variable cannot hold the punctuation that sets it off from the one before, and their segment has a limit."""
    encoded_literals: bool = False
    """Each character of a literal also matches percent-encoded, in either case."""
    survives_bad_patterns: bool = False
    """A template that makes no regular expression never matches, rather than failing the read."""
    respelling: Respelling | None = None
    """A URI that matches is written anew from its values, and that URI is read in its place."""
    wildcard = "{%s*}"

    def has_written_query(self, text: str) -> bool:
        return self.written_query != "never matches" and text.count("?") > text.count("{?")
