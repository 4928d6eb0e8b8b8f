"""Follows a file statement by statement, as far as its text allows, and collects the registrations in their order."""

import ast
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.handlers.enums import enum_source
from engine.handlers.signature import arguments_of
from engine.python_text import dotted_name, unquoted
from engine.source.scope import (
    Binding,
    EnumClass,
    Function,
    Resolver,
    Scope,
    TooComplex,
    called,
    dotted,
    opaque,
)

Importer = Callable[[str, int], Scope | None]
"""Gives the sibling module of this name and relative level, if there is one."""

_MOST_CALLS, _DEEPEST_CALL = 2_000, 8


class Site(NamedTuple):
    """A place that may register a resource."""

    call: ast.Call
    """`x.resource(…)`, `x.add_resource(…)` or `UriTemplate.parse(…)`, with its names replaced."""
    written: ast.expr
    function: Function | None
    conditional: bool
    wrappers: tuple[ast.expr, ...] = ()


def bind(node: ast.expr, scope: Scope) -> Binding:
    try:
        return Resolver(scope).binding(node)
    except TooComplex:
        return opaque("expression")


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a statement's own expressions from left to right, and not the statements within it."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed([child for child in ast.iter_child_nodes(current) if not isinstance(child, ast.stmt)])


def _blocks(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    for holder in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield from filter(None, (getattr(holder, name, None) for name in ("body", "orelse", "finalbody")))


class Walker:
    def __init__(self, importer: Importer, path: Path | None) -> None:
        self.scope = Scope(None, {"__file__": ast.Constant(str(path.absolute()))} if path else {})
        self.sites: list[Site] = []
        self.constructors: list[ast.Call] = []
        self.server_names: dict[ast.expr, str] = {}
        self.enums: list[EnumClass] = []
        self.declares_resources = False
        self.imported_on: dict[Scope, int] = {}
        """The line that first imports each sibling module."""
        self.imported: set[str] = set()
        self._find_sibling = importer
        self._functions: dict[ast.AST, Function] = {}
        self._entered: set[ast.AST] = set()
        self._stack: list[ast.AST] = []
        self._calls = 0
        self._rebound: set[str] = set()

    def walk_module(self, module: ast.Module, *, functions: bool = True) -> None:
        """Walk the top level, and then each function that nothing in the file calls."""
        self._rebound = {name for node in ast.walk(module) if isinstance(node, ast.Global) for name in node.names}
        self._block(module.body, self.scope, False)
        callees = {called(node) for node in ast.walk(module) if isinstance(node, ast.Call)}
        self.declares_resources = "resource" in callees
        while functions and (waiting := [f for node, f in self._functions.items() if node not in self._entered]):
            waiting.sort(key=lambda function: (function.node.name != "__init__", function.node.name in callees))
            for function in waiting:
                if function.node not in self._entered:
                    self._enter(function, [], {}, False)

    def _block(self, body: Sequence[ast.stmt], scope: Scope, conditional: bool) -> Binding | None:
        for statement in body:
            match statement:
                case ast.Import() | ast.ImportFrom():
                    self._import(statement, scope)
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    self._define(statement, scope, conditional)
                case ast.ClassDef():
                    self._class(statement, scope, conditional)
                case ast.Assign(targets, value):
                    self._assign(targets, self._evaluate(value, scope, conditional), scope, conditional)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    self._assign([target], self._evaluate(value, scope, conditional), scope, conditional)
                case ast.AugAssign(target, operator, value):
                    self._assign([target], bind(ast.BinOp(target, operator, value), scope), scope, conditional)
                case ast.Expr(value):
                    self._evaluate(value, scope, conditional)
                case ast.Return(ast.expr() as value):
                    result = self._evaluate(value, scope, conditional)
                    return None if conditional else result
                case _ if type(statement).__name__ == "TypeAlias":
                    self._assign([statement.name], bind(statement.value, scope), scope, conditional)  # type: ignore[attr-defined]
                case _:
                    self._compound(statement, scope, conditional)
        return None

    def _compound(self, statement: ast.stmt, scope: Scope, conditional: bool) -> None:
        for node in _own_nodes(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                scope.names[node.id] = opaque(node.id)
        self._scan(statement, scope, conditional)
        test = statement.test if isinstance(statement, ast.If) else None
        if isinstance(statement, ast.If) and dotted_name(statement.test).endswith("TYPE_CHECKING"):
            # These names do not exist when the SDK evaluates the annotations.
            self._block(statement.body, checking := Scope(scope), True)
            scope.names.update({name: ast.Attribute(ast.Name("TYPE_CHECKING"), name) for name in checking.names})
            self._block(statement.orelse, scope, conditional)
            return
        is_main = isinstance(test, ast.Compare) and dotted_name(test.left) == "__name__"
        certain = is_main or isinstance(statement, ast.With | ast.AsyncWith | ast.Try)
        for block in _blocks(statement):
            sure = certain and block is getattr(statement, "body", None)
            # An import that falls back on another keeps its first meaning.
            fallback = isinstance(statement, ast.Try) and not sure
            steps = [s for s in block if not (fallback and isinstance(s, ast.Import | ast.ImportFrom))]
            self._block(steps, scope, conditional or not sure)

    def _sibling(self, name: str, level: int, line: int) -> Scope | None:
        if scope := self._find_sibling(name, level):
            self.imported_on.setdefault(scope, line)
        return scope

    def _import(self, statement: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for alias in statement.names:
            if isinstance(statement, ast.Import):
                name = alias.name if alias.asname else alias.name.partition(".")[0]
                self.imported.add(alias.name)
                scope.names[alias.asname or name] = self._sibling(name, 0, statement.lineno) or dotted(name)
                self._sibling(alias.name, 0, statement.lineno)
                continue
            module, local = statement.module or "", alias.asname or alias.name
            full = f"{module}.{alias.name}".lstrip(".")
            self.imported.add(full)
            sibling = self._sibling(module, statement.level, statement.lineno)
            if alias.name == "*":
                scope.names.update({n: b for n, b in (sibling.names if sibling else {}).items() if n[0] != "_"})
            else:
                found = (sibling and sibling.names.get(alias.name)) or self._sibling(
                    full, statement.level, statement.lineno
                )
                scope.names[local] = found or dotted("package." * bool(statement.level) + full)

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope, conditional: bool) -> None:
        # Annotations and defaults take the values that their names have now.
        parts = [part for arg, _, default in arguments_of(node.args) for part in (arg.annotation, default) if part]
        used = {each.id for part in parts for each in ast.walk(unquoted(part) or part) if isinstance(each, ast.Name)}
        now = Scope(scope, {name: scope.find(name) or ast.Name(name) for name in used})
        scope.names[node.name] = function = Function(node, now)
        self._functions[node] = function
        wrappers: list[ast.expr] = []
        for decorator in reversed(node.decorator_list):
            call = bind(decorator, scope)
            if isinstance(call, ast.Call) and called(call) == "resource":
                self.sites.append(Site(call, decorator, function, conditional, tuple(wrappers)))
            elif isinstance(decorator, ast.Attribute) and decorator.attr == "resource":
                self.sites.append(Site(ast.Call(decorator, [], []), decorator, function, conditional))
            elif called(decorator) not in ("tool", "prompt") and dotted_name(decorator) != "staticmethod":
                wrappers.append(decorator)

    def _class(self, node: ast.ClassDef, scope: Scope, conditional: bool) -> None:
        bases = [base if isinstance(base := bind(written, scope), ast.expr) else written for written in node.bases]
        if source := enum_source(node, bases):
            scope.names[node.name] = enum = EnumClass(node.name, source)
            self.enums.append(enum)
            return
        scope.names[node.name] = members = Scope(scope)
        self._block(node.body, members, conditional)
        for member in members.names.values():
            if isinstance(member, Function):
                self._functions[member.node] = member._replace(owner=members)

    def _assign(self, targets: Sequence[ast.expr], value: Binding, scope: Scope, conditional: bool) -> None:
        for target in targets:
            owner = bind(target.value, scope) if isinstance(target, ast.Attribute) else scope
            name = dotted_name(target).rpartition(".")[2]
            if not name or not isinstance(owner, Scope):
                stored = (n.id for n in ast.walk(target) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
                scope.names.update({each: opaque(each) for each in stored})
                continue
            uncertain = (conditional and name in owner.names) or (owner is self.scope and name in self._rebound)
            owner.names[name] = opaque(name) if uncertain else value
            if isinstance(value, ast.Call):
                self.server_names.setdefault(value, name)

    def _evaluate(self, node: ast.expr, scope: Scope, conditional: bool) -> Binding:
        result = self._scan(node, scope, conditional)
        value = result or bind(node, scope)
        if isinstance(value, ast.Call) and value not in self.constructors and called(value) in ("MCPServer", "FastMCP"):
            self.constructors.append(value)
        return value

    def _scan(self, node: ast.AST, scope: Scope, conditional: bool) -> Binding | None:
        """Act on each call within the node. If the node itself calls something of this file, give what it returns."""
        result = None
        for call in _own_nodes(node):
            if not isinstance(call, ast.Call):
                continue
            callee = bind(call.func, scope)
            name, full_name = (callee.attr, dotted_name(callee)) if isinstance(callee, ast.Attribute) else ("", "")
            if isinstance(callee, ast.Call) and called(callee) == "resource" and call.args:
                handler = bind(call.args[0], scope)
                self.sites.append(Site(callee, call, handler if isinstance(handler, Function) else None, conditional))
            elif name in ("add_resource", "add_template") or full_name.endswith("UriTemplate.parse"):
                resolved = bind(call, scope)
                self.sites.append(Site(resolved if isinstance(resolved, ast.Call) else call, call, None, conditional))
            elif isinstance(callee, Function | Scope):
                returned = self._call(callee, call, scope, conditional)
                result = returned if call is node else result
        return result

    def _call(self, callee: Function | Scope, call: ast.Call, scope: Scope, conditional: bool) -> Binding | None:
        function = callee.names.get("__init__") if isinstance(callee, Scope) else callee
        returned = None
        self._calls += 1
        followed = self._calls <= _MOST_CALLS and len(self._stack) < _DEEPEST_CALL
        if (
            isinstance(function, Function)
            and function.node in self._functions
            and function.node not in self._stack
            and followed
        ):
            given = [bind(each, scope) for each in call.args]
            named = {keyword.arg: bind(keyword.value, scope) for keyword in call.keywords}
            function = function._replace(owner=callee) if isinstance(callee, Scope) else function
            returned = self._enter(function, given, named, conditional, defaults=None not in named)
        return callee if isinstance(callee, Scope) else returned

    def _enter(
        self,
        function: Function,
        given: list[Binding],
        named: dict[str | None, Binding],
        conditional: bool,
        *,
        defaults: bool = False,
    ) -> Binding | None:
        node = function.node
        local = Scope(function.scope.parent)
        if function.owner and function.is_bound:
            given = [function.owner, *given]
        for index, (parameter, _, default) in enumerate(arguments_of(node.args)):
            value = (
                given[index]
                if index < min(len(given), len(node.args.posonlyargs + node.args.args))
                else named.get(parameter.arg)
            )
            fallback = bind(default, function.scope) if default and defaults else opaque(parameter.arg)
            local.names[parameter.arg] = value or fallback
        self._entered.add(node)
        self._stack.append(node)
        returned = self._block(node.body, local, conditional)
        self._stack.pop()
        branches = sum(isinstance(each, ast.Return) for each in ast.walk(node)) > 1
        return None if branches and not isinstance(returned, ast.Call) else returned
