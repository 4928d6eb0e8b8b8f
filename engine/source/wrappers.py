"""Whether a wrapper, whose signature `functools.wraps` hides, hands the arguments on as it gets them."""

import ast
import builtins
from collections.abc import Iterator

from engine.source.python.relevance import changed_names
from engine.source.python.values import Function, Value


def _names(spec: ast.arguments) -> list[str]:
    return [each.arg for each in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs)]


def _handed_on(call: ast.Call, wrapped: set[str]) -> list[ast.expr] | None:
    """Give the positional arguments of `fn(…)` or of `to_thread(fn, …)`, or None if it is another call."""
    if isinstance(call.func, ast.Name) and hasattr(builtins, call.func.id) and call.func.id not in wrapped:
        return None
    for index, each in enumerate([call.func, *call.args[:1]]):
        if isinstance(each, ast.Name) and each.id in wrapped:
            return call.args[index:]
    return None


def _gives_its_own(call: ast.Call, positional: list[ast.expr], spec: ast.arguments, wanted: list[str]) -> bool:
    """Each argument must be the wrapper's parameter of the same name, and none of those may be left out."""
    given = [(wanted[at] if at < len(wanted) else "", each) for at, each in enumerate(positional)]
    given = [(name, each) for name, each in given if not isinstance(each, ast.Starred)]
    given += [(each.arg or (spec.kwarg.arg if spec.kwarg else ""), each.value) for each in call.keywords]
    is_unchanged = all(isinstance(each, ast.Name) and each.id == name for name, each in given)
    own = [*_names(spec), *([spec.kwarg.arg] if spec.kwarg else [])]
    return is_unchanged and set(own) == {name for name, _ in given}


def _changed_by_helpers(wrapper: Function, nodes: list[ast.AST]) -> Iterator[str]:
    """Name what it passes to a function of its module that changes a parameter in place."""
    for call in (each for each in nodes if isinstance(each, ast.Call) and isinstance(each.func, ast.Name)):
        helper = wrapper.scope.module.names.get(ast.unparse(call.func))
        if isinstance(helper, Function) and not changed_names(helper.text).isdisjoint(_names(helper.node.args)):
            yield from map(ast.unparse, call.args)


def passes_arguments_on(wrapper: Function, inner: Value, handler: Function) -> bool:
    """`inner` is what the wrapper wraps, and `handler` the function whose signature the library sees."""
    spec, wanted = wrapper.node.args, _names(handler.node.args)
    if spec.posonlyargs or not (spec.kwarg or set(wanted) <= set(_names(spec))):
        return False
    wrapped = {str(name) for name, value in wrapper.scope.own.names.items() if value is inner}
    nodes = list(ast.walk(wrapper.node))
    assigned = {each.id for each in nodes if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)}
    changed = assigned.union(changed_names(wrapper.text), _changed_by_helpers(wrapper, nodes))
    if not changed.isdisjoint([*_names(spec), spec.kwarg and spec.kwarg.arg]):
        return False
    calls = [(each, _handed_on(each, wrapped)) for each in nodes if isinstance(each, ast.Call)]
    # A call that gives the function nothing, such as wraps(fn), only looks at it.
    giving = [(call, given) for call, given in calls if given is not None and (given or call.keywords)]
    return not wanted or (bool(giving) and all(_gives_its_own(call, given, spec, wanted) for call, given in giving))
