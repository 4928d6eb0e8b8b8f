"""Template text to a syntax tree, carrying on past errors."""

import re
from collections.abc import Iterator, Sequence

from engine import limits
from engine.model.problems import Problem, Span
from engine.template.operators import OPERATORS, Operator
from engine.template.syntax import Expression, Part, Slot, Text, Tree, Variable
from engine.wording import clip, quoted

# expression = "{" [ operator ] variable-list "}"
# An unclosed one reaches as far as it still looks like an expression.
_EXPRESSION = re.compile(r"\{(?P<closed>[^{}]*)\}|\{(?P<open>[+#./;?&]?[\w,*]*)")
# varname = varchar *( ["."] varchar ); the SDK's varchar lacks the RFC's pct-encoded.
_NAME = re.compile(r"[A-Za-z0-9_]+(?:\.[A-Za-z0-9_]+)*")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
# prefix = ":" max-length
_MAX_LENGTH = re.compile(r"[1-9][0-9]{0,3}")

_INVALID = "Not valid RFC 6570: "
_REFUSED = "Valid RFC 6570, but the SDK refuses it: "


def parse(text: str, max_length: int = limits.TEMPLATE_LENGTH, max_variables: int = limits.VARIABLES) -> Tree:
    """Parse any text. The first problem is the one that the SDK raises."""
    if len(text) > max_length:
        message = f"The template has {len(text):,} characters; the SDK takes {max_length:,}."
        return Tree(text, (), (), (), ("",), (Problem("template-too-large", message),))

    parts: list[Part] = []
    slots: list[Slot] = []
    problems: list[Problem] = []
    position = 0
    for found in _EXPRESSION.finditer(text):
        if found.start() > position:
            parts.append(Text(text[position : found.start()], (position, found.start())))
        expression = _read_expression(found, problems)
        parts.append(expression)
        slots += expression.slots
        position = found.end()
        if len(slots) > max_variables:
            problems.append(Problem("template-too-large", f"The SDK takes at most {max_variables} variables."))
            break
    if position < len(text):
        parts.append(Text(text[position:], (position, len(text))))

    path_slots, literals = _lay_out(parts[: _query_tail_start(parts)])
    problems += _repeats(parts, slots)
    problems += _ambiguities(path_slots, literals)
    return Tree(text, tuple(parts), tuple(slots), path_slots, literals, tuple(problems[: limits.PROBLEMS]))


def _read_expression(found: re.Match[str], problems: list[Problem]) -> Expression:
    closed = found["closed"] is not None
    body = found["closed"] if closed else found["open"]
    operator = OPERATORS.get(body[:1], OPERATORS[""])
    specs = body[len(operator.symbol) :]
    if not closed:
        problems.append(Problem("unclosed-brace", f'{_INVALID}this "{{" is never closed; add "}}".', found.span()))
    elif not specs:
        message = f"{_INVALID}{found[0]} names no variable; write {{{operator.symbol}name}}."
        problems.append(Problem("empty-expression", message, found.span()))

    slots: list[Slot] = []
    start = found.start() + 1 + len(operator.symbol)
    for spec in specs.split(",") if specs else ():
        span = (start, start + len(spec))
        start = span[1] + 1
        if closed and (problem := _check_spec(spec, operator, span if spec else found.span())):
            problems.append(problem)
        name = spec.partition(":")[0].removesuffix("*")
        if _NAME.fullmatch(name):
            variable = Variable(name, operator.symbol, spec.endswith("*") and operator.explodes)
            slots.append(Slot(variable, (span[0], span[0] + len(name)), _lead(variable, first=not slots)))
    return Expression(operator, tuple(slots), found.span())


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


def _lay_out(parts: Sequence[Part]) -> tuple[tuple[Slot, ...], tuple[str, ...]]:
    slots: list[Slot] = []
    literals = [""]
    for part in parts:
        if isinstance(part, Text):
            literals[-1] += part.text
            continue
        for slot in part.slots:
            literals[-1] += slot.lead
            literals.append("")
            slots.append(slot)
    return tuple(slots), tuple(literals)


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
    wide = [slot for slot in slots if slot.variable.multi_segment]
    for extra in wide[1:]:
        message = f"{_REFUSED}{wide[0].variable} and {extra.variable} both span segments; only one may."
        yield Problem("two-multi-segment", message, extra.span)
