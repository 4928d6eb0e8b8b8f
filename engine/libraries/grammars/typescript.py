"""The TypeScript SDK's grammar: it takes any spelling, and everything in a template is required and in order."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import quote

from engine.handlers.handler import Handler
from engine.libraries.grammars.grammar import malformed, overlooked, past_our_limits, unmodelled
from engine.model.problems import Problem, Span
from engine.template.longest_first import LongestFirst, Reading
from engine.template.operators import OPERATORS
from engine.template.pattern import Faulty, Pattern, Value
from engine.template.pieces import Either, Fixed, Piece, Run, joined
from engine.template.scanner import Braces, scan
from engine.template.syntax import Expression, Fault, Part, Slot, Text, Tree, Variable
from engine.wording import clip, quoted

_READING = Reading()


@dataclass(frozen=True)
class TypeScriptGrammar:
    encoded_literals: bool
    """Text that is not printable ASCII also matches percent-encoded, unless it only separates two variables."""
    wildcard = "{+%s}"
    optional_query = False
    respelling = None

    def parse(self, text: str) -> Tree:
        if too_large := past_our_limits(text):
            return too_large
        parts: list[Part] = []
        problems: list[Problem] = []
        faults: list[Fault] = []
        surprises: list[Problem] = []
        for found in scan(text):
            if isinstance(found, Text):
                parts.append(found)
            elif found.closed and (expression := _expression(found)).slots:
                parts.append(expression)
                surprises += _surprises(found, expression.slots[0])
            else:
                parts.append(overlooked(found))
                problem = malformed(found)
                if problem and "}" not in text[found.span[0] :]:
                    problems.append(problem)
                else:
                    faults.append(unmodelled(f"What the SDK makes of {found.written}", found.span))
        return Tree(text, tuple(parts), tuple(problems[:1]), tuple(faults[:1]), tuple(surprises))

    def pattern(self, tree: Tree, handler: Handler | None) -> Pattern:
        if tree.faults:
            start = tree.text.partition("{")[0]
            return Faulty(
                tree, tree.faults[0], start if start.isascii() and start.isprintable() and " " not in start else ""
            )
        pieces: list[Piece] = []
        for index, part in enumerate(tree.parts):
            if isinstance(part, Text):
                separates = 0 < index < len(tree.parts) - 1 and "/" not in part.text
                pieces += map(_spellings, part.text) if self.encoded_literals and not separates else [Fixed(part.text)]
                continue
            for slot in part.slots:
                if slot.variable.explode and slot.variable.operator in ("+", "#", "?", "&"):
                    run = Run(slot, slot.stops, splits_at=",")
                elif slot.variable.explode and slot.variable.operator != ".":
                    run = Run(slot, slot.stops, separator=",", splits_at=",")
                else:
                    run = Run(slot, slot.stops)
                pieces += [Fixed(slot.lead), run]
        return LongestFirst(tree, joined(pieces), _READING)

    def respelled(self, tree: Tree, values: Mapping[str, Value], uri: str) -> str:
        return uri


def _spellings(char: str) -> Piece:
    return Fixed(char) if "!" <= char <= "~" else Either(((char,), tuple(quote(char, errors="replace"))))


def _names(braces: Braces, symbol: str) -> Iterator[tuple[str, Span]]:
    for spec, span in braces.specs(len(symbol)):
        if name := spec.replace("*", "", 1).strip():
            yield name.replace("*", "", 1), span


def _expression(braces: Braces) -> Expression:
    symbol = "" if braces.operator.symbol == ";" else braces.operator.symbol
    names = list(_names(braces, symbol))
    starred = "*" in braces.body
    slots = [
        _slot(Variable(name, symbol, starred), span, first=not index)
        for index, (name, span) in enumerate(names if symbol in ("?", "&") else names[:1])
    ]
    return Expression(OPERATORS[symbol], tuple(slots), braces.span, OPERATORS[symbol].name)


def _surprises(braces: Braces, first: Slot) -> Iterator[Problem]:
    name, operator, starred = first.variable
    if not re.fullmatch(r"[\w.-]+", name):
        what = f"is an ordinary variable, whose name is {quoted(name)}"
    elif "," in braces.body and operator not in ("?", "&"):
        what = f"fills only {name}"
    elif starred and operator in ("", "/"):
        what = 'is a list that is split at commas, and stops at "/"'
    else:
        return
    yield Problem("odd-expression", f"To the TypeScript SDK, {clip(braces.written)} {what}.", braces.span)


def _slot(variable: Variable, span: Span, *, first: bool) -> Slot:
    lead, stops, meaning = "", "/,", "one segment"
    match variable.operator:
        case "?" | "&":
            lead, stops = f"{variable.operator if first else '&'}{variable.name}=", "&"
            meaning = "required here, in this order"
        case "+" | "#":
            stops, meaning = "", "keeps slashes"
        case "." | "/":
            lead = variable.operator
    if variable.explode and variable.operator != ".":
        stops, meaning = stops.replace(",", ""), f"{meaning}; a list if it has commas"
    return Slot(
        variable=variable,
        span=span,
        meaning=f"{meaning}, not decoded",
        lead=lead,
        stops=stops,
        keeps_slashes=variable.operator in ("+", "#"),
        declared=variable.name,
    )
