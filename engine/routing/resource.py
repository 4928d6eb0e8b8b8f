"""One resource, compiled for a library."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from engine.handlers.derive import default_name, derive
from engine.handlers.following import carried, follow, places, renames
from engine.handlers.handler import Handler
from engine.handlers.parameter import Kind, Parameter
from engine.handlers.signature import InvalidSignature, read_signature
from engine.libraries.conversion import Converter
from engine.libraries.library import Library
from engine.libraries.urls import NoUrl
from engine.model.problems import Problem
from engine.model.spec import ResourceSpec
from engine.routing.index import Snippet, snippets_of
from engine.template.encoding import ENCODED
from engine.template.longest_first import LongestFirst, Reading
from engine.template.pattern import CannotTell, Faulty, Pattern
from engine.template.pieces import Fixed
from engine.template.syntax import Fault, Text, Tree
from engine.wording import listed

_SPELLINGS = ("unsupported-expression", "bad-name", "unclosed-brace", "empty-expression")


@dataclass(frozen=True, eq=False)
class Resource:
    spec: ResourceSpec
    library: Library
    tree: Tree
    handler: Handler | None
    """None if the signature is unreadable, or plays no part: in a low-level resource, or in TypeScript."""
    is_static: bool
    refusals: tuple[Problem, ...]
    """Why the library would not register it."""
    function: Callable[..., Any] | None = None

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        """Why it cannot work although it is registered."""
        if self.is_static or self.refusals:
            return ()
        if self.tree.faults or self.tree.slots:
            return self.tree.faults
        takes = listed(parameter.name for parameter in self.handler.parameters) if self.handler else ""
        message = f"Since its handler takes {takes}, this is a template, and one with no variable never matches."
        return (Fault(Problem("static-with-parameters", message, None, "handler"), "never-matches"),)

    @property
    def works(self) -> bool:
        return not self.refusals and not self.faults

    @cached_property
    def pattern(self) -> Pattern:
        """For a resource whose template has no problems."""
        if self.is_static and (self.library.parses_statics or self.library.parses_reads):
            return LongestFirst(
                self.tree, [Fixed(self.static_uris[-1] if self.static_uris else self.tree.text)], Reading()
            )
        if self.faults and not self.tree.faults:
            return Faulty(self.tree, self.faults[0])
        return self.library.grammar.pattern(self.tree, self.handler)

    @cached_property
    def static_uris(self) -> list[str]:
        """The texts under which a static resource is found."""
        library, text = self.library, self.spec.template
        found = [text] if library.statics_as_written or not library.parses_statics else []
        with suppress(NoUrl, CannotTell):
            found += [library.parses_statics(text)] if library.parses_statics else []
        return found

    @cached_property
    def root(self) -> str | None:
        """The root that is in force: one without a path variable to join onto it is not."""
        return self.spec.root if self.tree.path_slots else None

    @property
    def name(self) -> str:
        if self.handler:
            return self.handler.name
        with suppress(InvalidSignature):
            if self.spec.handler and not self.spec.lowlevel:
                return read_signature(self.spec.handler).name
        return default_name(self.tree)

    @property
    def takes_handler(self) -> bool:
        """Whether a signature makes any difference to it."""
        return not self.spec.lowlevel and self.library.registration is not None

    @property
    def handler_text(self) -> str:
        return derive(self.tree) if self.spec.handler is None else self.spec.handler

    @cached_property
    def injected(self) -> list[Parameter]:
        registration = self.library.registration
        return registration.injected(self.tree, self.handler) if registration and self.handler else []

    @cached_property
    def unmodelled(self) -> str:
        """Why it is not known what a call of its handler does."""
        conversion = self.library.conversion
        if conversion and conversion.hides_injected and any(p.kind is Kind.POSITIONAL_ONLY for p in self.injected):
            return "a positional-only parameter that the library fills in is not modelled"
        return ""

    @cached_property
    def possible_context(self) -> Parameter | None:
        registration = self.library.registration
        return registration.possible_context(self.tree, self.handler) if registration and self.handler else None

    @cached_property
    def converter(self) -> Converter | None:
        conversion = self.library.conversion
        return Converter(conversion, self.tree, self.handler, self.injected) if conversion and self.handler else None

    @cached_property
    def snippets(self) -> frozenset[Snippet]:
        return snippets_of(self.pattern.required_texts())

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
        tree = self.library.grammar.parse(template)
        too_large = any(problem.code == "template-too-large" for problem in tree.problems)
        if too_large or (template and not tree.parts):
            return spec  # There is no tree to follow.
        if renamed is None:
            renamed = renames(carried(places(self.tree), self.tree, tree), self.tree, tree)
        return spec._replace(handler=follow(self.handler, self.tree, tree, renamed) or spec.handler)


@lru_cache(maxsize=256)
def compile_resource(spec: ResourceSpec, library: Library, enums: str = "") -> Resource:
    tree = library.grammar.parse(spec.template)
    if spec.lowlevel or library.registration is None:
        return bind(spec, library, tree, None)
    try:
        handler = read_signature(derive(tree) if spec.handler is None else spec.handler, enums)
    except InvalidSignature as error:
        unreadable = Problem("bad-handler", str(error), error.span, "handler")
        return Resource(spec, library, tree, None, not tree.slots, (*tree.problems, unreadable))
    return bind(spec, library, tree, handler)


def bind(
    spec: ResourceSpec,
    library: Library,
    tree: Tree,
    handler: Handler | None,
    function: Callable[..., Any] | None = None,
) -> Resource:
    registration = library.registration if handler else None
    is_static = registration.is_static(tree, handler) if registration and handler else "{" not in tree.text
    refusals = tree.problems
    # Past our own limits there is no tree to hold the handler to.
    if not refusals and registration and handler and (tree.parts or not tree.text):
        refusals = tuple(registration.refusals(tree, handler))
        if refusals:  # Where a spelling was overlooked, that is the cause, and not the handler.
            refusals = tuple(each.problem for each in tree.faults if each.problem.code in _SPELLINGS) or refusals
    if not refusals and is_static:
        refusals = _static_refusals(library, spec.template)
    return Resource(spec, library, tree, handler, is_static, refusals, function)


def _static_refusals(library: Library, uri: str) -> tuple[Problem, ...]:
    if library.parses_statics and not library.statics_as_written:
        try:
            library.parses_statics(uri)
        except NoUrl as error:
            message = f"{library.says} takes only a URL as a static URI, and this is none: {error}."
            return (Problem("no-url", message, (0, len(uri))),)
    return ()
