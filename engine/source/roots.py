"""The root that a handler joins its path onto, where its use of `safe_join` is fully understood."""

import ast
from itertools import dropwhile
from pathlib import PurePath

from engine.model.folder import DiskFolder, Folder
from engine.python_text import dotted_name, parse_python, unparse
from engine.routing.resource import Resource
from engine.security.join_arguments import join_arguments
from engine.source.python.expressions import Expressions
from engine.source.python.values import External, Function

_BRANCHING = (ast.IfExp, ast.BoolOp, ast.Lambda)
_THE_SDKS = (External("safe_join"), External("mcp.shared.path_security.safe_join"))


def joins_safely(function: Function) -> bool:
    """Tell whether its module has something like `safe_join` at all."""
    return "safe_join" in function.scope.module.words


def _names(statement: ast.stmt) -> list[ast.Name]:
    return [each for each in ast.walk(statement) if isinstance(each, ast.Name)]


def root_of(machine: Expressions, function: Function, resource: Resource, folder: Folder) -> str | None:
    """Find the root, if the handler always passes just its path variables to `safe_join`."""

    def joins(statement: ast.stmt) -> bool:
        called = (each.func for each in ast.walk(statement) if isinstance(each, ast.Call) and dotted_name(each.func))
        return any(machine.value_of(each, function.scope) in _THE_SDKS for each in called)

    statements = [] if isinstance(function.node, ast.Lambda) else function.node.body
    body = list(dropwhile(lambda each: not joins(each) and isinstance(each, ast.Expr | ast.Assign), statements))
    if resource.refusals or resource.handler is None or not body or not isinstance(body[0], ast.Assign | ast.Return):
        return None
    assigned = (
        each for statement in statements[: -len(body)] for each in _names(statement) if isinstance(each.ctx, ast.Store)
    )
    if {each.id for each in assigned} & {each.id for each in _names(body[0]) if isinstance(each.ctx, ast.Load)}:
        return None
    nodes = list(ast.walk(body[0]))
    expected = [ast.dump(parse_python(f"f({each})")) for each in join_arguments(resource.tree, resource.handler)]
    calls = [each for each in nodes if isinstance(each, ast.Call) and each.args and dotted_name(each.func)]
    for call in calls if not any(isinstance(node, _BRANCHING) for node in nodes) else ():
        if machine.value_of(call.func, function.scope) in _THE_SDKS:
            given = [ast.dump(parse_python(f"f({unparse(each)})")) for each in call.args[1:]]
            root = machine.force(machine.value_of(call.args[0], function.scope))
            return _written(root, function, folder) if given == expected and isinstance(root, str | PurePath) else None
    return None


def _written(root: str | PurePath, function: Function, folder: Folder) -> str:
    """A root that starts from `__file__` moves with the file, so it is kept relative."""
    path = PurePath(root)
    text = function.scope.module.text
    if path.is_absolute() and isinstance(folder, DiskFolder) and "__file__" in text and str(path) not in text:
        return DiskFolder(str(path.parent)).way_from(folder, path.name)
    return str(path)
