"""pydantic's validator for a list of parameters. It gives the arguments by name."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from engine.handlers.parameter import EMPTY, Kind, Parameter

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
_PLAIN_TYPES = tuple(_SCHEMAS)
_PLAIN_DEFAULTS = (type, str, int, float, bool, type(None))


def is_plain(parameter: Parameter) -> bool:
    return parameter.annotation in _PLAIN_TYPES and type(parameter.default) in _PLAIN_DEFAULTS


def validator_for(parameters: Sequence[Parameter], *, by_name_too: bool) -> Validator:
    """Handlers with the same parameters share one. Their texts tell 1 from True, and `int | str` from `str | int`."""
    bare = tuple(each._replace(span=None, annotation=EMPTY if each.context else each.annotation) for each in parameters)
    try:
        hash(bare)
    except TypeError:  # A default such as a list.
        return _built_by_pydantic(bare, by_name_too=by_name_too)
    return _shared(bare, by_name_too=by_name_too)


@lru_cache(maxsize=1024)
def _shared(parameters: tuple[Parameter, ...], *, by_name_too: bool) -> Validator:
    if all(is_plain(each) and each.kind is Kind.POSITIONAL_OR_KEYWORD for each in parameters):
        return _built_from_the_core(parameters)
    return _built_by_pydantic(parameters, by_name_too=by_name_too)


def _built_from_the_core(parameters: Sequence[Parameter]) -> Validator:
    """Build what pydantic would, without its import, which takes a tenth of the app's start."""
    from pydantic_core import SchemaValidator, core_schema  # Only commands that convert pay for this import.

    arguments = []
    for parameter in parameters:
        schema: Any = _SCHEMAS[parameter.annotation]
        if parameter.default is not EMPTY:
            schema = core_schema.with_default_schema(schema, default=parameter.default)
        arguments.append(core_schema.arguments_parameter(parameter.name, schema, mode="positional_or_keyword"))
    return SchemaValidator(core_schema.call_schema(core_schema.arguments_schema(arguments), dict)).validate_python


def _built_by_pydantic(parameters: Sequence[Parameter], *, by_name_too: bool) -> Validator:
    """Build the validator that the SDK's `validate_call` builds, around a stand-in that returns its arguments."""
    from pydantic import ConfigDict, TypeAdapter

    positional = [each.name for each in parameters if each.kind is Kind.POSITIONAL_ONLY]

    def stand_in(*args: Any, **kwargs: Any) -> dict[str, Any]:
        return dict(zip(positional, args, strict=False)) | kwargs if args else kwargs

    inspected = [inspect.Parameter(p.name, p.kind, default=p.default, annotation=p.annotation) for p in parameters]
    stand_in.__signature__ = inspect.Signature(inspected)  # type: ignore[attr-defined]
    stand_in.__annotations__ = {p.name: p.annotation for p in parameters if p.annotation is not EMPTY}
    with warnings.catch_warnings(action="ignore"):
        config = ConfigDict(validate_by_name=True) if by_name_too else None
        return TypeAdapter[Any](stand_in, config=config).validator.validate_python  # type: ignore[arg-type]
