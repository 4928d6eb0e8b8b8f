"""What a grammar offers, and what those of several libraries share."""

import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Protocol

from engine import limits
from engine.handlers.handler import Handler
from engine.model.problems import Problem, Span
from engine.template.pattern import Pattern, Value
from engine.template.scanner import Braces
from engine.template.syntax import Expression, Fault, Slot, Tree, Variable
from engine.wording import clip


class Grammar(Protocol):
    @property
    def wildcard(self) -> str | None:
        """How a variable that keeps slashes is written, with "%s" for its name, if there is a way."""

    @property
    def optional_query(self) -> bool:
        """Whether `{?key}` gives a key that may be left out."""

    @property
    def respelling(self) -> object:
        """Whether the library writes a matched URI anew from its values, and routes that."""

    def parse(self, text: str) -> Tree: ...

    def pattern(self, tree: Tree, handler: Handler | None) -> Pattern:
        """Compile a tree that has no problems."""

    def respelled(self, tree: Tree, values: Mapping[str, Value], uri: str) -> str:
        """Give the URI that the library reads in place of one that has matched."""


def unmodelled(what: str, span: Span | None = None) -> Fault:
    return Fault(Problem("unmodelled", f"{what} is not modelled.", span), "unmodelled")


def past_our_limits(text: str) -> Tree | None:
    if len(text) > limits.TEMPLATE_LENGTH or text.count("{") > limits.VARIABLES:
        size = f"{limits.TEMPLATE_LENGTH:,} characters or {limits.VARIABLES} variables"
        return Tree(text, faults=(unmodelled(f"A template of more than {size}"),))
    return None


def malformed(braces: Braces) -> Problem | None:
    if not braces.closed:
        return Problem("unclosed-brace", 'This "{" is never closed; add "}".', braces.span)
    if braces.body == braces.operator.symbol:
        return Problem("empty-expression", f"{braces.written} names no variable.", braces.span)
    return None


def unknown_spelling(braces: Braces, library: str, wildcard: str | None) -> Problem:
    """Say what is wrong with an expression that is not one of the library's."""
    if problem := malformed(braces):
        return problem
    name = next(meant_names(braces), ("name", braces.span))[0]
    written, inner = clip(braces.written), (braces.span[0] + 1, braces.span[1] - 1)
    if braces.operator.symbol == "+" or re.search(r"\*$|:(?:path|\.[*+])", braces.body) and not braces.operator.query:
        advice = f"to keep slashes, write {wildcard % name}" if wildcard else 'no variable there can hold a "/"'
        return Problem("unsupported-expression", f"{library} does not know {written}; {advice}.", braces.span)
    if braces.operator.symbol or "," in braces.body:
        return Problem("unsupported-expression", f"{library} does not know {written}.", braces.span)
    return Problem("bad-name", f'To {library}, {written} is no variable; a name has letters, digits and "_".', inner)


def meant_names(braces: Braces) -> Iterator[tuple[str, Span]]:
    """Guess the variables of an expression that a library does not know."""
    for spec, (start, _) in braces.specs():
        if found := re.match(r"[^\W\d]\w*", spec.replace("-", "_")):
            yield found[0], (start, start + found.end())


def overlooked(braces: Braces) -> Expression:
    """Give an expression whose variables the library does not see."""
    symbol = braces.operator.symbol
    is_list = braces.body.endswith("*") and braces.operator.explodes
    slots = (
        Slot(variable=Variable(name, symbol), span=span, meaning="never filled", is_list=is_list, declared=None)
        for name, span in meant_names(braces)
    )
    return Expression(braces.operator, tuple(slots), braces.span, "not known")


def regex_error(expression: str) -> str | None:
    """Ask Python why it cannot compile an expression. Nothing is ever matched with it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(expression)
    except (re.error, RecursionError, OverflowError) as error:
        return str(error)
    return None
