"""One resource, compiled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from engine.handlers.context import possible_context
from engine.handlers.derive import default_name, derive
from engine.handlers.following import carried, follow, places, renames
from engine.handlers.handler import Handler, Parameter
from engine.handlers.registration import handler_problems, name_problems
from engine.handlers.signature import InvalidSignature, read_signature
from engine.model.problems import Problem
from engine.model.spec import ResourceSpec
from engine.routing.index import Piece, literal_pieces
from engine.template.encoding import ENCODED
from engine.template.parser import parse
from engine.template.syntax import Text, Tree
from engine.template.uri_template import UriTemplate


@dataclass(frozen=True, eq=False)
class Resource:
    spec: ResourceSpec
    tree: Tree
    handler: Handler | None
    """None if the signature is unreadable, or the resource is low-level."""
    refusals: tuple[Problem, ...]
    """Why the SDK would not register it."""
    function: Callable[..., Any] | None = None

    @cached_property
    def template(self) -> UriTemplate:
        return UriTemplate(self.tree)

    @property
    def is_static(self) -> bool:
        return not self.tree.slots

    @property
    def root(self) -> str | None:
        """The root that is in force: one without a path variable to join onto it is not."""
        return self.spec.root if self.tree.path_slots else None

    @property
    def name(self) -> str:
        return self.handler.name if self.handler else default_name(self.tree)

    @property
    def handler_text(self) -> str:
        return derive(self.tree) if self.spec.handler is None else self.spec.handler

    @cached_property
    def possible_context(self) -> Parameter | None:
        return possible_context(self.tree, self.handler) if self.handler else None

    @cached_property
    def pieces(self) -> frozenset[Piece]:
        return literal_pieces(self.tree)

    @cached_property
    def needs_encoding(self) -> bool:
        """Whether its literals have a second, percent-encoded spelling."""
        return any(isinstance(part, Text) and ENCODED.search(part.text) for part in self.tree.parts)

    def with_template(self, template: str, renamed: Mapping[str, str] | None = None) -> ResourceSpec:
        """Change the template, and let a written handler follow it.

        `renamed` maps variables' new names to their old ones; without it, they are told by their places.
        """
        spec = self.spec._replace(template=template)
        if spec.handler is None or self.handler is None:
            return spec
        tree = parse(template)
        if any(problem.code == "template-too-large" for problem in tree.problems):
            return spec  # There is no tree to follow.
        if renamed is None:
            renamed = renames(carried(places(self.tree), self.tree, tree), self.tree, tree)
        return spec._replace(handler=follow(self.handler, self.tree, tree, renamed) or spec.handler)


@lru_cache(maxsize=256)
def compile_resource(spec: ResourceSpec, enums: str = "") -> Resource:
    tree = parse(spec.template)
    if spec.lowlevel:
        return Resource(spec, tree, None, tree.problems)
    try:
        handler = read_signature(derive(tree) if spec.handler is None else spec.handler, enums)
    except InvalidSignature as error:
        unreadable = Problem("bad-handler", str(error), error.span, "handler")
        return Resource(spec, tree, None, (*(tree.problems or name_problems(tree)), unreadable))
    return bind(spec, tree, handler)


def bind(spec: ResourceSpec, tree: Tree, handler: Handler, function: Callable[..., Any] | None = None) -> Resource:
    refusals = tree.problems or (*name_problems(tree), *handler_problems(tree, handler))
    return Resource(spec, tree, handler, refusals, function)
