"""SDK v2's way of matching, with its spans and its reasons."""

from collections.abc import Iterable, Mapping, Sequence

from engine.template import captures
from engine.template.encoding import ENCODED
from engine.template.expansion import expand
from engine.template.matcher import Matcher
from engine.template.miss import explain_miss
from engine.template.pattern import Capture, Miss, Pattern, QueryKey
from engine.template.syntax import Tree


class NearestCut(Matcher, Pattern):
    __slots__ = ("tree",)

    def __init__(self, tree: Tree, *, encoded_literals: bool = True) -> None:
        self.tree = tree
        super().__init__(tree, encoded_literals=encoded_literals)

    def miss(self, uri: str) -> Miss | None:
        return explain_miss(self, self.tree, uri)

    def expand(self, variables: Mapping[str, str | Sequence[str]]) -> str:
        return expand(self.tree, variables)

    def captures(self, uri: str) -> list[Capture]:
        return captures.captures(self, uri)

    def query_keys(self, uri: str) -> list[QueryKey]:
        return list(captures.query_keys(self, uri))

    def ignored_fragment(self, uri: str) -> str:
        return "".join(uri.partition("#")[1:]) if self.query_names else ""

    def required_texts(self) -> Iterable[str]:
        return (run for literal in self.tree.literals for run in ENCODED.split(literal))
