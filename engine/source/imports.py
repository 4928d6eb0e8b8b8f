"""Import statements, which bind either a sibling module's own names or full dotted ones."""

import ast
from collections.abc import Callable

from engine.source.scope import Module, Scope, dotted

FindSibling = Callable[[str, int], Scope | None]
"""Gives the sibling module of this name and relative level, if there is one."""


class Imports:
    def __init__(self, find_sibling: FindSibling) -> None:
        self._find = find_sibling
        self.names: set[str] = set()
        self.lines: dict[Scope, int] = {}
        """The line that first imports each sibling."""

    def _sibling(self, name: str, level: int, line: int) -> Scope | None:
        if scope := self._find(name, level):
            self.lines.setdefault(scope, line)
        return scope

    def follow(self, statement: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        line = statement.lineno
        for alias in statement.names:
            if isinstance(statement, ast.Import):
                self.names.add(alias.name)
                top, *inner = [alias.name] if alias.asname else alias.name.split(".")
                sibling = self._sibling(alias.name, 0, line)
                for name in reversed(inner) if sibling else ():
                    sibling = Scope(None, {name: sibling} if sibling else {})
                earlier = scope.names.get(alias.asname or top)
                if sibling and inner and isinstance(earlier, Scope):
                    sibling.bases.append(earlier)
                scope.names[alias.asname or top] = sibling or Module(top)
                continue
            module, level = statement.module or "", statement.level
            full = f"{module}.{alias.name}".lstrip(".")
            self.names.add(full)
            sibling = self._sibling(module, level, line)
            if alias.name == "*":
                scope.names.update({n: b for n, b in (sibling.names if sibling else {}).items() if n[0] != "_"})
            else:
                found = (sibling and sibling.names.get(alias.name)) or self._sibling(full, level, line)
                scope.names[alias.asname or alias.name] = found or dotted(f"package.{full}" if level else full)
