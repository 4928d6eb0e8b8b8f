"""The root that a handler joins its path onto, where its use of `safe_join` is fully understood."""

import ast
from pathlib import PurePath

from engine.model.folder import DiskFolder, Folder
from engine.python_text import dotted_name, parse_python, unparse
from engine.routing.resource import Resource
from engine.security.join_arguments import join_arguments
from engine.source.resolver import bind, resolve
from engine.source.scope import Function, called, text_of

_BRANCHING = (ast.IfExp, ast.BoolOp, ast.Lambda)


def _is_the_sdks(call: ast.Call, function: Function) -> bool:
    callee = bind(call.func, function.scope) if dotted_name(call.func) else None
    return isinstance(callee, ast.expr) and dotted_name(callee) in ("safe_join", "mcp.shared.path_security.safe_join")


def joins_safely(function: Function, depth: int = 2) -> bool:
    """Tell whether the function, or a helper of it, calls something like `safe_join`."""
    for call in (node for node in ast.walk(function.node) if isinstance(node, ast.Call) and dotted_name(node.func)):
        if called(call) == "safe_join" or _is_the_sdks(call, function):
            return True
        if (
            depth
            and isinstance(helper := bind(call.func, function.scope), Function)
            and joins_safely(helper, depth - 1)
        ):
            return True
    return False


def root_of(function: Function, resource: Resource, folder: Folder) -> str | None:
    """Find the root, if the handler starts by passing just its path variables to `safe_join`."""
    body = [s for s in function.node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    if resource.refusals or resource.handler is None or not body or not isinstance(body[0], ast.Assign | ast.Return):
        return None
    nodes = list(ast.walk(body[0]))
    expected = [ast.dump(parse_python(f"f({each})")) for each in join_arguments(resource.tree, resource.handler)]
    for call in nodes if not any(isinstance(node, _BRANCHING) for node in nodes) else ():
        if isinstance(call, ast.Call) and call.args and _is_the_sdks(call, function):
            given = [ast.dump(parse_python(f"f({unparse(each)})")) for each in call.args[1:]]
            return _root(resolve(call.args[0], function.scope), folder) if given == expected else None
    return None


def _root(node: ast.expr, folder: Folder) -> str | None:
    """Read a root. One that starts from `__file__` moves with the file, so it is kept relative."""
    if (path := _path(node)) is None:
        return None
    from_the_file = any((text_of(each) or "").endswith(".py") for each in ast.walk(node) if isinstance(each, ast.expr))
    if from_the_file and path.is_absolute() and isinstance(folder, DiskFolder):
        return DiskFolder(str(path.parent)).way_from(folder, path.name)
    return str(path)


def _path(node: ast.expr) -> PurePath | None:
    match node:
        case ast.Call(ast.Attribute(inner, "resolve" | "absolute"), [], []):
            return _path(inner)
        case ast.Call(function, [inner], []) if dotted_name(function) == "pathlib.Path":
            return _path(inner)
        case ast.Attribute(inner, "parent") if (path := _path(inner)) and path.is_absolute():
            return path.parent
        case ast.BinOp(left, ast.Div(), right) if (head := _path(left)) and (tail := _path(right)):
            return head / tail
    return None if (text := text_of(node)) is None else PurePath(text)
