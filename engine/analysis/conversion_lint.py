"""Signatures that register and then convert in a surprising way, or never."""

import enum
import types
import typing
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from engine.handlers.handler import EMPTY, ConversionError, Handler, Kind, Parameter
from engine.model.problems import Problem
from engine.routing.resource import Resource
from engine.template.syntax import Variable

_CONTAINERS = (list, tuple, set, frozenset, Sequence)
_NUMBERS = (int, float, bool)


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


def refusal_of(parameter: Parameter, value: str | list[str]) -> ConversionError | None:
    """Put one value to pydantic."""
    try:
        Handler("probe", (parameter._replace(kind=Kind.KEYWORD_ONLY),)).convert({parameter.name: value})
    except ConversionError as error:
        return error
    return None


def conversion_problems(resource: Resource) -> Iterator[Problem]:
    if resource.handler is None or resource.refusals:
        return
    variables = {variable.name: variable for variable in resource.tree.variables}
    optional = resource.tree.query_names
    for parameter in resource.handler.parameters:
        if finding := _finding(parameter, variables.get(parameter.name), parameter.name in optional):
            yield Problem(*finding, parameter.span, "handler")


def _finding(parameter: Parameter, variable: Variable | None, optional: bool) -> tuple[str, str] | None:
    name, written = parameter.name, parameter.annotation_text
    if parameter.kind in (Kind.POSITIONAL_ONLY, Kind.VAR_POSITIONAL):
        return "positional-only", f"The SDK passes {name} by name, which fails for a positional-only parameter."
    if parameter.unknown:
        what = "whether it converts" if variable else "whether it is a Context"
        return (
            "unknown-annotation",
            f"{parameter.unknown} is not a known type or value, so for {name} it is unknown {what}.",
        )
    if variable is None:
        return None
    if optional and getattr(parameter.default, "is_required", bool)():
        return "required-query", f"The Field of {name} has no default, so every read that leaves the key out fails."
    if parameter.annotation is EMPTY:
        if type(parameter.default) in _NUMBERS:
            return (
                "stays-string",
                f"{name} defaults to {parameter.default!r}, but a given value stays text; annotate it.",
            )
        return "unannotated", f"{name} has no annotation, so its value stays text."

    options = [each for each in alternatives(parameter.annotation) if each is not type(None)]
    containers = [(typing.get_origin(each) or each) in _CONTAINERS for each in options]
    if variable.explode and not any(containers) and refusal_of(parameter, ["1"]):
        return "list-mismatch", f"{variable} gives a list, which {name}: {written} refuses, so every read fails."
    if not variable.explode and options and all(containers):
        return "list-mismatch", f"{variable} gives one string, never a list, so {name}: {written} fails for any value."
    if _never_converts(parameter, options):
        return "never-converts", f"Values arrive as text, and pydantic turns no text into {written}."
    if str in options and any(each in _NUMBERS for each in options):
        return "stays-string", f'{name}: {written} always gets text: "1" is already a str, so it is not converted.'
    if datetime in options:
        return "number-as-datetime", f'For {name}, a bare number is seconds since 1970: "2024" is not a year.'
    if optional and parameter.default is None and options and all(each in _NUMBERS for each in options):
        return "empty-is-not-none", f'"?{name}=" fails; {name} is None only when the key is left out.'
    return None


def _never_converts(parameter: Parameter, options: list[Any]) -> bool:
    if options and all(map(choices, options)):
        values = choices(parameter.annotation)
        return not any(isinstance(v, str) for v in values) and all(refusal_of(parameter, str(v)) for v in values[:8])
    if typing.get_origin(parameter.annotation) is None and parameter.annotation is not dict:
        return False
    refusal = None if str in options else refusal_of(parameter, "1")
    return refusal is not None and refusal.kind in ("int_type", "float_type", "bool_type", "dict_type")
