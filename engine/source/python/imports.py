"""Following imports. A module that cannot matter is not parsed until one of its names is needed."""

import ast
import os
import re
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import PurePath

from engine.source.python.control_flow import ControlFlow
from engine.source.python.objects import external
from engine.source.python.project import Project
from engine.source.python.state import Jump
from engine.source.python.values import (
    Condition,
    Items,
    Later,
    Module,
    Scope,
    Unknown,
    Value,
    name_of,
    start_of,
)

_NOT_EVERYWHERE = {"winreg", "msvcrt", "winsound", "fcntl", "pwd", "grp", "resource", "termios", "curses", "tkinter"}


class Imports(ControlFlow):
    def __init__(self, project: Project, followed: set[str], *, is_fragment: bool) -> None:
        """`followed` are the files that are read as soon as they are imported."""
        super().__init__(is_fragment=is_fragment)
        self.project, self.followed = project, followed
        self.leading = project.reaching(followed)
        """The files whose import runs one that is followed."""
        self.modules: dict[str, Module] = {}
        self.imported: set[str] = set()
        """The full names of what is imported from outside the project."""
        self.fallbacks: set[str] = set()
        """Those of them that an `except` imports."""
        self.attempted: set[str] = set()
        """Those of them that a `try` imports."""
        self.missing: set[str] = set()
        """Those of which it is known that their import fails."""
        self.scripts: list[tuple[Sequence[ast.stmt], Scope]] = []

    def keep_for_a_script(self, body: Sequence[ast.stmt], scope: Scope) -> None:
        self.scripts.append((body, scope))

    def note_fallbacks(self, body: Sequence[ast.stmt]) -> None:
        for statement in (each for each in body if isinstance(each, ast.ImportFrom)):
            names = [f"{statement.module}.{alias.name}" for alias in statement.names]
            self.imported.update(names)
            self.fallbacks.update(names)

    def module(self, path: str) -> Module:
        if path not in self.modules:
            name = self.project.name_of(path) if path else "__main__"
            is_package = path.endswith("__init__.py")
            module = self.modules[path] = Module(path, name, name if is_package else name.rpartition(".")[0])
            module.names.update(
                {"__name__": name, "__package__": module.package, "__file__": path or Unknown("__file__")}
            )
            if is_package:
                module.names["__path__"] = Items.of([os.path.dirname(path)])
        return self.modules[path]

    def load(self, path: str) -> Module:
        """Import a file. Of one that is not followed, only its own imports are."""
        if path not in self.project.files:  # It lies on a path that the program has added.
            self.project.load([path])
            self.followed.add(path)
            self.leading.add(path)
        pending = [path]
        while pending:
            module = self.module(pending.pop())
            in_force = {branch.condition for branch in self.state.branches}
            if module.imported_under is not None:
                if not self.catching:
                    module.lifted |= {each for each in module.imported_under - in_force if not each.is_entry}
                continue
            module.imported_under = in_force
            if module.file in self.followed:
                self.read(module)
            elif module.file in self.leading:
                imports = self.project.file(module.file).imports
                pending += reversed(
                    dict.fromkeys(each.file for each in imports if not each.is_nested and each.file in self.leading)
                )
        return self.modules[path]

    def read(self, module: Module) -> None:
        if module.is_read:
            return
        module.is_read = True
        file = self.project.file(module.file)
        module.text = file.text
        module.lines, module.is_open = file.text.split("\n"), module.is_open or file.tree is None
        self.state.importing.append(module)
        depth = len(self.state.branches)
        # It is as old as the innermost branch, so that leaving that does not undo it.
        module.born = max([module.born, *(branch.born + 1 for branch in self.state.branches)])
        running, self._running = self._running, ()
        self.run(file.tree.body if file.tree else (), Scope(module, module))
        self._running = running
        self.state.close(depth)
        self.state.importing.pop()

    def module_attribute(self, module: Module, name: str) -> Value:
        inner = self.project.submodule(module.file, name)
        if not module.is_read and name not in module.names:
            if inner and not re.search(rf"\b{name}\b", self.project.file(module.file).text):
                return self.load(inner)
            return Later(f"{module.name}.{name}", partial(self._once_read, module, name), module.file in self.leading)
        if name in module.names:
            return Unknown(name) if module.is_open and isinstance(module.names[name], str | int) else module.names[name]
        return self.load(inner) if inner else Unknown(f"{module.name}.{name}")

    def _once_read(self, module: Module, name: str) -> Value:
        self.read(module)
        return self.module_attribute(module, name)

    def assign_attribute(self, owner: Value, name: str, value: Value) -> None:
        if isinstance(module := self.force(owner), Module):
            self.read(module)
        super().assign_attribute(module, name, value)

    def follow_import(self, statement: ast.Import | ast.ImportFrom, scope: Scope) -> Jump | None:
        if isinstance(statement, ast.ImportFrom) and self.catching:
            names = {f"{statement.module}.{alias.name}" for alias in statement.names}
            self.attempted |= names
            if names & self.missing:
                self.state.may_fail()
                return "raise"
        self.sites.append((statement, scope.module))
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                top = alias.name.partition(".")[0]
                modules = self._import(alias.name, scope.module.file)
                value = modules[-1 if alias.asname else 0] if modules else external(alias.name if alias.asname else top)
                self.assign(ast.Name(alias.asname or top), value, scope)
        else:
            self._import_from("." * statement.level + (statement.module or ""), statement.names, scope)
        self.sites.pop()
        return None

    def _import(self, name: str, importer: str) -> list[Module]:
        paths = self.project.find(name, importer)
        if not paths:
            self.imported.add(name)
            if self._may_be_missing(name):
                self.state.may_fail()
            elif self.meanings.depends_on_the_release(name):
                self.state.may_fail(fails_an_import=False)
        self._note_needs(paths)
        return [self.load(path) for path in paths]

    def _note_needs(self, paths: Sequence[str]) -> None:
        """A module that is not read, or was tried before, may fail for want of what it imports too."""
        is_in_a_try = any(branch.is_dormant for branch in self.state.branches)
        if is_in_a_try and any(map(self._may_be_missing, self.project.needed_by(paths))):
            self.state.may_fail()

    def _may_be_missing(self, name: str) -> bool:
        top = name.partition(".")[0]
        is_standard = top in sys.stdlib_module_names and top not in _NOT_EVERYWHERE
        return not (is_standard or top in self.project.required or self.meanings.is_harmless(name))

    def _import_from(self, source: str, aliases: Sequence[ast.alias], scope: Scope) -> None:
        modules = self._import(source, scope.module.file)
        for alias in aliases:
            name = alias.name
            if name == "*":
                self._import_all(modules[-1] if modules else None, scope)
                continue
            if modules:
                if (inner := self.project.submodule(modules[-1].file, name)) and name not in modules[-1].names:
                    self._note_needs([inner])
                    self.load(inner)
                elif not inner and self.catching and name not in self.project.file(modules[-1].file).text:
                    self.state.may_fail(fails_an_import=False)
                value = self.module_attribute(modules[-1], name)
            else:
                self.imported.add(f"{source}.{name}")
                scope.module.postpones_annotations |= (source, name) == ("__future__", "annotations")
                value = Unknown(f"{source}.{name}") if source.startswith(".") else external(f"{source}.{name}")
            self.assign(ast.Name(alias.asname or name), value, scope)

    def _import_all(self, module: Module | None, scope: Scope) -> None:
        if module:
            self.read(module)
        public = [name for name in module.names if str(name)[0] != "_"] if module else None
        names = self.sequence(module.names["__all__"]) if module and "__all__" in module.names else public
        scope.module.is_open |= module is not None and (names is None or module.is_open)
        scope.module.has_unseen_names |= names is None or (module is not None and module.has_unseen_names)
        for name in names or ():
            if module and isinstance(name, str):
                self.assign(ast.Name(name), self.module_attribute(module, name), scope)

    # Imports that are worked out when the program runs.

    def import_by_name(self, name: Value, package: Value) -> Value:
        importer = self.sites[-1][1].file if self.sites else ""
        text = start_of(name)
        if text.startswith(".") and isinstance(package, str):
            text = package.rsplit(".", len(text) - len(text.lstrip(".")) - 1)[0] + "." + text.lstrip(".")
        if isinstance(name, str) and not text.startswith("."):
            modules = self._import(text, importer)
            return modules[-1] if modules else external(text)
        for path in sorted(self.followed):
            module = self.module(path)
            if (
                module.imported_under is None
                and module.name.startswith(text.lstrip("."))
                and (text or self.is_plug_in(path))
            ):
                self.perhaps(
                    Condition(partial(str, f"{module.name} is imported"), is_entry=True), partial(self.load, path)
                )
        return Unknown(name_of(name))

    def is_plug_in(self, path: str) -> bool:
        return not self.project.importers.get(path) and "__main__" not in self.project.file(path).text

    def modules_in(self, folders: Value) -> list[tuple[str, bool]] | None:
        match self.sequence(folders):
            case [str() | PurePath() as folder] if any(path.startswith(f"{folder}{os.sep}") for path in self.modules):
                entries = sorted(self.project.listing(str(folder)) - {"__init__.py"})
                packages = {
                    each for each in entries if "__init__.py" in self.project.listing(os.path.join(folder, each))
                }
                return [
                    (each.removesuffix(".py"), each in packages)
                    for each in entries
                    if each.endswith(".py") or each in packages
                ]
        return None

    def add_to_path(self, folder: Value, *, is_first: bool) -> None:
        if isinstance(folder, str | PurePath) and os.path.isabs(folder):
            self.project.search_too(os.path.normpath(folder), is_first=is_first)
