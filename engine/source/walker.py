"""Follows a file statement by statement, as far as its text allows, and collects the registrations in their order."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.handlers.enums import enum_source
from engine.handlers.signature import UNDEFINED, arguments_of
from engine.python_text import dotted_name, unquoted
from engine.source.imports import FindSibling, Imports
from engine.source.resolver import bind
from engine.source.scope import Binding, EnumClass, Function, Scope, called, makes_server, opaque

_MOST_STEPS, _DEEPEST_CALL = 100_000, 8
"""Past this many statements, calls are no longer followed nor loops unrolled, and what depends on them is unknown."""
_MUTATORS = {"add", "append", "clear", "discard", "extend", "insert", "pop", "remove", "update"}
_CONDITIONAL = "it is registered under a condition, which is taken to hold"


class Site(NamedTuple):
    """A place that may register a resource."""

    call: ast.Call
    """`x.resource(…)`, `x.add_resource(…)`, `UriTemplate.parse(…)` or `Resource(…)`, with its names replaced."""
    line: int
    assumed: str
    """What must be so for the place to be reached."""
    function: Function | None = None
    wrappers: tuple[tuple[ast.expr, Binding], ...] = ()


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a statement's own expressions from left to right, and not the statements within it."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed([child for child in ast.iter_child_nodes(current) if not isinstance(child, ast.stmt)])


def _blocks(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    for holder in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield from filter(None, (getattr(holder, name, None) for name in ("body", "orelse", "finalbody")))


def _may_leave(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return False
    jumps = isinstance(statement, ast.Return | ast.Continue | ast.Break)
    return jumps or any(_may_leave(inner) for block in _blocks(statement) for inner in block)


def _forget(target: ast.AST, scope: Scope) -> None:
    stored = (n.id for n in _own_nodes(target) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    scope.names.update({name: opaque(name) for name in stored})


class Walker:
    def __init__(self, find_sibling: FindSibling, path: Path | None) -> None:
        self.scope = Scope(None, {"__file__": ast.Constant(str(path.absolute()))} if path else {})
        self.imports = Imports(find_sibling)
        self.sites: list[Site] = []
        self.servers: dict[ast.Call, str] = {}
        """Each call that makes a server, or may, with the name that it is given."""
        self.enums: list[EnumClass] = []
        self.skipped: set[ast.AST] = set()
        """The nodes of branches that a constant switches off."""
        self._functions: dict[ast.AST, Function] = {}
        self._entered: set[ast.AST] = set()
        self._stack: list[Function] = []
        self._steps = 0
        self._rebound: set[str] = set()

    def walk_module(self, module: ast.Module) -> None:
        """Walk the top level, and then each function that nothing in the file calls."""
        nodes = list(ast.walk(module))
        self._rebound = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        self._block(module.body, self.scope, "")
        callees, at_top = {called(node) for node in nodes if isinstance(node, ast.Call)}, set(self.servers)
        while waiting := [function for node, function in self._functions.items() if node not in self._entered]:
            waiting.sort(key=lambda function: (function.node.name != "__init__", function.node.name in callees))
            for function in (each for each in waiting if each.node not in self._entered):
                first = len(self.sites)
                self._enter(function, None, [], "")
                uncalled = f"nothing in this file calls {function.node.name}(), which is taken to run last"
                for index, site in enumerate(self.sites[first:], first):
                    if isinstance(site.call.func, ast.Attribute) and site.call.func.value in at_top:
                        self.sites[index] = site._replace(assumed=uncalled)

    # Statements.

    def _block(self, body: Sequence[ast.stmt], scope: Scope, assumed: str) -> Binding | None:
        for statement in body:
            self._steps += 1
            match statement:
                case ast.Import() | ast.ImportFrom():
                    self.imports.follow(statement, scope)
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    self._define(statement, scope, assumed)
                case ast.ClassDef():
                    self._class(statement, scope, assumed)
                case ast.Assign(targets, value):
                    self._assign(targets, self._evaluate(value, scope, assumed), scope, assumed)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    self._assign([target], self._evaluate(value, scope, assumed), scope, assumed)
                case ast.AugAssign(target, operator, value):
                    self._assign([target], bind(ast.BinOp(target, operator, value), scope), scope, assumed)
                case ast.Expr(value):
                    self._evaluate(value, scope, assumed)
                case ast.Return(value):
                    result = value and self._evaluate(value, scope, assumed)
                    return result if not assumed or isinstance(result, ast.Call) else None
                case _ if type(statement).__name__ == "TypeAlias":
                    self._assign([statement.name], bind(statement.value, scope), scope, assumed)  # type: ignore[attr-defined]
                case _:
                    self._compound(statement, scope, assumed)
                    if not assumed and _may_leave(statement):
                        assumed = _CONDITIONAL
        return None

    def _compound(self, statement: ast.stmt, scope: Scope, assumed: str) -> None:
        _forget(statement, scope)
        self._scan(statement, scope, assumed)
        match statement:
            case ast.If(test, body, orelse) if dotted_name(test).endswith("TYPE_CHECKING"):
                self._block(body, checking := Scope(scope), _CONDITIONAL)
                scope.names.update({name: ast.Attribute(ast.Name(UNDEFINED), name) for name in checking.names})
                self._block(orelse, scope, assumed)
            case ast.If(ast.Compare(ast.Name("__name__")), body) | ast.With(_, body) | ast.AsyncWith(_, body):
                self._block(body, scope, assumed)
            case ast.If(test, body, orelse) if isinstance(known := bind(test, scope), ast.Constant):
                self._block(body if known.value else orelse, scope, assumed)
                self.skipped.update(node for dead in (orelse if known.value else body) for node in ast.walk(dead))
            case ast.For(target, items, body, []) if (values := self._items(items, scope, statement)) is not None:
                for value in values:
                    self._assign([target], value, scope, "")
                    self._block(body, scope, assumed)
            case ast.Try(body, handlers, orelse, finalbody):
                may_fail = bool(handlers) and any(isinstance(each, ast.Import | ast.ImportFrom) for each in body)
                self._block(body + orelse, scope, _CONDITIONAL if may_fail and not assumed else assumed)
                # An import that has a fallback keeps its first meaning.
                imported = dict(scope.names) if may_fail else {}
                for handler in handlers:
                    self._block(handler.body, scope, _CONDITIONAL)
                scope.names.update({n: b for n, b in imported.items() if not isinstance(b, ast.Constant)})
                self._block(finalbody, scope, assumed)
            case _:
                for block in _blocks(statement):
                    self._block(block, scope, _CONDITIONAL)

    def _items(self, node: ast.expr, scope: Scope, loop: ast.stmt) -> list[Binding] | None:
        items = node if isinstance(node, ast.Tuple | ast.List) else bind(node, scope)
        if not isinstance(items, ast.Tuple | ast.List) or any(isinstance(each, ast.Starred) for each in items.elts):
            return None
        if self._steps + len(items.elts) * ((loop.end_lineno or 0) - loop.lineno + 1) > _MOST_STEPS:
            return None
        return [bind(each, scope) if items is node else each for each in items.elts]

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope, assumed: str) -> None:
        parts = [part for arg, _, default in arguments_of(node.args) for part in (arg.annotation, default) if part]
        parts += [node.returns] if node.returns else []
        used = {each.id for part in parts for each in ast.walk(unquoted(part) or part) if isinstance(each, ast.Name)}
        function = Function(node, Scope(scope, {name: scope.find(name) or ast.Name(name) for name in used}))
        self._functions[node] = function
        self._assign([ast.Name(node.name)], function, scope, assumed)
        wrappers: list[tuple[ast.expr, Binding]] = []
        for decorator in reversed(node.decorator_list):
            call = self._evaluate(decorator, scope, assumed)
            if isinstance(call, ast.Call) and called(call) == "resource":
                self.sites.append(Site(call, decorator.lineno, assumed, function, tuple(wrappers)))
            elif called(decorator) not in ("tool", "prompt") and dotted_name(decorator) != "staticmethod":
                maker = bind(decorator.func, scope) if isinstance(decorator, ast.Call) else call
                wrappers.append((decorator, maker))

    def _class(self, node: ast.ClassDef, scope: Scope, assumed: str) -> None:
        bases = [bind(base.value if isinstance(base, ast.Subscript) else base, scope) for base in node.bases]
        if source := enum_source(node, [base if isinstance(base, ast.expr) else opaque("base") for base in bases]):
            scope.names[node.name] = enum = EnumClass(node.name, source)
            self.enums.append(enum)
            return
        scope.names[node.name] = members = Scope(scope, bases=bases)
        self._block(node.body, members, assumed)
        for member in members.names.values():
            if isinstance(member, Function) and member.node in self._functions:
                self._functions[member.node] = member._replace(owner=members)

    def _assign(self, targets: Sequence[ast.expr], value: Binding, scope: Scope, assumed: str) -> None:
        for target in targets:
            if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
                for each, item in zip(target.elts, value.elts, strict=True):
                    self._assign([each], item, scope, assumed)
                continue
            changed = target.value if isinstance(target, ast.Subscript) else target
            owner = bind(changed.value, scope) if isinstance(changed, ast.Attribute) else scope
            name = dotted_name(changed).rpartition(".")[2]
            if not name or not isinstance(owner, Scope):
                _forget(target, scope)
                continue
            # Under a condition, a first value is taken to hold; a second leaves it open which does.
            rival = assumed and owner.member(name) is not None
            uncertain = rival or changed is not target or (owner is self.scope and name in self._rebound)
            owner.names[name] = opaque(name) if uncertain else value
            if isinstance(server := value.server if isinstance(value, Scope) else value, ast.Call):
                self.servers[server] = self.servers.get(server) or name

    # Calls.

    def _evaluate(self, node: ast.expr, scope: Scope, assumed: str) -> Binding:
        value = self._scan(node, scope, assumed) or bind(node, scope)
        if isinstance(value, ast.Call) and makes_server(value):
            self.servers.setdefault(value, "")
        return value

    def _scan(self, node: ast.AST, scope: Scope, assumed: str) -> Binding | None:
        """Act on each call within the node. If the node itself calls something of this file, give what it returns."""
        result = None
        done: set[ast.AST] = set()
        for call in (each for each in _own_nodes(node) if isinstance(each, ast.Call) and each not in done):
            callee = bind(call.func, scope)
            if isinstance(call.func, ast.Attribute) and isinstance(inner := call.func.value, ast.Call):
                # As in Users().register(mcp), the method is looked up on what the inner call gives.
                done.update(_own_nodes(inner))
                if isinstance(owner := self._scan(inner, scope, assumed), Scope):
                    callee = bind(ast.Attribute(ast.Name("it"), call.func.attr), Scope(None, {"it": owner}))
            name = dotted_name(callee) if isinstance(callee, ast.Attribute) else ""
            if isinstance(callee, ast.Call) and called(callee) == "resource" and call.args:
                handler = bind(call.args[0], scope)
                self.sites.append(
                    Site(callee, call.lineno, assumed, handler if isinstance(handler, Function) else None)
                )
            elif isinstance(callee, Function | Scope):
                returned = self._call(callee, call, scope, assumed)
                result = returned if call is node else result
            elif called(call) == "add_resource" or name.endswith(
                ("UriTemplate.parse", "types.Resource", "mcp.Resource")
            ):
                resolved = bind(call, scope)
                self.sites.append(Site(resolved if isinstance(resolved, ast.Call) else call, call.lineno, assumed))
            elif isinstance(call.func, ast.Attribute):
                self._call_method(call, call.func, scope, assumed)
        return result

    def _call_method(self, call: ast.Call, method: ast.Attribute, scope: Scope, assumed: str) -> None:
        if (
            called(method.value) == "super"
            and self._stack
            and (caller := self._stack[-1]).owner
            and caller.scope.parent
        ):
            inherited = Scope(bases=caller.scope.parent.bases)
            if isinstance(function := inherited.member(method.attr), Function):
                self._call(function._replace(owner=caller.owner), call, scope, assumed)
            elif method.attr == "__init__":
                self._initialise_server(caller.owner, call, scope)
        elif method.attr in _MUTATORS and isinstance(method.value, ast.Name):
            # A container that is changed in place loses its value, wherever it was bound.
            name = method.value.id
            (scope if name in scope.names else scope.module).names[name] = opaque(name)

    def _initialise_server(self, instance: Scope, call: ast.Call, scope: Scope) -> None:
        for base in instance.lineage():
            if (
                isinstance(base, ast.expr)
                and makes_server(ast.Call(base, [], []))
                and isinstance(given := bind(call, scope), ast.Call)
            ):
                instance.server = ast.copy_location(ast.Call(base, given.args, given.keywords), call)
                self.servers.setdefault(instance.server, "")

    def _call(self, callee: Function | Scope, call: ast.Call, scope: Scope, assumed: str) -> Binding | None:
        if isinstance(callee, Scope):
            return self._instantiate(callee, call, scope, assumed)
        recursive = any(each.node is callee.node for each in self._stack)
        if (
            callee.node not in self._functions
            or recursive
            or len(self._stack) >= _DEEPEST_CALL
            or self._steps > _MOST_STEPS
        ):
            return None
        return self._enter(
            callee, call, [bind(each, scope) for each in (*call.args, *(k.value for k in call.keywords))], assumed
        )

    def _instantiate(self, class_: Scope, call: ast.Call, scope: Scope, assumed: str) -> Scope:
        instance = Scope(class_.parent, bases=[class_])
        initialiser = instance.member("__init__")
        if isinstance(initialiser, Function) and initialiser.node in self._functions:
            self._call(initialiser._replace(owner=instance), call, scope, assumed)
            return instance
        self._initialise_server(instance, call, scope)
        # A dataclass takes keywords as its fields. Anything else, such as settings from the environment, may set any.
        plain = not (initialiser or call.args) and all(isinstance(each, Scope) for each in instance.lineage())
        for each in (
            instance.lineage() if not (plain and all(k.arg for k in call.keywords)) and not instance.server else ()
        ):
            fields = (
                [name for name, b in each.names.items() if isinstance(b, ast.expr)] if isinstance(each, Scope) else []
            )
            instance.names.update({name: opaque(name) for name in fields})
        instance.names.update({k.arg: bind(k.value, scope) for k in call.keywords if k.arg and not initialiser})
        return instance

    def _enter(self, function: Function, call: ast.Call | None, values: list[Binding], assumed: str) -> Binding | None:
        """Walk a function's body. `values` are the call's arguments and then its keywords' values."""
        node, local = function.node, Scope(function.scope.parent)
        count = len(call.args) if call else 0
        named = dict(zip((keyword.arg for keyword in call.keywords), values[count:], strict=True)) if call else {}
        spread = call is None or None in named or any(isinstance(each, ast.Starred) for each in call.args)
        given = [*([function.owner] if function.is_bound else []), *([] if spread else values[:count])]
        positional = dict(zip((each.arg for each in node.args.posonlyargs + node.args.args), given, strict=False))
        for parameter, _, default in arguments_of(node.args):
            fallback = bind(default, function.scope) if default and not spread else opaque(parameter.arg)
            local.names[parameter.arg] = positional.get(parameter.arg) or named.get(parameter.arg) or fallback
        self._entered.add(node)
        self._stack.append(function)
        returned = self._block(node.body, local, assumed)
        self._stack.pop()
        return returned
