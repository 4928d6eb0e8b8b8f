"""Questions about a parameter's type."""

import enum
import inspect
import types
import typing
from typing import Any


def alternatives(annotation: Any) -> list[Any]:
    """Flatten unions and strip `Annotated`."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return alternatives(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return [each for argument in arguments for each in alternatives(argument)]
    return [annotation]


def choices(annotation: Any) -> list[Any]:
    """List the values of the Literals and Enums in an annotation."""
    found: list[Any] = []
    for each in alternatives(annotation):
        if typing.get_origin(each) is typing.Literal:
            found += typing.get_args(each)
        elif isinstance(each, enum.EnumType):
            found += list(each)
    return [value.value if isinstance(value, enum.Enum) else value for value in found]


def _is_list(annotation: Any) -> bool:
    return (typing.get_origin(annotation) or annotation) is list


def takes_only_lists(annotation: Any) -> bool:
    options = [each for each in alternatives(annotation) if each not in (None, type(None))]
    return bool(options) and all(map(_is_list, options))


def may_take_a_list(annotation: Any) -> bool:
    return any(each in (Any, object, inspect.Parameter.empty) or _is_list(each) for each in alternatives(annotation))
