"""The values that are tried in a variable, as they stand in a URI."""

import re
from collections.abc import Iterator, Sequence

from engine.diff.patterns import texts_for
from engine.handlers.handler import ConversionError
from engine.handlers.parameter import EMPTY, Parameter
from engine.handlers.types import choices
from engine.routing.resource import Resource
from engine.template.encoding import encode_value
from engine.template.syntax import Slot

ORDINARY = (
    *("New%20York", "R&D", "living,kitchen", "docs/guide", "docs%2Fguide", "Zürich", "New York", "C++", "C#"),
    *("v1.2", "well-known", "10:30", "size=large", "", "c:notes", "..%2Fsecret", "%2Fetc%2Fpasswd", "notes%00.txt"),
)
"""What people send, and one value for each security rule."""

_PUNCTUATION = "/?#&,;.-_=+:@%\\ \n|^"
_RARE = (
    *(".", "..", "../secret", "docs/../guide", "docs/./guide", "docs/../../secret", "docs//guide", "/etc/passwd"),
    *("docs%2F..%2Fguide", "docs%2F.%2Fguide", "docs%2F..", "docs%2F.", ".%2Fguide", "docs%2F"),
    *("%2e%2e", "50%25", "%2541", "%0A", "%C3", "%5C", "a", "long" * 70, "1", "1/2", "1,2"),
)
_TYPED = ("42", "true", "2024-01-31", "2024-01-31T10:30:00", "10:30:00", "12345678-1234-4234-8234-123456789abc")
_AWKWARD_FOR_TYPES = ("latest", "0", "-1", "1.5", "2.0", "007", "1e3", "1_000", "false", "yes", "on", "2", "1", "null")
_BY_NAME = {"id|^(?:n|num|page|limit|size|width)$": "42", "ext|format": "md", "path|file": "guide", "city": "Paris"}
_NUMBER = re.compile(r"(?<![\w.])-?\d{1,12}(?:\.\d+)?")
_LONGEST_MADE = 1_000


def parameters_named(name: str, resources: Sequence[Resource]) -> list[Parameter]:
    handlers = (resource.handler for resource in resources if resource.handler)
    return [handler.by_name[name] for handler in handlers if name in handler.by_name]


def _from_its_type(parameter: Parameter) -> Iterator[str]:
    """Give each choice, and values on both sides of each bound."""
    yield from (encode_value(str(value), reserved=False) for value in choices(parameter.annotation))
    constraints = f"{parameter.annotation_text} {parameter.default_text if '(' in parameter.default_text else ''}"
    for written in _NUMBER.findall(constraints):
        number = float(written) if "." in written else int(written)
        yield from map(str, (number, number + 1, number - 1))
        if "length" in constraints and 0 <= number < _LONGEST_MADE:
            yield from ("a" * length for length in (int(number), int(number) + 1, int(number) - 1))
    yield from (encode_value(text, reserved=False) for text in texts_for(constraints))


def typed_values(name: str, resources: Sequence[Resource]) -> list[str]:
    """List the values that tell types apart, unless the variable is plain text throughout."""
    parameters = parameters_named(name, resources)
    if all(each.annotation in (EMPTY, str, str | None) and "(" not in each.default_text for each in parameters):
        return []
    own = [value for parameter in parameters for value in _from_its_type(parameter)]
    return list(dict.fromkeys([*own, *_TYPED, *_AWKWARD_FOR_TYPES]))


def rare_values(usual: str, literals: Sequence[str]) -> list[str]:
    """List the rest of what a library or a template may treat in its own way."""
    marks = dict.fromkeys([*_PUNCTUATION, *literals])
    placed = (each for mark in marks for each in (f"{usual}{mark}{usual}", usual + mark, mark + usual, mark))
    return [*_RARE, f"%{ord(usual[0]):02X}{usual[1:]}" if usual[:1].isalnum() else usual, *placed]


def _likely(slot: Slot, resources: Sequence[Resource]) -> list[str]:
    name = slot.variable.name
    word = next((word for pattern, word in _BY_NAME.items() if re.search(pattern, name)), "news")
    own = [value for parameter in parameters_named(name, resources) for value in _from_its_type(parameter)]
    return [word, *own, *_TYPED, "1"]


def usual_values(resource: Resource, others: Sequence[Resource]) -> dict[str, str]:
    """Give each variable a value that its handler takes and, if there is one, that the others' take too."""
    slots = {slot.variable.name: slot for slot in resource.tree.slots}
    return {name: _fitting(slot, resource, others) for name, slot in slots.items()}


def _fitting(slot: Slot, resource: Resource, others: Sequence[Resource]) -> str:
    everyone, name = [resource, *others], slot.variable.name
    likely = _likely(slot, everyone)
    for takers in (everyone, [resource], others):
        for value in likely:
            if all(_takes(taker, name, value) for taker in takers):
                return value
    return likely[0]


def _takes(resource: Resource, name: str, value: str) -> bool:
    if resource.handler is None or name not in resource.handler.by_name or resource.handler.by_name[name].unknown:
        return True
    try:
        resource.handler.taking_only(name).convert({name: [value] if resource.pattern.gives_list(name) else value})
    except ConversionError:
        return False
    return True
