"""Truth, comparisons and operators, on values that may be unknown."""

import ast
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import Any

from engine.source.python.natives import Natives, joined
from engine.source.python.values import (
    Bound,
    Class,
    External,
    Function,
    Generic,
    Instance,
    Items,
    Made,
    Module,
    Native,
    Special,
    Table,
    Undefined,
    Unknown,
    Value,
    is_plain,
    name_of,
)

_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.Is: operator.eq,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_NEGATIONS: dict[type[ast.cmpop], ast.cmpop] = {ast.NotEq: ast.Eq(), ast.IsNot: ast.Is(), ast.NotIn: ast.In()}
_OBJECTS = (Function, Class, Module, Special, Bound)
"""These are true, and equal only to themselves."""


def _is_outgrown(version: Value) -> bool:
    """Every library needs Python 3.10."""
    return isinstance(version, tuple) and all(type(each) is int for each in version) and version <= (3, 10)


class Operators(Natives):
    def truth(self, value: Value) -> bool | None:
        match value:
            case Items():
                known = self.state.certain(value)
                is_filled = any(not conditions for _, conditions in value.entries) and not value.is_open
                return bool(known) if known is not None else is_filled or None
            case Table():
                return bool(value.names) if value.is_certain else None
            case Native(is_a_guess=True):
                return None
            case Unknown(truth=bool(truth)):
                return truth
            case Unknown(start=start, options=options):
                truths = set(map(self.truth, options))
                return truths.pop() if len(truths) == 1 else bool(start) or None
            case Instance(kind):
                return None if self.holder_of(kind, "__bool__") or self.holder_of(kind, "__len__") else True
        return bool(value) if is_plain(value) or isinstance(value, (tuple, *_OBJECTS)) else None

    def compared(self, op: ast.cmpop, left: Value, right: Value) -> Value:
        if type(op) in _NEGATIONS:
            result = self.compared(_NEGATIONS[type(op)], left, right)
            return not result if isinstance(result, bool) else result
        if isinstance(left, Native) and left.is_a_guess:
            return Unknown("a comparison")
        if left == External("sys.version_info") and isinstance(op, ast.GtE | ast.Lt) and _is_outgrown(right):
            return isinstance(op, ast.GtE)
        if isinstance(op, ast.In):
            if isinstance(left, str) and isinstance(right, str):
                return left in right
            if isinstance(right, Table) and is_plain(left) and not right.is_open and left not in right.perhaps:
                return left in right.names
            items = self.state.certain(right) if isinstance(right, Items) else self.sequence(right)
            is_known = items is not None and is_plain(left) and all(map(is_plain, items))
            return left in (items or ()) if is_known else Unknown("in")
        with suppress(TypeError):
            if is_plain(left) and is_plain(right):
                return _COMPARISONS[type(op)](left, right)
        if isinstance(op, ast.Is | ast.Eq):
            if right is None and isinstance(left, (*_OBJECTS, Instance, Items, Table, tuple)):
                return False
            if (
                isinstance(left, Instance)
                and isinstance(right, Instance)
                and left.kind is right.kind
                and left.kind.enum_source
            ):
                return left is right
        return Unknown("a comparison")

    def operate(self, op: ast.operator, left: Value, right: Value) -> Value:
        return self.lazily(partial(self._operated, op), left, right)

    def _operated(self, op: ast.operator, left: Value, right: Value) -> Value:
        match op, left, right:
            case ast.Add(), int(), int() if max(abs(left), abs(right)) < 2**63:
                return left + right
            case ast.Add(), tuple(), tuple() if len(left) + len(right) < 1_000:
                return left + right
            case ast.Add(), Items(), _:
                self.extend(total := self.as_items(left), self.as_items(right))
                return total
            case ast.Add(), str() | Unknown(), _:
                return joined([left, right if isinstance(right, str) else self.as_text(right)])
            case ast.Mod(), str(), _:
                return self.percent_formatted(left, right)
            case ast.Div(), PurePath(), str() | PurePath():
                return left / right
            case ast.BitOr(), Table(), _:
                self.update(table := left.copy(), right)
                return table
            case ast.BitOr(), External() | Generic() | Class() | Made() | Undefined() | None, _:
                return Generic(None, (left, right))
        return Unknown(name_of(right if is_plain(left) else left))

    def subscript(self, owner: Value, key: Value) -> Value:
        if isinstance(owner, Undefined):
            return owner
        if isinstance(owner, External) and not owner.name.startswith(("os.", "sys.")):
            return Generic(owner, key if isinstance(key, tuple) else (key,))
        return owner if isinstance(owner, Class) and not owner.enum_source else self.item(owner, key)
