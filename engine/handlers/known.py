"""The names that a handler's text may use. Anything else is unknown."""

import ast
from importlib import import_module
from typing import Any, Literal, NamedTuple

from engine.python_text import dotted_name


class Known(NamedTuple):
    module: str
    name: str
    role: Literal["type", "value-type", "helper", "context"]
    """A value type is a type that may also be called, as in `Decimal("1.5")`; a helper may only be called."""

    def load(self) -> Any:
        return getattr(import_module(self.module), self.name)


_TYPES = {
    "builtins": "str int float bool bytes object list tuple set frozenset dict",
    "typing": "Any Annotated Literal Optional Union",
    "collections.abc": "Sequence",
    "pydantic": "PositiveInt NegativeInt NonNegativeInt NonPositiveInt PositiveFloat NegativeFloat NonNegativeFloat "
    "NonPositiveFloat FiniteFloat StrictInt StrictFloat StrictBool StrictStr AnyUrl HttpUrl UUID4 AwareDatetime",
}
_VALUE_TYPES = {"decimal": "Decimal", "uuid": "UUID", "datetime": "date datetime time timedelta", "pathlib": "Path"}
_HELPERS = {
    "pydantic": "Field StringConstraints conint confloat constr",
    "annotated_types": "Ge Gt Le Lt MinLen MaxLen MultipleOf",
}
CONTEXT = Known("mcp.server.mcpserver", "Context", "context")

KNOWN = {
    known.name: known
    for known in (
        *(Known(module, name, "type") for module, names in _TYPES.items() for name in names.split()),
        *(Known(module, name, "value-type") for module, names in _VALUE_TYPES.items() for name in names.split()),
        *(Known(module, name, "helper") for module, names in _HELPERS.items() for name in names.split()),
        CONTEXT,
    )
}
_TYPING_ALIASES = {name: KNOWN[name.lower()] for name in ("List", "Tuple", "Set", "FrozenSet", "Dict")}
_SPELLINGS = {
    **KNOWN,
    **_TYPING_ALIASES,
    **{f"{known.module}.{name}": known for name, known in KNOWN.items()},
    **{f"typing.{name}": known for name, known in _TYPING_ALIASES.items()},
    **{f"typing_extensions.{name}": known for name, known in KNOWN.items() if known.module == "typing"},
    "typing.Sequence": KNOWN["Sequence"],
    "pydantic.fields.Field": KNOWN["Field"],
    **dict.fromkeys(
        (
            "mcp.server.mcpserver.context.Context",
            "mcp.server.mcpserver.server.Context",
            "mcp.server.fastmcp.Context",
            "mcp.server.fastmcp.server.Context",
            "fastmcp.Context",
            "fastmcp.server.context.Context",
        ),
        CONTEXT,
    ),
}


def look_up(node: ast.expr) -> Known | None:
    return _SPELLINGS.get(dotted_name(node))


def known_name(node: ast.expr) -> str:
    return known.name if (known := look_up(node)) else ""


def types_and_values(generic: ast.expr, arguments: list[ast.expr]) -> tuple[list[ast.expr], list[ast.expr]]:
    """Split a generic's arguments into the leading ones that are types and the rest."""
    types = {"Literal": 0, "Annotated": 1}.get(known_name(generic), len(arguments))
    return arguments[:types], arguments[types:]
