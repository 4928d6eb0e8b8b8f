"""The modules beside a server's file, read for their constants, types and servers."""

import sys
from pathlib import Path

from engine import limits
from engine.python_text import UnreadablePython, parse_python
from engine.source.scope import Scope
from engine.source.walker import Walker

_INSTALLED = {*sys.stdlib_module_names, "mcp", "pydantic"}
_MOST_MODULES, _DEEPEST = 200, 6


class Siblings:
    def __init__(self) -> None:
        self.walkers: dict[Path, Walker] = {}
        self.files: dict[Path, None] = {}
        """Every file that was looked into, unreadable ones included."""
        self._depth = 0

    def walker(self, path: Path | None) -> Walker:
        """Start on one file. Text without a path has no siblings."""
        walker = Walker(lambda name, level: self._import(path.absolute(), name, level) if path else None, path)
        if path:
            self.walkers[path.absolute()], self.files[path.absolute()] = walker, None
        return walker

    def _import(self, importer: Path, name: str, level: int) -> Scope | None:
        parts = name.split(".") if name else []
        folders = list(importer.parents)
        if not level and parts[0] in _INSTALLED and (importer.parent / "__init__.py").exists():
            return None  # Within a package, a sibling does not hide an installed module.
        # An absolute import starts beside the file, or above one of the packages that it is in.
        starts = (
            folders[level - 1 : level] if level else folders[:1] + [f.parent for f in folders if [f.name] == parts[:1]]
        )
        for start in starts:
            base = start.joinpath(*parts)
            as_module = [base.parent / f"{base.name}.py"] if parts else []
            for path in [*as_module, base / "__init__.py"]:
                if path != importer and (scope := self._read(path)):
                    return scope
        return None

    def _read(self, path: Path) -> Scope | None:
        if path not in self.walkers and len(self.walkers) < _MOST_MODULES and self._depth < _DEEPEST:
            try:
                if not path.is_file():
                    return None
                self.files[path] = None
                if path.stat().st_size > limits.SOURCE_BYTES:
                    return None
                module = parse_python(path.read_bytes())
            except (OSError, UnreadablePython):
                return None
            self._depth += 1
            self.walker(path).walk_module(module)
            self._depth -= 1
        return self.walkers[path].scope if path in self.walkers else None
