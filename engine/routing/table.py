"""The order in which the SDK looks for a resource."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

from engine import limits
from engine.routing.index import LiteralIndex
from engine.routing.resource import Resource
from engine.template.encoding import encode_literal
from engine.template.matcher import Values

_FEW = 16
"""Up to this many templates are simply all tried."""
_INDEX_AFTER = 30
"""Building the index costs about as much as this many look-ups without it, so a short-lived table does without."""


class Table:
    """The resources that the SDK registers, by their positions in the declared order."""

    def __init__(self, resources: Sequence[Resource]) -> None:
        self._resources = resources
        self.statics: dict[str, int] = {}
        self.encoded_statics: dict[str, int] = {}
        self.refused: list[int] = []
        templates: dict[str, int] = {}
        for position, resource in enumerate(resources):
            text = resource.spec.template
            if resource.refusals:
                self.refused.append(position)
            elif resource.tree.slots:
                templates[text] = position
            elif self.statics.setdefault(text, position) == position and resource.needs_encoding:
                self.encoded_statics.setdefault(encode_literal(text), position)
        self.templates = list(templates.values())
        """In the order of trial: a template declared twice has its first place and its last handler."""
        self._lookups = 0

    @cached_property
    def _index(self) -> LiteralIndex:
        return LiteralIndex([self._resources[position].pieces for position in self.templates])

    def _candidates(self, uri: str) -> Iterable[int]:
        if len(uri) > limits.URI_LENGTH:
            return []
        self._lookups += 1
        if len(self.templates) <= _FEW or self._lookups < _INDEX_AFTER:
            return self.templates
        return map(self.templates.__getitem__, self._index.candidates(uri))

    def winner(self, uri: str) -> tuple[int, Values] | None:
        """Give the position of the resource that gets the URI, and its values."""
        if uri in self.statics:
            return self.statics[uri], {}
        encoded = self.encoded_statics.get(uri)
        for position in self._candidates(uri):
            resource = self._resources[position]
            if (values := resource.template.match(uri)) is not None and (
                encoded is None or not resource.needs_encoding
            ):
                return position, values
        return None if encoded is None else (encoded, {})

    def matching(self, uri: str) -> list[int]:
        """List every resource that the URI would match by itself."""
        statics = (table[uri] for table in (self.statics, self.encoded_statics) if uri in table)
        return [*statics, *(at for at in self._candidates(uri) if self._resources[at].template.match(uri) is not None)]

    @cached_property
    def _by_text(self) -> list[tuple[str, int]]:
        positions = (*self.statics.values(), *self.templates)
        return sorted((self._resources[position].spec.template.lower(), position) for position in positions)

    def neighbours(self, uri: str) -> list[int]:
        """Shortlist the resources that a missing URI may have been meant for."""
        if len(self._by_text) <= _FEW:
            return sorted(position for _, position in self._by_text)
        at = bisect_left(self._by_text, (uri.lower(), 0))
        alike = {position for _, position in self._by_text[max(at - _FEW // 4, 0) : at + _FEW // 4]}
        sharing = self._index.candidates(uri[: limits.TEMPLATE_LENGTH])[: _FEW // 2]
        return sorted(alike.union(self.templates[rank] for rank in sharing))
