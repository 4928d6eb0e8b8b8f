"""Values to a URI, by RFC 6570."""

from collections.abc import Mapping, Sequence

from engine.template.encoding import encode_value
from engine.template.syntax import Expression, Text, Tree, Variable


def expand(tree: Tree, values: Mapping[str, object]) -> str:
    return "".join(part.text if isinstance(part, Text) else _expression(part, values) for part in tree.parts)


def _expression(expression: Expression, values: Mapping[str, object]) -> str:
    pieces = [
        piece
        for slot in expression.slots
        if slot.variable.name in values
        for piece in _pieces(slot.variable, values[slot.variable.name])
    ]
    return expression.operator.lead + expression.operator.separator.join(pieces) if pieces else ""


def _pieces(variable: Variable, value: object) -> list[str]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, Sequence) or not all(isinstance(item, str) for item in items):
        raise TypeError(f"{variable.name} must be a string or a sequence of strings, not {type(value).__name__}")
    operator = variable.kind
    pieces = [encode_value(item, reserved=operator.reserved) for item in items]
    if pieces and not variable.explode:
        pieces = [",".join(pieces)]
    if operator.named:
        return [f"{variable.name}={piece}" if piece or operator.query else variable.name for piece in pieces]
    return pieces
