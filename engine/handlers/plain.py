"""Validators for signatures of plain types, made from pydantic's core alone.

They are what pydantic would build. Importing it takes a tenth of the app's start, and each build most of a first read.
"""

import inspect
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

EMPTY: Any = inspect.Parameter.empty
Validator = Callable[[dict[str, Any]], dict[str, Any]]

_SCHEMAS: dict[Any, dict[str, Any]] = {
    EMPTY: {"type": "any"},
    str: {"type": "str"},
    int: {"type": "int"},
    float: {"type": "float"},
    bool: {"type": "bool"},
    list[str]: {"type": "list", "items_schema": {"type": "str"}},
    str | None: {"type": "nullable", "schema": {"type": "str"}},
    int | None: {"type": "nullable", "schema": {"type": "int"}},
}
_TYPES = tuple(_SCHEMAS)
_DEFAULTS = (type, str, int, float, bool, type(None))


def is_plain(annotation: Any, default: Any) -> bool:
    return annotation in _TYPES and type(default) in _DEFAULTS


class PlainParameter(NamedTuple):
    name: str
    annotation: Any
    default: Any
    default_text: str
    """Tells 1 from 1.0 and True, which are equal as keys of the cache."""


@lru_cache(maxsize=1024)
def plain_validator(parameters: tuple[PlainParameter, ...]) -> Validator:
    """Handlers with the same parameters share one."""
    from pydantic_core import SchemaValidator, core_schema  # Only commands that convert pay for this import.

    arguments = []
    for parameter in parameters:
        schema: Any = _SCHEMAS[parameter.annotation]
        if parameter.default is not EMPTY:
            schema = core_schema.with_default_schema(schema, default=parameter.default)
        arguments.append(core_schema.arguments_parameter(parameter.name, schema, mode="positional_or_keyword"))
    return SchemaValidator(core_schema.call_schema(core_schema.arguments_schema(arguments), dict)).validate_python
