"""The order in which a library looks for a resource."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from engine import limits
from engine.libraries.library import Library
from engine.routing.index import LiteralIndex
from engine.routing.resource import Resource
from engine.template.encoding import encode_literal
from engine.template.pattern import BreaksRead, CannotTell, Values

_FEW = 16
"""Up to this many templates are simply all tried."""
_INDEX_AFTER = 30
"""Building the index costs about as much as this many look-ups without it, so a short-lived table does without."""


class Table:
    """The resources that a library registers, by their positions in the declared order."""

    def __init__(self, resources: Sequence[Resource], library: Library) -> None:
        self._resources, self._library = resources, library
        self.statics: dict[str, int] = {}
        self.encoded_statics: dict[str, int] = {}
        self.refused: list[int] = []
        templates: dict[str, int] = {}
        written: dict[str, int] = {}
        for position, resource in enumerate(resources):
            text = resource.spec.template
            is_again = text in written and not (resource.spec.assumption or resources[written[text]].spec.assumption)
            if resource.refusals or (resource.is_static and is_again and library.duplicate_static == "refused"):
                self.refused.append(position)
            elif resource.is_static:
                written.setdefault(text, position)
                self._add_static(position, resource)
            elif text not in templates or library.duplicate_template == "last":
                templates[text] = position
        if library.statics_as_written:
            self.statics.update(written)
        self.templates = list(templates.values())
        """In the order of trial: a template that is declared twice has its first place."""
        self._lookups = 0

    def _add_static(self, position: int, resource: Resource) -> None:
        for uri in resource.static_uris:
            if uri not in self.statics or self._library.duplicate_static == "last":
                self.statics[uri] = position
                if self._library.encoded_statics and resource.needs_encoding:
                    self.encoded_statics.setdefault(encode_literal(uri), position)

    @property
    def static_positions(self) -> list[int]:
        return list(dict.fromkeys(self.statics.values()))

    @cached_property
    def _index(self) -> LiteralIndex:
        return LiteralIndex([self._resources[position].snippets for position in self.templates])

    def _candidates(self, uri: str) -> Iterable[int]:
        if (longest := self._library.longest_uri) and len(uri) > longest:
            return []
        self._lookups += 1
        if len(self.templates) <= _FEW or self._lookups < _INDEX_AFTER:
            return self.templates
        return map(self.templates.__getitem__, self._index.candidates(uri))

    def winner(self, uri: str) -> tuple[int, Values] | None:
        """Give the position of the resource that gets the URI, and its values.

        A template on the way may raise `BreaksRead` or `CannotTell`.
        """
        if uri in self.statics:
            return self.statics[uri], {}
        if self._library.tries_every_template:
            for position in self._faulty:
                self._resources[position].pattern.match(uri)
        encoded = self.encoded_statics.get(uri)
        for position in self._candidates(uri):
            resource = self._resources[position]
            if (values := resource.pattern.match(uri)) is None:
                continue
            if not values:
                self._doubt_an_empty_match()
            if encoded is None or not resource.needs_encoding:
                return position, values
        return None if encoded is None else (encoded, {})

    def _doubt_an_empty_match(self) -> None:
        library = self._library
        if library.needs_a_value:
            raise CannotTell(f"{library.subject} overlooks a match that gives no value")
        for position in self._faulty if library.registration else ():
            if self._resources[position].faults[0].effect != "never-matches":
                raise CannotTell(f"after a match that gives no value, resource {position + 1} may fail the read")

    def matching(self, uri: str) -> list[int]:
        """List every resource that the URI would match by itself."""
        found = [table[uri] for table in (self.statics, self.encoded_statics) if uri in table]
        for position in self._candidates(uri):
            with suppress(BreaksRead, CannotTell):
                if self._resources[position].pattern.match(uri) is not None:
                    found.append(position)
        return found

    @cached_property
    def first_breaker(self) -> int | None:
        """The first template that fails every read that gets as far as it."""
        return next((at for at in self._faulty if self._resources[at].faults[0].effect == "breaks-reads"), None)

    @cached_property
    def _faulty(self) -> list[int]:
        return [position for position in self.templates if self._resources[position].faults]

    @cached_property
    def _by_text(self) -> list[tuple[str, int]]:
        positions = (*self.static_positions, *self.templates)
        return sorted((self._resources[position].spec.template.lower(), position) for position in positions)

    def neighbours(self, uri: str) -> list[int]:
        """Shortlist the resources that a missing URI may have been meant for."""
        if len(self._by_text) <= _FEW:
            return sorted(position for _, position in self._by_text)
        at = bisect_left(self._by_text, (uri.lower(), 0))
        alike = {position for _, position in self._by_text[max(at - _FEW // 4, 0) : at + _FEW // 4]}
        sharing = self._index.candidates(uri[: limits.TEMPLATE_LENGTH])[: _FEW // 2]
        return sorted(alike.union(self.templates[rank] for rank in sharing))
