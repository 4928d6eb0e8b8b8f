"""SDK v2's grammar: the part of RFC 6570 that can be matched without backtracking."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from engine import limits
from engine.handlers.handler import Handler
from engine.handlers.names import why_impossible
from engine.model.problems import Problem, Span
from engine.template.nearest_cut import NearestCut
from engine.template.operators import Operator
from engine.template.pattern import Pattern, Value
from engine.template.scanner import Braces, scan
from engine.template.syntax import Expression, Part, Slot, Text, Tree, Variable
from engine.wording import clip, quoted

# varname = varchar *( ["."] varchar ); the SDK's varchar lacks the RFC's pct-encoded.
_NAME = re.compile(r"[A-Za-z0-9_]+(?:\.[A-Za-z0-9_]+)*")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
# prefix = ":" max-length
_MAX_LENGTH = re.compile(r"[1-9][0-9]{0,3}")

_INVALID = "Not valid RFC 6570: "
_REFUSED = "Valid RFC 6570, but the SDK refuses it: "


@dataclass(frozen=True)
class RfcGrammar:
    encoded_literals: bool = True
    """Literals match as written or, failing that, all percent-encoded in upper case."""
    wildcard = "{+%s}"
    optional_query = True
    respelling = None

    def parse(self, text: str) -> Tree:
        return parse(text)

    def pattern(self, tree: Tree, handler: Handler | None) -> Pattern:
        return NearestCut(tree, encoded_literals=self.encoded_literals)

    def respelled(self, tree: Tree, values: Mapping[str, Value], uri: str) -> str:
        return uri


def parse(text: str, max_length: int = limits.TEMPLATE_LENGTH, max_variables: int = limits.VARIABLES) -> Tree:
    """Parse any text. The first problem is the one that the SDK raises."""
    if len(text) > max_length:
        message = f"The template has {len(text):,} characters; the SDK takes {max_length:,}."
        return Tree(text, problems=(Problem("template-too-large", message),))

    parts: list[Part] = []
    problems: list[Problem] = []
    variables = 0
    for found in scan(text):
        parts.append(part := found if isinstance(found, Text) else _read_expression(found, problems))
        variables += len(part.slots) if isinstance(part, Expression) else 0
        if variables > max_variables:
            problems.append(Problem("template-too-large", f"The SDK takes at most {max_variables} variables."))
            break
    for index in range(_query_tail_start(parts), len(parts)):
        parts[index] = _made_optional(parts[index])

    tree = Tree(text, tuple(parts))
    problems += [*_repeats(parts, tree.slots), *_ambiguities(tree.path_slots, tree.literals)]
    return replace(tree, problems=tuple(problems[: limits.PROBLEMS])) if problems else tree


def _read_expression(braces: Braces, problems: list[Problem]) -> Expression:
    operator = braces.operator
    if not braces.closed:
        problems.append(Problem("unclosed-brace", f'{_INVALID}this "{{" is never closed; add "}}".', braces.span))
    elif braces.body == operator.symbol:
        message = f"{_INVALID}{braces.written} names no variable; write {{{operator.symbol}name}}."
        problems.append(Problem("empty-expression", message, braces.span))

    slots: list[Slot] = []
    for spec, span in braces.specs():
        if braces.closed and (problem := _check_spec(spec, operator, span if spec else braces.span)):
            problems.append(problem)
        name = spec.partition(":")[0].removesuffix("*")
        if _NAME.fullmatch(name):
            variable = Variable(name, operator.symbol, spec.endswith("*") and operator.explodes)
            slots.append(_slot(variable, (span[0], span[0] + len(name)), first=not slots))
    return Expression(operator, tuple(slots), braces.span, operator.name)


def _slot(variable: Variable, span: Span, *, first: bool) -> Slot:
    operator = variable.kind
    meaning = "required here, in this order" if operator.query else operator.summary
    return Slot(
        variable=variable,
        span=span,
        meaning=f'a list, split at "{operator.symbol}"' if variable.explode else meaning,
        lead=_lead(variable, first=first),
        stops=operator.stops.replace(operator.symbol, "") if variable.explode else operator.stops,
        is_list=variable.explode,
        keeps_slashes=operator.reserved or (variable.explode and operator.symbol == "/"),
        declared=variable.name,
        unnameable=why_impossible(variable.name),
    )


def _made_optional(part: Part) -> Part:
    if isinstance(part, Text):
        return part
    slots = (replace(slot, key=slot.variable.name, meaning="optional, in any order") for slot in part.slots)
    return part._replace(slots=tuple(slots))


def _check_spec(spec: str, operator: Operator, span: Span) -> Problem | None:
    """varspec = varname [ prefix / explode ]"""
    name, colon, length = spec.partition(":")
    if colon and _MAX_LENGTH.fullmatch(length) and _NAME.fullmatch(name):
        return Problem("prefix-modifier", f"{_REFUSED}it cannot match a shortened value; drop :{length}.", span)
    if colon:
        message = f"{_INVALID}a variable takes no type or pattern, as in {quoted(spec)}; types go on the handler."
        return Problem("bad-name", message, span)
    name = spec.removesuffix("*")
    if not _NAME.fullmatch(name):
        verdict = _REFUSED if _NAME.fullmatch(_ESCAPE.sub("_", name)) else _INVALID
        return Problem("bad-name", f'{verdict}{quoted(name)} is not a name; use ASCII letters, digits and "_".', span)
    if spec.endswith("*") and not operator.explodes:
        advice = "A query key holds one value" if operator.query else f"To keep slashes, write {{+{clip(name)}}}"
        return Problem(
            "unsupported-explode", f'{_REFUSED}"*" works only in {{/a*}}, {{.a*}} and {{;a*}}. {advice}.', span
        )
    return None


def _lead(variable: Variable, *, first: bool) -> str:
    if variable.explode:
        return ""
    operator = variable.kind
    lead = operator.lead if first else operator.separator
    if operator.named:
        lead += variable.name + ("=" if operator.query else "")
    return lead


def _query_tail_start(parts: Sequence[Part]) -> int:
    """Find where the leniently matched query expressions begin, or give the end if there are none."""
    for index, part in enumerate(parts):
        if "?" in (opener := part.text if isinstance(part, Text) else part.operator.lead) or "#" in opener:
            all_query = all(isinstance(later, Expression) and later.operator.query for later in parts[index:])
            after_continuation = index and isinstance(before := parts[index - 1], Expression) and before.operator.query
            return index if all_query and not after_continuation else len(parts)
    return len(parts)


def _repeats(parts: Sequence[Part], slots: Sequence[Slot]) -> Iterator[Problem]:
    seen: set[str] = set()
    for slot in slots:
        if (name := slot.variable.name) in seen:
            yield Problem("repeated-variable", f"{_REFUSED}{clip(name)} is used twice; rename one.", slot.span)
        seen.add(name)
    queries = [part for part in parts if isinstance(part, Expression) and part.operator.symbol == "?"]
    for extra in queries[1:]:
        yield Problem("second-query", f"{_REFUSED}only one {{?…}} is allowed; continue with {{&…}}.", extra.span)


def _ambiguities(slots: Sequence[Slot], literals: Sequence[str]) -> Iterator[Problem]:
    for before, literal, slot in zip(slots, literals[1:], slots[1:], strict=False):
        if not literal:
            message = f"{_REFUSED}nothing tells where {before.variable} ends and {slot.variable} begins."
            yield Problem("adjacent-variables", message, (before.span[0], slot.span[1]))
    wide = [slot for slot in slots if slot.is_list or slot.keeps_slashes]
    for extra in wide[1:]:
        message = f"{_REFUSED}{wide[0].variable} and {extra.variable} both span segments; only one may."
        yield Problem("two-multi-segment", message, extra.span)
