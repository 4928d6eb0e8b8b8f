"""What a library does, in words. The help and the manual are made from this."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from engine.libraries.library import Library
from engine.model.codes import HAZARDS, Code
from engine.model.spec import ResourceSpec, ServerSpec
from engine.routing.router import Router
from engine.routing.trace import Trace
from engine.security.hazards import is_possible
from engine.template.operators import OPERATORS

_OTHER_SPELLINGS = (
    ("x://d/{a*}", "x://d/e/f", "x://d/e,f"),
    ("x://d{/a*}", "x://d/e/f"),
    ("x://d{?a*}", "x://d?a=1&a=2"),
)


def _either(yes: str, no: str, trait: Callable[[Library], object]) -> Callable[[Library], str]:
    return lambda library: yes if trait(library) else no


def _conversion(library: Library) -> str:
    if library.conversion is None:
        return "none"
    return (
        "pydantic" if library.conversion.first == "nothing" else f"its own ({library.conversion.first}), then pydantic"
    )


def _extra_parameters(library: Library) -> str:
    if library.registration is None:
        return "no signature"
    return "refused" if library.registration.exact_names else "with defaults"


TRAITS: dict[str, Callable[[Library], str]] = {
    "Keeps slashes": lambda library: library.grammar.wildcard % "path" if library.grammar.wildcard else "no way",
    "Optional query": _either("{?key}", "no", lambda library: library.grammar.optional_query),
    "Parses as a URL": _either("yes", "no", lambda library: library.parses_reads),
    "Decodes values": _either("yes", "no", lambda library: library.decodes),
    "Security rules": _either("yes", "no", lambda library: library.has_rules),
    "Conversion": _conversion,
    "Extra parameters": _extra_parameters,
    "Code of a miss": lambda library: str(library.replies.not_found.code),
    "Code of a failure": lambda library: str(library.replies.failed.code),
}


def hazards_of(library: Library) -> list[Code]:
    tree = library.grammar.parse("x://all{/items*}")
    lists = not (tree.problems or tree.faults)
    return [
        each
        for each in HAZARDS
        if is_possible(each.id, has_rules=library.has_rules, decoded=library.decodes, lists=lists)
    ]


class Spelling(NamedTuple):
    """An example of an expression that works on a library."""

    trace: Trace
    meaning: str
    stops: str


def spellings(library: Library) -> Iterator[Spelling]:
    """Try each expression that any library knows, and list those that work on this one."""
    examples = [*(operator.example for operator in OPERATORS.values()), *_OTHER_SPELLINGS]
    for template, *uris in examples:
        router = Router.from_spec(ServerSpec((ResourceSpec(template),), library=library.name))
        trace = next((trace for trace in map(router.explain, uris) if trace.values), None)
        if trace and trace.resource and not (trace.resource.tree.surprises and len(uris) == 1):
            slot = router.resources[0].tree.slots[-1]
            yield Spelling(trace, slot.meaning, slot.stops if slot.key is None else "")
