"""Working out what an expression stands for."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from functools import partial

from engine.handlers.known import KNOWN
from engine.python_text import unparse
from engine.source.python.machine import place_of
from engine.source.python.natives import joined
from engine.source.python.objects import external
from engine.source.python.operators import Operators
from engine.source.python.values import (
    Arguments,
    Bound,
    Condition,
    External,
    Function,
    Instance,
    Items,
    Later,
    Module,
    Names,
    Native,
    Scope,
    Special,
    Super,
    Table,
    Undefined,
    Unknown,
    Value,
    Written,
    either,
    is_plain,
    name_of,
)
from engine.wording import clip


def holding(test: ast.expr, *, holds: bool = True) -> Condition:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return holding(test.operand, holds=not holds)
    if isinstance(test, ast.Compare | ast.BoolOp):
        return Condition(lambda: clip(unparse(test), 60) if holds else f"not ({clip(unparse(test), 60)})")
    return Condition(lambda: f"{clip(unparse(test), 60)} is {'set' if holds else 'not set'}")


def _is_bound_out_of_sight(name: str, module: Module) -> bool:
    """Look for a `global` statement, or a type parameter."""
    binding = re.compile(rf"global .*\b{name}\b|(?:def|class|type) \w+\[.*\b{name}\b")
    return any(name in line and binding.search(line) for line in module.lines)


def _unpacked(values: list[Value], targets: Sequence[ast.expr]) -> list[Value]:
    """Gather what a starred target takes into one list."""
    for star, target in enumerate(targets):
        if isinstance(target, ast.Starred):
            end = len(values) - (len(targets) - star - 1)
            return [*values[:star], Items.of(values[star:end]), *values[end:]] if values and end >= star else []
    return values


def _only_prepares(callee: Value) -> bool:
    """Tell whether a call does nothing until its result is awaited or gone through."""
    match callee:
        case Bound(function):
            return _only_prepares(function)
        case Function(node):
            return isinstance(node, ast.AsyncFunctionDef) or callee.yields
        case Native():
            return callee.is_async
    return callee in (External("map"), External("filter"))


class Expressions(Operators):
    def value_of(self, node: ast.expr, scope: Scope) -> Value:
        match node:
            case ast.Name(name):
                return self.look_up(name, scope)
            case ast.Constant(str() as text) if "/" in text or "{" in text or ":" in text:
                written = Written(text)
                written.place = place_of(node, scope.module)
                return written
            case ast.Constant(value):
                return value
            case ast.Attribute(owner, name):
                found = self.attribute(self.value_of(owner, scope), name)
                return self.force(found) if isinstance(found, Later) and found.is_urgent else found
            case ast.Call():
                return self.called(node, scope)
            case ast.Subscript(owner, key):
                return self.lazily(self.subscript, self.value_of(owner, scope), self.value_of(key, scope))
            case ast.BinOp(left, op, right):
                return self.operate(op, self.value_of(left, scope), self.value_of(right, scope))
            case ast.JoinedStr(values):
                return self.lazily(lambda *pieces: joined(list(pieces)), *(self.value_of(v, scope) for v in values))
            case ast.FormattedValue(value, conversion, spec):
                inner = self.value_of(value, scope)
                if conversion not in (-1, ord("s")) or (spec and conversion != -1):
                    return Unknown(name_of(inner))
                return self.lazily(self.in_format, inner, self.value_of(spec, scope) if spec else "")
            case ast.Await(value):
                return self.value_of(value, scope)
        return self._built(node, scope)

    def _built(self, node: ast.expr, scope: Scope) -> Value:
        match node:
            case ast.Tuple(items) if not any(isinstance(each, ast.Starred) for each in items):
                return tuple(self.value_of(each, scope) for each in items)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return self._items(items, scope, is_set=isinstance(node, ast.Set))
            case ast.Dict(keys, values):
                table = Table()
                for key, value in zip(keys, values, strict=True):
                    if key is None:
                        self.update(table, self.value_of(value, scope))
                    else:
                        self.set_item(table, self.force(self.value_of(key, scope)), self.value_of(value, scope))
                return table
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node, Scope(scope.module, Names(), scope, function=scope.function))
            case ast.Lambda():
                return self.function(node, scope)
            case ast.NamedExpr(target, value):
                self.assign(target, result := self.value_of(value, scope), scope)
                return result
            case ast.Slice(lower, upper, step):
                bounds = [each and self.value_of(each, scope) for each in (lower, upper, step)]
                return slice(*bounds) if all(isinstance(each, int | None) for each in bounds) else Unknown("a slice")
            case ast.Yield(value) | ast.YieldFrom(value):
                given = value and self.value_of(value, scope)
                given = (
                    given.copy() if isinstance(given, Table) else given
                )  # It is used before the next round changes it.
                if scope.yielded is not None:
                    self.extend(
                        scope.yielded, Items.of([given]) if isinstance(node, ast.Yield) else self.as_items(given)
                    )
                return Unknown("yield")
        return self._decided(node, scope)

    def _decided(self, node: ast.expr, scope: Scope) -> Value:
        match node:
            case ast.IfExp(test, body, orelse):
                if (truth := self.test(test, scope)) is not None:
                    return self.value_of(body if truth else orelse, scope)
                first = self.perhaps(holding(test), partial(self.value_of, body, scope))
                second = self.perhaps(holding(test, holds=False), partial(self.value_of, orelse, scope))
                return either(clip(unparse(test), 60), [first, second])
            case ast.BoolOp(op, operands):
                return self._short_circuit(isinstance(op, ast.Or), operands, scope)
            case ast.UnaryOp(ast.Not(), operand):
                return Unknown("not") if (truth := self.test(operand, scope)) is None else not truth
            case ast.UnaryOp(ast.USub(), operand) if isinstance(number := self.value_of(operand, scope), int | float):
                return -number
            case ast.Compare(left, [op], [right]):
                return self.lazily(partial(self.compared, op), self.value_of(left, scope), self.value_of(right, scope))
        return Unknown("an expression")

    def look_up(self, name: str, scope: Scope) -> Value:
        around: Scope | None = scope
        while around:
            holder = around.elsewhere.get(name, around.own)
            if name in holder.names and (around is scope or not around.is_class):
                value = holder.names[name]
                if holder.is_open and is_plain(value):
                    return Unknown(name)
                return self.force(value) if isinstance(value, Later) and value.is_urgent else value
            around = around.outer
        module = scope.module
        if name in KNOWN and (self.is_fragment or module.has_unseen_names):
            return external(f"{KNOWN[name].module}.{name}")
        if hasattr(builtins, name) or self.is_fragment:
            return External(name)
        may_exist = module.is_open or module.has_unseen_names or _is_bound_out_of_sight(name, module)
        return Unknown(name) if may_exist else Undefined(name)

    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        match target:
            case ast.Name(name) if isinstance(value, Written) and scope.module.text.count(name) != 2:
                # Only a constant with one use, in its own file, can be changed for the sake of that use.
                self.state.write(scope.elsewhere.get(name, scope.own), name, str(value))
            case ast.Name(name):
                self.state.write(scope.elsewhere.get(name, scope.own), name, value)
            case ast.Attribute(owner, name):
                self.sites.append((target, scope.module))
                self.assign_attribute(self.value_of(owner, scope), name, value)
                self.sites.pop()
            case ast.Subscript(owner, key):
                self.set_item(self.force(self.value_of(owner, scope)), self.force(self.value_of(key, scope)), value)
            case ast.Starred(inner):
                self.assign(inner, value, scope)
            case ast.Tuple(targets) | ast.List(targets):
                values = _unpacked(self.sequence(value) or [], targets)
                for index, each in enumerate(targets):
                    self.assign(each, values[index] if len(values) == len(targets) else Unknown(unparse(each)), scope)
        named = value.base if isinstance(value, Instance) else value
        if isinstance(named, Special) and isinstance(target, ast.Name | ast.Attribute):
            named.christen(target.id if isinstance(target, ast.Name) else target.attr)

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, scope: Scope) -> Function:
        spec = node.args
        positional = [*spec.posonlyargs, *spec.args]
        defaults = [*zip(reversed(positional), reversed(spec.defaults), strict=False)]
        defaults += [
            (each, default) for each, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if default
        ]
        written = {
            each.arg: each.annotation for each in (*positional, *spec.kwonlyargs, spec.vararg, spec.kwarg) if each
        }
        written["return"] = None if isinstance(node, ast.Lambda) else node.returns
        if scope.module.postpones_annotations:
            written = {}
        return Function(
            node,
            scope,
            {each.arg: self.value_of(default, scope) for each, default in defaults},
            {name: self.value_of(annotation, scope) for name, annotation in written.items() if annotation},
        )

    # Truth.

    def test(self, node: ast.expr, scope: Scope) -> bool | None:
        """Another module is read for a condition only in code that may matter."""
        value = self.value_of(node, scope)
        if isinstance(value, Later) and (scope.function is None or self.meanings.matters(scope.function.text)):
            value = self.force(value)
        return self.truth(value)

    def _short_circuit(self, stops_at: bool, operands: Sequence[ast.expr], scope: Scope) -> Value:
        depth, results = len(self.state.branches), []
        for operand in operands:
            truth = self.truth(value := self.value_of(operand, scope))
            if truth is stops_at or truth is None or operand is operands[-1]:
                results.append(value)
            if truth is stops_at:
                break
            if truth is None:
                self.state.open(holding(operand, holds=not stops_at))
        self.state.close(depth)
        return (
            results[0]
            if len(results) == 1
            else Unknown(name_of(results[0]), options=tuple(results), truth=truth if truth is stops_at else None)
        )

    # Calls and containers.

    def _items(self, nodes: Sequence[ast.expr], scope: Scope, *, is_set: bool = False) -> Items:
        items = Items([], is_set)
        for node in nodes:
            if isinstance(node, ast.Starred):
                self.extend(items, self.as_items(self.value_of(node.value, scope)))
            else:
                items.entries.append((self.value_of(node, scope), ()))
        return items

    def called(self, node: ast.Call, scope: Scope, *, is_discarded: bool = False) -> Value:
        self.sites.append((node, scope.module))
        callee = self.value_of(node.func, scope)
        result = None if is_discarded and _only_prepares(callee) else self._result_of(callee, node, scope)
        self.sites.pop()
        return result

    def _result_of(self, callee: Value, node: ast.Call, scope: Scope) -> Value:
        if isinstance(callee, External) and callee.name in ("any", "all", "next"):  # These may stop early.
            self.perhaps(Condition(lambda: f"{callee.name}() gets that far"), partial(self._items, node.args, scope))
            return Unknown(f"{callee.name}()")
        given, keywords = self._items(node.args, scope), Table()
        for keyword in node.keywords:
            if keyword.arg:
                keywords.names[keyword.arg] = self.value_of(keyword.value, scope)
            else:
                self.update(keywords, self.value_of(keyword.value, scope))
        arguments = Arguments(
            tuple(value for value, _ in given.entries),
            {name: value for name, value in keywords.names.items() if isinstance(name, str)},
            keywords.is_open or self.state.certain(given) is None,
            frozenset(keywords.perhaps),
        )
        if isinstance(callee, External) and callee.name in ("super", "globals", "exec"):
            return self.in_scope(callee.name, scope)
        return self.call(callee, arguments)

    def in_scope(self, name: str, scope: Scope) -> Value:
        """Work out a built-in function that looks at its caller."""
        if name != "super":
            scope.module.is_open = True
        elif (
            scope.function
            and scope.function.owner
            and isinstance(first := next(iter(scope.own.names.values()), None), Instance)
        ):
            return Super(first, scope.function.owner)
        return Unknown(f"{name}()")

    def rounds(self, iterable: Value, target: ast.expr, scope: Scope) -> Iterator[list[Condition]]:
        """Bind the target for each round of a loop, and give what must hold for that round to run."""
        items = Items([], is_open=True) if self.is_spent else self.as_items(iterable)
        name = clip(unparse(target), 40)
        in_force = self.state.now.in_force
        original = self.force(iterable)
        length = len(original.entries) if isinstance(original, Items) else 0
        is_unordered = items.is_set and len(items.entries) > 1
        for number, (value, conditions) in enumerate(items.entries, 1):
            if self.is_spent:
                items.is_open = True
                break
            self.assign(target, value, scope)
            open_ones = [each for each in conditions if each not in in_force]
            if items.is_open or is_unordered:
                text = f"item {number} of the loop at line {target.lineno} is there"
                open_ones.append(Condition(partial(str, text), is_entry=True, always_holds=not items.is_open))
            yield open_ones
        items.is_open |= isinstance(original, Items) and len(original.entries) != length
        if items.is_open:
            self.assign(target, Unknown(name), scope)
            yield [Condition(lambda: f"the loop over {name} runs")]

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, scope: Scope) -> Value:
        items, table = Items([], isinstance(node, ast.SetComp)), Table()

        def follow(generators: Sequence[ast.comprehension]) -> None:
            if not generators:
                if isinstance(node, ast.DictComp):
                    self.set_item(table, self.force(self.value_of(node.key, scope)), self.value_of(node.value, scope))
                else:
                    self.extend(items, Items.of([self.value_of(node.elt, scope)]))
                return
            first, depth = generators[0], len(self.state.branches)
            for conditions in self.rounds(self.value_of(first.iter, scope), first.target, scope):
                self.steps += 1
                truths = [(test, self.test(test, scope)) for test in first.ifs]
                if all(truth is not False for _, truth in truths):
                    for condition in (*conditions, *(holding(test) for test, truth in truths if truth is None)):
                        self.state.open(condition)
                    follow(generators[1:])
                    self.state.close(depth)

        follow(node.generators)
        return table if isinstance(node, ast.DictComp) else items
