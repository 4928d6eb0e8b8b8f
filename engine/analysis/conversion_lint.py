"""Signatures that register and then convert in a surprising way, or never."""

import typing
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from engine.handlers.handler import ConversionError, Handler
from engine.handlers.parameter import EMPTY, Kind, Parameter
from engine.handlers.types import alternatives, choices
from engine.model.problems import Problem
from engine.routing.resource import Resource

_CONTAINERS = (list, tuple, set, frozenset, Sequence)
_NUMBERS = (int, float, bool)


def refusal_of(parameter: Parameter, value: str | list[str]) -> ConversionError | None:
    """Put one value to pydantic."""
    try:
        Handler("probe", (parameter._replace(kind=Kind.KEYWORD_ONLY),)).convert({parameter.name: value})
    except ConversionError as error:
        return error
    return None


def conversion_problems(resource: Resource) -> Iterator[Problem]:
    if resource.handler is None or resource.converter is None or not resource.works:
        return
    for parameter in resource.handler.parameters:
        is_filled_in = parameter in resource.injected and parameter is not resource.possible_context
        if not is_filled_in and (finding := _finding(resource, parameter)):
            yield Problem(*finding, parameter.span, "handler")


def _is_required_field(default: object) -> bool:
    if default is EMPTY or isinstance(default, str | int | float | None):
        return False
    from pydantic.fields import FieldInfo  # Plain signatures do without pydantic's slow import.

    return isinstance(default, FieldInfo) and default.is_required()


def _finding(resource: Resource, parameter: Parameter) -> tuple[str, str] | None:
    slot, conversion = resource.tree.slot_of(parameter.name), resource.library.conversion
    variable, optional = slot and slot.variable, slot is not None and slot.key is not None
    name, written = parameter.name, parameter.annotation_text
    if parameter.kind in (Kind.POSITIONAL_ONLY, Kind.VAR_POSITIONAL):
        return (
            "positional-only",
            f"{resource.library.says} passes {name} by name, which fails for a positional-only parameter.",
        )
    if parameter.unknown:
        what = "whether it converts" if variable else "whether it is a Context"
        return (
            "unknown-annotation",
            f"{parameter.unknown} is not a known type or value, so for {name} it is unknown {what}.",
        )
    if variable is None:
        return None
    if optional and _is_required_field(parameter.default):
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
    gives_list = resource.pattern.gives_list(name)
    if gives_list and not any(containers) and refusal_of(parameter, ["1"]):
        return "list-mismatch", f"{variable} gives a list, which {name}: {written} refuses, so every read fails."
    if not gives_list and options and all(containers):
        return "list-mismatch", f"{variable} gives one string, never a list, so {name}: {written} fails for any value."
    if conversion and conversion.first == "leniently" and options == [bool] and conversion.converts_first(parameter):
        return "lenient-bool", f"{name} is True for true, 1 and yes, and False for any other text, misspelt or not."
    if not gives_list and _never_converts(parameter, options):
        return "never-converts", f"Values arrive as text, and pydantic turns no text into {written}."
    if str in options and any(each in _NUMBERS for each in options):
        return "stays-string", f'{name}: {written} always gets text: "1" is already a str, so it is not converted.'
    if datetime in options:
        return "number-as-datetime", f'For {name}, a bare number is seconds since 1970: "2024" is not a year.'
    blank_arrives = optional and resource.pattern.keeps_blank_values
    if blank_arrives and parameter.default is None and options and all(each in _NUMBERS for each in options):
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
