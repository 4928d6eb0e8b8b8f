"""How the Python libraries turn matched text into a handler's arguments."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from engine.handlers.handler import ConversionError, Handler
from engine.handlers.parameter import Parameter
from engine.template.pattern import Values
from engine.template.syntax import Tree

_TRUE, _FALSE = ("true", "1", "yes"), ("false", "0", "no")
_SUMMARIES = {
    "nothing": "pydantic alone converts the values",
    "leniently": "Python's int and float go first, and any bool but true, 1 and yes is False",
    "strictly": "Python's int and float go first, and a bool is true, false, 1, 0, yes or no",
}


@dataclass(frozen=True, kw_only=True)
class Conversion:
    """pydantic has the last word. FastMCP first converts a plain `int`, `float` or `bool` by itself."""

    first: Literal["nothing", "leniently", "strictly"] = "nothing"
    """Leniently, any text but true, 1 and yes is False, and a bad number is left to pydantic. Strictly, both fail."""
    reads_quoted_types: bool = False
    """That is also done where the annotation is a string, as under `from __future__ import annotations`."""
    names_the_parameter: bool = False
    """A bad number is reported with the parameter's name, rather than in Python's words."""
    names_beside_aliases: bool = False
    hides_injected: bool = False
    """What the library fills in is kept from pydantic."""
    wrapper_name: str = ""
    """What pydantic's messages call a handler from which something is hidden, if not by its own name."""

    @property
    def summary(self) -> str:
        return _SUMMARIES[self.first]

    def converts_first(self, parameter: Parameter) -> bool:
        in_sight = self.reads_quoted_types or not parameter.annotation_text.startswith(("'", '"'))
        return self.first != "nothing" and in_sight and any(parameter.annotation is each for each in (int, float, bool))


class Converter:
    def __init__(self, conversion: Conversion, tree: Tree, handler: Handler, injected: Iterable[Parameter]) -> None:
        hidden = {parameter.name for parameter in injected} if conversion.hides_injected else set()
        if hidden or conversion.names_beside_aliases:
            parameters = tuple(each for each in handler.parameters if each.name not in hidden)
            name = (conversion.wrapper_name if hidden else "") or handler.name
            handler = replace(
                handler, name=name, parameters=parameters, names_beside_aliases=conversion.names_beside_aliases
            )
        self._conversion, self.handler = conversion, handler
        self._first = [parameter for parameter in handler.parameters if conversion.converts_first(parameter)]
        self._required = dict.fromkeys(slot.variable.name for slot in tree.path_slots)

    def convert(self, values: Values) -> dict[str, Any]:
        """Give the arguments, or raise `ConversionError`."""
        is_ready = not self._first and len(values) >= len(self._required)
        return self.handler.convert(values if is_ready else self._prepared(values))

    def pydantic_message(self, values: Values) -> str:
        return self.handler.pydantic_message(self._prepared(values))

    def _prepared(self, values: Values) -> dict[str, Any]:
        # SDK v1 gives None for a variable that a "?" has made optional.
        prepared: dict[str, Any] = {**self._required, **values}
        first = {parameter.name: parameter.annotation for parameter in self._first}
        for name, value in values.items():
            if name in first and isinstance(value, str):
                prepared[name] = (
                    self._truth(name, value) if first[name] is bool else self._number(name, first[name], value)
                )
        return prepared

    def _truth(self, name: str, text: str) -> bool:
        if self._conversion.first == "strictly" and text.lower() not in _TRUE + _FALSE:
            reason = "should be true, false, 1, 0, yes or no"
            raise ConversionError(name, reason, said=f"Invalid boolean value for {name}: {text!r}")
        return text.lower() in _TRUE

    def _number(self, name: str, kind: type[int] | type[float], text: str) -> object:
        try:
            return kind(text)
        except ValueError as error:
            if self._conversion.first == "leniently":
                return text
            named = f"Invalid {kind.__name__} value for {name}: {text!r}"
            reason = f"should be a valid {'integer' if kind is int else 'number'}"
            said = named if self._conversion.names_the_parameter else str(error)
            raise ConversionError(name, reason, said=said) from None
