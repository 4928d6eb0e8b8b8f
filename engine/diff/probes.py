"""The URIs that are tried on one resource: first those that people send, then the rare ones."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from urllib.parse import unquote

from engine.analysis.automaton import TooHard, common_uri, exclusive_uri
from engine.analysis.shadowing import matches
from engine.diff.values import ORDINARY, rare_values, typed_values, usual_values
from engine.routing.resource import Resource
from engine.template.encoding import encode_literal

_MARK = re.compile(r"qzq(\d+)qzq")
_HOST_END = re.compile(r"[^:]*://[^/?#]*|")
_MOST_VARIED = 6
"""Of a template with more variables, only the first and last ones are varied."""


class Form:
    """A resource's URIs with some of its variables given, into which any text can be put."""

    def __init__(self, resource: Resource, names: Sequence[str]) -> None:
        self.names = names
        pattern = resource.pattern
        marks = {name: f"qzq{number}qzq" for number, name in enumerate(names)}
        given = {name: [mark] if pattern.gives_list(name) else mark for name, mark in marks.items()}
        self._pieces = _MARK.split(resource.spec.template if resource.is_static else pattern.expand(given))

    def filled(self, values: Mapping[str, str]) -> str:
        pieces = self._pieces.copy()
        pieces[1::2] = [values[self.names[int(number)]] for number in pieces[1::2]]
        return "".join(pieces)


class Probes:
    def __init__(
        self, resource: Resource, twins: Sequence[Resource], rivals: Sequence[Resource], *, thorough: bool
    ) -> None:
        """`twins` are the resource on the other side, and `rivals` may share a URI with it. All of them work."""
        self._resource, self._twins, self._rivals = resource, twins, rivals
        tree = resource.tree
        self._usual = usual_values(resource, twins)
        self._required = [] if resource.is_static else [slot.variable.name for slot in tree.path_slots]
        self._keys = [] if resource.is_static else tree.query_names
        self._form = Form(resource, self._required)
        self.plain = self._form.filled(self._usual)
        names = list(dict.fromkeys([*self._required, *self._keys]))
        varied = dict.fromkeys([*names[: _MOST_VARIED - 2], *names[-2:]])
        self._forms = {name: Form(resource, [*self._required, name]) for name in varied if name in self._keys}
        self._forms = {name: self._forms.get(name, self._form) for name in varied}
        self._starts = [self._usual, *self._meeting_points(twins if thorough else ())]

    def _meeting_points(self, twins: Sequence[Resource]) -> Iterator[dict[str, str]]:
        """Give values with which the URI is a rival's too, or is not its twin's."""
        pattern = self._resource.pattern
        edited = [twin.pattern for twin in twins if twin.spec.template != self._resource.spec.template]
        found: list[str | None] = []
        rivals = {(rival.tree.literals, rival.spec.template): rival.pattern for rival in self._rivals}
        for other in [*edited, *rivals.values()] if self._required else ():
            with suppress(TooHard):
                found.append(common_uri(pattern, other))
                found += [exclusive_uri(pattern, [other])] if other in edited else []
        for uri in dict.fromkeys(filter(None, found)):
            if matches(pattern, uri):
                exact = self._usual | {
                    each.name: uri[slice(*each.span)].removeprefix(self._opening(each.name))
                    for each in pattern.captures(uri)
                }
                yield {name: self._readable(name, value) for name, value in exact.items()}
                yield exact

    def _opening(self, name: str) -> str:
        """A list's text starts with what the form already puts before it."""
        slot = self._resource.tree.slot_of(name)
        return slot.variable.operator if slot and slot.is_list else ""

    def _readable(self, name: str, value: str) -> str:
        """The automata fill a free place with an "x", or leave it empty."""
        return re.sub(r"(?<![^\W_])x(?![^\W_])|^$", lambda _: self._usual.get(name, "x"), value)

    def _with(self, start: Mapping[str, str], name: str, values: Sequence[str]) -> Iterator[str]:
        form = self._forms[name]
        return (form.filled({**start, name: value}) for value in values)

    def ordinary(self) -> Iterator[str]:
        yield self.plain
        yield from self._queries()
        for name in self._forms:
            typed = typed_values(name, [self._resource, *self._twins])
            slot = self._resource.tree.slot_of(name)
            nested = ["docs/guide"] if slot and (slot.keeps_slashes or slot.is_list) else []
            yield from self._with(self._usual, name, [*nested, *typed, *ORDINARY])
        yield from (self.plain + extra for extra in ("?page=2", "#top", "/"))
        yield from (encode_literal(self.plain), unquote(self.plain))
        yield from (self._form.filled(start) for start in self._starts[1::2])

    def _queries(self) -> Iterator[str]:
        if self._keys:
            whole = Form(self._resource, [*self._required, *self._keys]).filled(self._usual)
            yield whole
        else:
            whole = self.plain
        path, mark, query = whole.partition("?")
        if mark:
            pairs = query.split("&")
            key = pairs[0].partition("=")[0]
            others = (pairs[::-1], pairs[:1], pairs[1:], [*pairs, "page=2"], [*pairs, f"{key}=7"], [key, *pairs[1:]])
            yield path
            yield from (f"{path}?{'&'.join(each)}" for each in others)

    def rare(self) -> Iterator[str]:
        everyone = [self._resource, *self._twins, *self._rivals]
        literals = [each for resource in everyone for each in _fragments(resource)]
        for start in self._starts:
            yield from _respellings(self._form.filled(start))
            for name in self._forms:
                typed = [] if start is self._usual else [*typed_values(name, everyone), *ORDINARY]
                yield from self._with(start, name, [*typed, *rare_values(start[name] or self._usual[name], literals)])
        for names in combinations((name for name in self._forms if name in self._required), 2):
            yield from (
                self._form.filled(self._usual | dict.fromkeys(names, each)) for each in ("", "a/b", "a.b", "..")
            )
        for uri in list(self._queries())[:1]:
            yield from _respellings(uri)


def _fragments(resource: Resource) -> list[str]:
    """Give the literal text between and after its variables, which a value may hold too."""
    return [each for literal in resource.tree.literals[1:] for each in (literal, literal.strip("/")) if each][:8]


def _respellings(uri: str) -> Iterator[str]:
    """Write a URI in the ways that a URL parser, or a regular expression, takes for the same."""
    scheme, colon, rest = uri.partition(":")
    yield from (scheme.upper() + colon + rest, scheme.lower() + colon + rest, uri.lower())
    yield from (uri + extra for extra in ("?", "#", "&", "/.", "/a/..", "?a", "?a/b", "#a/b", "?a#b"))
    host = _HOST_END.match(uri)
    at = host.end() if host else 0
    yield from (uri[:at] + extra + uri[at:] for extra in ("/.", "/a/..", "/..", ":", ":80"))
    yield uri[: len(scheme)] + uri[len(scheme) : at].upper() + uri[at:]
    for mark in dict.fromkeys(re.findall(r"[^\w%]", rest)):
        at = uri.rindex(mark)
        yield from (uri[:at] + other + uri[at + 1 :] for other in ("_", "", mark * 2, f"%{ord(mark):02x}"))
    yield from (f" {uri}", f"{uri} ", f"{uri}\n")
