"""A template coloured, its parse tree in sentences, and its diagnostics."""

from collections.abc import Iterable
from pathlib import PurePath

from engine import limits
from engine.model.diagnostic import Diagnostic
from engine.model.problems import Field
from engine.render.text import Line, Mark, Row, paint, variable_roles
from engine.routing.resource import Resource
from engine.template.syntax import Expression, Tree
from engine.wording import clip, quoted

_MOST_PARTS, _MOST_BRANCHES = 2 * limits.VARIABLES + 1, 100
SEVERITY_LOOKS = {"error": ("✗", "bad"), "warning": ("!", "warn"), "note": ("·", "dim")}


def _expression_marks(expression: Expression, roles: dict[str, str]) -> list[Mark]:
    slots = expression.slots
    whole = (expression.span, roles[slots[0].variable.name] if len(slots) == 1 else "dim")
    return [whole, *((slot.span, f"{roles[slot.variable.name]} bold") for slot in slots)]


def template_marks(tree: Tree) -> list[Mark]:
    roles = variable_roles(tree.names)
    expressions = (part for part in tree.parts[:_MOST_PARTS] if isinstance(part, Expression))
    return [mark for expression in expressions for mark in _expression_marks(expression, roles)]


def handler_marks(resource: Resource) -> list[Mark]:
    roles = variable_roles(resource.tree.names)
    parameters = resource.handler.parameters if resource.handler else ()
    return [(p.span, f"{roles[p.name]} bold") for p in parameters if p.span and p.name in roles]


def fault_marks(diagnostics: Iterable[Diagnostic], field: Field) -> list[Mark]:
    return [
        (d.span, f"mark {SEVERITY_LOOKS[d.severity][1]}")
        for d in diagnostics
        if d.span and d.field == field and d.severity != "note" and d.rival is None
    ]


def template_line(tree: Tree, limit: int = 200) -> Line:
    return [*paint(tree.text, template_marks(tree), (0, limit)), ("…" if len(tree.text) > limit else "", "dim")]


def tree_rows(tree: Tree) -> list[Row]:
    roles = variable_roles(tree.names)
    rows = []
    for part in tree.parts[:_MOST_BRANCHES]:
        if not isinstance(part, Expression):
            rows.append(Row([], [(quoted(part.text), ""), ("  literal text", "dim")]))
            continue
        start, end = part.span
        faulty = any(problem.span and start <= problem.span[0] < end for problem in tree.problems)
        label = ("  refused", "bad") if faulty else (f"  {part.label}", "dim")
        rows.append(Row([], [*paint(tree.text, _expression_marks(part, roles), (start, min(end, start + 60))), label]))
        for slot in part.slots:
            name = slot.variable.name
            branch = ("└ " if slot is part.slots[-1] else "├ ", "dim")
            rows.append(Row([branch], [(clip(name), f"{roles[name]} bold"), (f"  {slot.meaning}", "")]))
            if slot.key is None and (stops := slot.stops):
                rows.append(
                    Row([("  " if slot is part.slots[-1] else "│ ", "dim")], [(f"stops at {' '.join(stops)}", "dim")])
                )
    if (more := len(tree.parts) - _MOST_BRANCHES) > 0:
        rows.append(Row([], [(f"… and {more:,} more parts", "dim")]))
    if tree.text and "{" not in tree.text:
        rows.append(Row([], [("No variables: a static resource.", "dim")]))
    return rows


def diagnostic_row(diagnostic: Diagnostic) -> Row:
    glyph, role = SEVERITY_LOOKS[diagnostic.severity]
    file = f"{PurePath(diagnostic.file).name}:" if diagnostic.file else "line "
    where = f"{file}{diagnostic.line}: " if diagnostic.line and diagnostic.position is None else ""
    return Row([(f"{glyph} ", role)], [(where + diagnostic.message, role), (f" [{diagnostic.code}]", "dim")])
