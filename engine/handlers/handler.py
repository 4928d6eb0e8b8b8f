"""A handler's signature, and the conversion of matched values to its arguments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from engine.handlers.parameter import Kind, Parameter
from engine.handlers.validators import Validator, is_plain, validator_for
from engine.wording import clip


@dataclass(frozen=True)
class Opaque:
    """A default that cannot be known without running the code."""

    source: str

    def __repr__(self) -> str:
        return self.source


class ConversionError(ValueError):
    """A value was refused. `kind` is pydantic's error type; if the library itself refused, `said` has its words."""

    def __init__(
        self, parameter: str | None, reason: str, kind: str = "", item: int | None = None, *, said: str = ""
    ) -> None:
        super().__init__(reason)
        self.parameter = parameter
        self.kind = kind
        self.item = item
        self.said = said


@dataclass(frozen=True, eq=False)
class Handler:
    name: str
    parameters: tuple[Parameter, ...]
    is_async: bool = False
    names_beside_aliases: bool = False
    """A parameter whose Field has an alias is also found under its own name."""

    @cached_property
    def by_name(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in self.parameters}

    @cached_property
    def context(self) -> str | None:
        """The parameter that receives the Context; a second one is an ordinary parameter."""
        return next((parameter.name for parameter in self.parameters if parameter.context), None)

    @cached_property
    def positional(self) -> list[str]:
        return [parameter.name for parameter in self.parameters if parameter.kind is Kind.POSITIONAL_ONLY]

    @cached_property
    def unknowns(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.unknown]

    def received(self, name: str) -> str:
        """Write the code by which the handler has a variable's value: its parameter, or an item of `**kwargs`."""
        rest = next((each.name for each in self.parameters if each.kind is Kind.VAR_KEYWORD), None)
        return name if rest is None or (name in self.by_name and name != rest) else f"{rest}['{name}']"

    def taking_only(self, name: str) -> "Handler":
        return Handler(self.name, (self.by_name[name],), names_beside_aliases=True)

    def __str__(self) -> str:
        return signature_text(self.name, self.parameters, is_async=self.is_async)

    def schema_error(self) -> str | None:
        """Say why pydantic cannot work with this signature. Plain ones are not put to it, which keeps loading fast."""
        if all(map(is_plain, self.parameters)):
            return None
        try:
            _ = self._validate
        except Exception as error:  # noqa: BLE001  pydantic has no common base for its refusals.
            return clip(" ".join(str(error).split()), 200)
        return None

    @cached_property
    def _validate(self) -> Validator:
        return validator_for(self.parameters, by_name_too=self.names_beside_aliases)

    def convert(self, values: dict[str, Any]) -> dict[str, Any]:
        """Give the arguments that the handler receives, defaults included and the Context left out."""
        validate = self._validate
        try:
            arguments = validate(values if self.context is None else {**values, self.context: None})
        except Exception as error:  # noqa: BLE001  A constraint that does not suit its type raises TypeError.
            failure = self._reworded(error)
        else:
            arguments.pop(self.context or "", None)
            return arguments
        raise failure  # Out here it does not keep pydantic's error alive, which for a long list is large.

    def pydantic_message(self, values: dict[str, Any]) -> str:
        """Give pydantic's own words for values that `convert` refuses, which some libraries pass on to the client."""
        try:
            self._validate(values if self.context is None else {**values, self.context: None})
        except Exception as error:  # noqa: BLE001
            return re.sub(r"(?<= for )call\[.*", self.name, str(error), count=1)
        return ""

    def _reworded(self, error: Exception) -> ConversionError:
        from pydantic_core import ValidationError

        if not isinstance(error, ValidationError):
            return ConversionError(None, clip(str(error), 200))
        first, *others = error.errors(include_url=False, include_input=False)
        name, *within = first["loc"] or ("",)
        if self.positional and (isinstance(name, int) or name in self.positional):
            return ConversionError(self.positional[0], "it is positional-only, and values are passed by name")
        reasons = dict.fromkeys(e["msg"] for e in (first, *others) if e["loc"][:1] == first["loc"][:1])
        reason = "; or ".join(text.removeprefix("Input ").partition(", unable to")[0] for text in list(reasons)[:3])
        item = next((place for place in within if isinstance(place, int)), None)
        return ConversionError(str(name), reason[:1].lower() + reason[1:], first["type"], item)


def signature_text(name: str, parameters: Sequence[Parameter], *, is_async: bool = False) -> str:
    return f"{'async ' if is_async else ''}{name}({', '.join(parameter_texts(parameters))})"


def parameter_texts(parameters: Sequence[Parameter]) -> list[str]:
    """Write each parameter, with the "/" and "*" markers where they belong."""
    texts = [str(parameter) for parameter in parameters]
    kinds = [parameter.kind for parameter in parameters]
    if Kind.KEYWORD_ONLY in kinds and Kind.VAR_POSITIONAL not in kinds:
        texts.insert(kinds.index(Kind.KEYWORD_ONLY), "*")
    if Kind.POSITIONAL_ONLY in kinds:
        texts.insert(kinds.count(Kind.POSITIONAL_ONLY), "/")
    return texts
