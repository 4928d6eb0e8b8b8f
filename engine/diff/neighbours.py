"""Which resources may share a URI, on either side, and which of them lie alike."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from collections.abc import Set as AbstractSet
from itertools import islice

from engine.analysis.rivals import possible_rivals
from engine.diff.sides import Pair, Sides
from engine.routing.resource import Resource

MOST_RIVALS = 12
_WORD = re.compile(r"(?<![%\w])[a-z][a-z0-9]*(?!\w)")
_NAME = re.compile(r"(?<![\w\"'])\w+")
_EXPRESSION = re.compile(r"(\{[^{}]*\})")
_MEANS_SOMETHING = {"http", "https", "file", "ftp", "ws", "wss", "localhost"}
"""To a URL parser."""


def rivals_of(sides: Sides) -> dict[Pair, list[Pair]]:
    """A list that is as long as `MOST_RIVALS` may be cut short."""
    trees = {
        (pair, resource.tree.literals, tuple("/" in slot.stops for slot in resource.tree.path_slots)): resource.tree
        for pair in sides.pairs
        for resource in sides.resources_of(pair)
        if resource.works
    }
    owners = [pair for pair, *_ in trees]
    rivals: dict[Pair, dict[Pair, None]] = defaultdict(dict)
    for owner, earlier in zip(owners, possible_rivals(list(trees.values())), strict=True):
        for other in (owners[rank] for rank in islice(earlier, 2 * MOST_RIVALS + 1)):
            if other != owner:
                rivals[owner][other] = rivals[other][owner] = None
    return {pair: list(islice(others, MOST_RIVALS)) for pair, others in rivals.items()}


def one_of_each_form(sides: Sides, pair: Pair, rivals: Sequence[Pair]) -> list[Pair]:
    """Of rivals that differ only in their words, keep one that comes before a resource and one that comes after."""
    forms: dict[Hashable, Pair] = {}
    for rival in rivals:
        form = _WORD.sub("", sides.resources_of(rival)[-1].spec.template)
        forms.setdefault((form, (rival.after or 0) < (pair.after or 0)), rival)
    return [forms[form] for form in sorted(forms, key=str)]


class Shape:
    """A resource and its rivals, with their words and names left out. Like shapes differ in like ways."""

    def __init__(self, sides: Sides, pairs: Sequence[Pair]) -> None:
        self._numbers: dict[str, int] = {}
        described: list[Hashable] = []
        for side, positions in zip((sides.before, sides.after), zip(*pairs, strict=True), strict=True):
            breaker = side.table.first_breaker
            order = sorted(position for position in positions if position is not None)
            for position in positions:
                if position is None:
                    described.append(None)
                    continue
                is_cut_off = breaker is not None and position > breaker
                resource = side.resources[position]
                exempt = side.policy_in_force(resource.spec).exempt_params
                described.append((order.index(position), is_cut_off, self._of(resource, exempt)))
        keeps_its_names = [len({tuple(each.tree.names) for each in sides.resources_of(pair)}) for pair in pairs]
        self.key = *described, *keeps_its_names

    def _of(self, resource: Resource, exempt: AbstractSet[str]) -> Hashable:
        spec = resource.spec
        places = {slot.variable.name: f"\0{place}" for place, slot in enumerate(resource.tree.path_slots)}

        def nameless(text: str) -> str:
            return _NAME.sub(lambda found: found[0] if found[0] in exempt else places.get(found[0], found[0]), text)

        parts = _EXPRESSION.split(spec.template)
        parts[::2] = [_WORD.sub(self._numbered, literal) for literal in parts[::2]]
        parts[1::2] = map(nameless, parts[1::2])
        parameters = nameless((spec.handler or "").partition("(")[2])
        return "".join(parts), parameters, resource.works, spec.security, spec.root, spec.lowlevel, spec.assumption

    def _numbered(self, found: re.Match[str]) -> str:
        word = found[0]
        return word if word in _MEANS_SOMETHING else f"\0{self._numbers.setdefault(word, len(self._numbers))}"

    def carried(self, uris: Sequence[str], source: "Shape") -> list[str]:
        """Put this one's words in the place of another's."""
        words = {old: new for old, new in zip(source._numbers, self._numbers, strict=True) if old != new}
        words |= {old.upper(): new.upper() for old, new in words.items()}
        return [re.sub("[^\\W_]+", lambda found: words.get(found[0], found[0]), uri) for uri in uris]
