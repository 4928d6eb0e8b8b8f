"""`ResourceSecurity(…)` in a server's source."""

import ast
from contextlib import suppress
from dataclasses import fields
from typing import Any

from engine.libraries.library import Library
from engine.model.policy import STRICT, UNCHECKED, ResourceSecurity
from engine.python_text import dotted_name, unparse
from engine.source.scope import argument, called
from engine.wording import clip


class UnknownPolicy(Exception):
    pass


def policy_of(call: ast.Call, keyword: str, library: Library) -> ResourceSecurity | None:
    """Read the policy that a call passes under this keyword, if it passes one."""
    if not library.has_rules:
        return None
    node = argument(call, keyword)
    if node is None and any(each.arg is None for each in call.keywords):
        raise UnknownPolicy(f"the ** arguments may hold {keyword}=")
    is_none = isinstance(node, ast.Constant) and node.value is None
    if is_none and library.api.none_is_no_policy:
        return UNCHECKED
    if node is None or (is_none and keyword == "security") or dotted_name(node).endswith("INHERIT_SECURITY"):
        return None
    if is_none:
        raise UnknownPolicy("resource_security=None is no policy, and the SDK refuses a template under it")
    if dotted_name(node).endswith("DEFAULT_RESOURCE_SECURITY"):
        return STRICT
    if isinstance(node, ast.Call) and called(node) == "ResourceSecurity":
        given = dict(zip((field.name for field in fields(ResourceSecurity)), node.args, strict=False))
        given |= {each.arg or "**": each.value for each in node.keywords}
        with suppress(ValueError, TypeError):
            return ResourceSecurity(**{name: _setting(name, value) for name, value in given.items()})
    raise UnknownPolicy(
        f"{keyword}={clip(unparse(node).rpartition('mcpserver.')[2], 80)} is only known when the file runs"
    )


def _setting(name: str, node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and dotted_name(node.func) in ("set", "frozenset"):
        node = node.args[0] if node.args else ast.Tuple([])
    value = ast.literal_eval(node)
    if name != "exempt_params":
        return bool(value)
    if isinstance(value, str) or not all(isinstance(each, str) for each in value):
        raise TypeError
    return value
