"""Following simple statements and definitions."""

import ast
import re
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from engine.handlers.enums import enum_source
from engine.python_text import dotted_name, unparse
from engine.source.python.calls import Calls
from engine.source.python.state import Jump
from engine.source.python.values import (
    Arguments,
    Class,
    Condition,
    External,
    Function,
    Instance,
    Items,
    Made,
    Names,
    Scope,
    Table,
    Unknown,
    Value,
    Wrapped,
    is_plain,
)

EXITS = ("sys.exit", "exit", "quit", "os._exit")
_ITERATORS = ("zip", "map", "filter", "iter", "enumerate", "reversed")


class Statements(Calls):
    @abstractmethod
    def follow_import(self, statement: ast.Import | ast.ImportFrom, scope: Scope) -> Jump | None: ...

    @abstractmethod
    def compound(self, statement: ast.stmt, scope: Scope) -> Jump | None:
        """Follow a statement that has a block."""

    def run(self, body: Sequence[ast.stmt], scope: Scope) -> Jump | None:
        for statement in body:
            self.steps += 1
            if jump := self._statement(statement, scope):
                return jump
        return None

    def _statement(self, statement: ast.stmt, scope: Scope) -> Jump | None:
        match statement:
            case ast.Expr(ast.Call(function)) if dotted_name(function) in EXITS:
                self.value_of(statement.value, scope)
                return "raise"
            case ast.Expr(ast.Call() as call):
                self.called(call, scope, is_discarded=True)
            case ast.Expr(value):
                self.value_of(value, scope)
            case ast.Assign(targets, value):
                result = self._kept(value, targets[0], scope)
                for target in targets:
                    self.assign(target, result, scope)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.assign(target, self.value_of(value, scope), scope)
            case ast.AugAssign(target, op, value):
                self._augment(target, op, self.value_of(value, scope), scope)
            case ast.Import() | ast.ImportFrom():
                return self.follow_import(statement, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._define(statement, scope)
            case ast.Return(value):
                scope.results.append(value and self.value_of(value, scope))
                return "return"
            case ast.Raise():
                self.state.may_fail()
                return "raise"
            case ast.Assert():
                self.state.may_fail()
            case ast.Continue():
                return "continue"
            case ast.Break():
                return "break"
            case ast.Global(names) | ast.Nonlocal(names):
                for name in names:
                    scope.elsewhere[name] = _home(name, scope) if isinstance(statement, ast.Nonlocal) else scope.module
            case ast.Delete(targets):
                for target in targets:
                    if isinstance(target, ast.Subscript):
                        self.escape(self.value_of(target.value, scope), "del", depth=0)
                    elif isinstance(target, ast.Attribute):
                        self.assign(target, Unknown(target.attr), scope)
            case _ if type(statement).__name__ == "TypeAlias":
                self.assign(statement.name, self.value_of(statement.value, scope), scope)  # type: ignore[attr-defined]
            case _:
                return self.compound(statement, scope)
        return None

    def _kept(self, value: ast.expr, target: ast.expr, scope: Scope) -> Value:
        """An iterator does its work only when it is used, and has nothing left for a second use."""
        is_an_iterator = isinstance(value, ast.Call) and dotted_name(value.func) in _ITERATORS
        if not (is_an_iterator or isinstance(value, ast.GeneratorExp)):
            return self.value_of(value, scope)
        name = unparse(target)
        items = self.perhaps(Condition(lambda: f"{name} is used up"), partial(self.value_of, value, scope))
        text = scope.function.text if scope.function else scope.module.text
        if len(re.findall(rf"\b{re.escape(name)}\b", text)) > 2:
            self.escape(items, "another use", depth=0)
        return items

    def _augment(self, target: ast.expr, op: ast.operator, value: Value, scope: Scope) -> None:
        old = self.force(self.value_of(target, scope))
        if isinstance(old, Items) and isinstance(op, ast.Add | ast.BitOr):
            self.extend(old, self.as_items(value))
        elif isinstance(old, Table):
            self.update(old, value)
        else:
            self.escape(old, "an assignment", depth=0)
            self.assign(target, self.operate(op, old, value), scope)

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, scope: Scope) -> None:
        decorators = [(each, self.value_of(each, scope)) for each in node.decorator_list]
        value: Value
        if isinstance(node, ast.ClassDef):
            value = self._class(node, scope)
        else:
            value = self.functions[node] = self.function(node, scope)
        for written, decorator in reversed(decorators):
            self.sites.append((written, scope.module))
            value = self.decorate(decorator, value)
            self.sites.pop()
        self.assign(ast.Name(node.name), value, scope)

    def _class(self, node: ast.ClassDef, scope: Scope) -> Class:
        kind = Class(node, scope.module, tuple(self.value_of(base, scope) for base in node.bases))
        self.run(node.body, Scope(scope.module, kind, scope, is_class=True))
        for member in node.body:
            if function := self.functions.get(member):
                function.owner = kind
        named = [ast.Name(base.name if isinstance(base, External) else "") for base in kind.bases]
        kind.enum_source = enum_source(node, [*named])
        if any(each.id.startswith("enum.") for each in named):
            _make_members(kind)
        self._announce(kind, scope)
        return kind

    def _announce(self, kind: Class, scope: Scope) -> None:
        """Call what hears of each new class, as a registry does."""
        if kind.bases and (parent := self.holder_of(kind, "__init_subclass__", after=kind)):
            keywords = {each.arg: self.value_of(each.value, scope) for each in kind.node.keywords if each.arg}
            hook = parent.names["__init_subclass__"]
            self.call(hook.inner if isinstance(hook, Wrapped) else hook, Arguments((kind,), keywords))
        classes = (each for each in self.order_of(kind) if isinstance(each, Class))
        for owner, keyword in [(each, k) for each in classes for k in each.node.keywords if k.arg == "metaclass"][:1]:
            if isinstance(meta := self.force(self.value_of(keyword.value, Scope(owner.module, owner.module))), Class):
                for name, first in (("__new__", meta), ("__init__", kind)):
                    if name in meta.names:
                        self.call(
                            meta.names[name], Arguments((first, kind.node.name, kind.bases, Unknown("its names")))
                        )


def _make_members(kind: Class) -> None:
    """Turn an Enum's values into its members. A value that is repeated gives an alias."""
    by_value: dict[object, Instance] = {}
    for name, value in list(kind.names.items()):
        if isinstance(value, Made) and value.maker == "enum.auto" and "(StrEnum)" in (kind.enum_source or ""):
            value = str(name).lower()
        if not isinstance(value, Function | Wrapped):
            value = value if is_plain(value) else Unknown(str(name))
            kind.names[name] = by_value.setdefault(value, Instance(kind, names={"name": name, "value": value}))


def _home(name: str, scope: Scope) -> Names:
    around = scope.outer
    while around and (name not in around.own.names or around.is_class):
        around = around.outer
    return around.own if around else scope.own
