"""Following a whole project: from its entry points, and then whatever of it those do not reach."""

import ast
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from engine.source.python.imports import Imports
from engine.source.python.project import File, Import, Project
from engine.source.python.relevance import changes, imports_by_name, mattering_names, used_on_import
from engine.source.python.values import (
    Arguments,
    Bound,
    Class,
    Condition,
    Function,
    Instance,
    Items,
    Module,
    Special,
    Table,
    Unknown,
    Value,
    Wrapped,
    name_of,
)

_RUNS = re.compile(r"\n(?:if [^\n]*__main__|\w++\.run\()")
_WORD = re.compile(r"\w+")
_MOST_RANKED = 30
_ANY_ARGUMENTS = Arguments(is_open=True)


def _entry(assumption: str, *, is_idle: bool = False) -> Condition:
    return Condition(partial(str, assumption), is_entry=True, is_idle=is_idle)


class Program(Imports):
    def __init__(self, project: Project, followed: set[str], *, is_fragment: bool) -> None:
        super().__init__(project, followed, is_fragment=is_fragment)
        self.gave_up = False
        """Something that may matter was not followed to its end."""
        self.started: dict[Condition, str] = {}
        """The files that were run or imported although no other asked for it."""

    def follow(self, scripts: Sequence[tuple[str, str]]) -> None:
        """`scripts` are the files and functions that the project installs as commands."""
        files = [self.project.file(path) for path in self.followed]
        declaring = [file for file in files if self.meanings.declares(file.text)]
        self._declaring = self.project.reaching(file.path for file in declaring)
        self._feeding = {each.file for file in declaring for each in file.imports} | {file.path for file in declaring}
        self._changed_from_afar = {
            file.path: {each.alias for each in file.imports if self._is_changed(file, each)} for file in files
        }
        self.mattering = mattering_names(map(self.project.file, sorted(self.followed)), self._matters)
        commands = [(path, function) for path, function in scripts if self._reach(path)]
        for path, function in sorted(commands, key=lambda script: -self._reach(script[0])):
            entry = _entry(f"{self.module(path).name}:{function} is run")
            self._under(entry, partial(self._run_command, path, function))
        leading = sorted(self.leading)
        self._start_at([path for path in leading if self._is_runnable(path)], "run")
        self._start_at([path for path in leading if not self.project.importers.get(path)], "imported")
        self._start_at(sorted(self.followed), "imported")

    def _is_changed(self, file: File, taken: Import) -> bool:
        """Tell whether a file changes what it takes from one that a declaration may take its values from too."""
        return bool(taken.alias) and taken.file in self._feeding and changes(file.text, taken.alias)

    def _start_at(self, paths: list[str], verb: str) -> None:
        """Go through the files that have not run, those that reach most first, and then what they leave uncalled."""
        waiting = [path for path in paths if self.module(path).imported_under is None]
        waiting.sort(key=lambda path: not imports_by_name(self.project.file(path).text))
        for path in sorted(waiting[:_MOST_RANKED], key=self._rank) + waiting[_MOST_RANKED:]:
            if self.module(path).imported_under is None:
                entry = _entry(f"{os.path.basename(path)} is {verb}")
                self.started[entry] = path
                self._under(entry, partial(self._run_file, path))
        while self.scripts:
            body, scope = self.scripts.pop(0)
            self._under(_entry(f"{os.path.basename(scope.module.file)} is run"), partial(self.run, body, scope))
        while functions := self._uncalled():
            for function in functions:
                if function.node not in self.entered:
                    entry = _entry(f"{function.name}() is called", is_idle=function.node not in self.handed_out)
                    self._under(entry, partial(self._call_anyhow, function))
                    self.entered[function.node] += 1

    def _rank(self, path: str) -> tuple[bool, int]:
        """A file that imports by name may reach any other."""
        return not imports_by_name(self.project.file(path).text), -self._reach(path)

    def _under(self, entry: Condition, work: Callable[[], Value]) -> None:
        try:
            self.perhaps(entry, work)
        except RecursionError:
            self.gave_up = True
            self.state.close(0)
            self.state.importing.clear()
            self.sites.clear()
            self.catching = 0
            self._running = ()

    def _is_runnable(self, path: str) -> bool:
        return path.endswith("__main__.py") or bool(_RUNS.search("\n" + self.project.file(path).text))

    def _reach(self, path: str) -> int:
        """Count the followed files that a file may import, in a function or not."""
        return len(self.project.imported_by([path], nested_too=True) & self.followed)

    def _load_with_its_packages(self, path: str) -> Module:
        for package in self.project.find(self.module(path).package, path) if self.module(path).package else ():
            self.load(package)
        return self.load(path)

    def _run_command(self, path: str, function: str) -> None:
        self.call(self.force(self.module_attribute(self._load_with_its_packages(path), function)), Arguments())

    def _run_file(self, path: str) -> None:
        if not path or self._is_runnable(path):
            self.module(path).names["__name__"] = "__main__"
        self._load_with_its_packages(path)

    def _uncalled(self) -> list[Function]:
        """List the functions that may matter and were never entered, callers before what they call."""
        if have_run := {path for path in self._declaring if self.module(path).imported_under is not None}:
            self._declaring -= have_run
            self.mattering = mattering_names(map(self.project.file, sorted(self.followed)), self._matters)
        own = (each for each in self.functions.values() if each.scope.module.file in self.followed)
        waiting = [each for each in own if each.node not in self.entered and self._may_matter(each)]
        mentioned = {word for each in waiting for word in set(_WORD.findall(each.text)) - {each.name}}
        return sorted(waiting, key=lambda each: (each.name in mentioned, each.name != "__init__"))

    def _may_matter(self, function: Function) -> bool:
        if function.scope.function is not None:
            return self.meanings.matters(function.text.partition("\n")[2])
        return function.called_name in self.mattering

    def _matters(self, code: File) -> bool:
        imports = self.project.imports_of(code) if "import " in code.text else ()
        if self.meanings.matters(code.text) or any(each.file in self._declaring for each in imports):
            return True
        return any(changes(code.text, name) for name in self._changed_from_afar.get(code.path, ()))

    def enter(self, function: Function, arguments: Arguments) -> Value:
        """Several entry points often call one `main`, and once is enough."""
        is_again = function.node in self.entered and function.name == "main" and not arguments.values
        return Unknown("main()") if is_again else super().enter(function, arguments)

    def _call_anyhow(self, function: Function) -> None:
        if (kind := function.owner) is None:
            self.enter(function, _ANY_ARGUMENTS)
            return
        instance = kind.instances[-1] if kind.instances else self.instantiate(kind, _ANY_ARGUMENTS)
        if function.name != "__init__":
            decorators = [ast.unparse(each) for each in getattr(function.node, "decorator_list", ())]
            first = () if "staticmethod" in decorators else (kind if "classmethod" in decorators else instance,)
            self.enter(function, Arguments(first, is_open=True))

    # What was skipped, and should not have been.

    def overlooked(self) -> set[str]:
        """Give the files that were not followed although they may act on something that was."""
        found = set()
        for file in list(self.project.files.values()):
            if file.path not in self.followed:
                for each in file.imports:
                    source = self.modules.get(each.file)
                    if each.alias and source and source.is_read and self._acts_on(file, each, source):
                        found |= {file.path, each.file}
        return found - self.followed

    def _acts_on(self, file: File, taken: Import, source: Module) -> bool:
        if taken.name == "*":
            return source.file in self.followed
        value = source.names.get(taken.name) if taken.name else source
        if isinstance(value, Special) or (isinstance(value, Instance) and isinstance(value.base, Special)):
            return self.meanings.may_change(file.text, taken.alias)
        names = [name_of(value), *(each.name for each in _functions_of(value))]
        if not self.mattering.isdisjoint(names) and source.file in self.followed:
            uses = rf"\b{taken.alias}\(" if taken.name else rf"\b{taken.alias}\.[\w.]+\("
            if re.search(uses, file.text):
                return True
        if not isinstance(value, Function | Instance | Class | Items | Table | Module):
            return False
        if not isinstance(value, Function) and self._is_changed(file, taken):
            return True
        has_state = value is source or "global " in source.text or any(map(_holds_state, source.names.values()))
        return has_state and taken.alias in used_on_import(file.text)


def _functions_of(value: Value) -> Iterator[Function]:
    match value:
        case Function():
            yield value
        case Wrapped(inner) | Bound(inner):
            yield from _functions_of(inner)
        case Class() | Module():
            yield from (each for each in value.names.values() if isinstance(each, Function))


def _holds_state(value: Value) -> bool:
    if isinstance(value, Class):
        return any(isinstance(each, Items | Table) for each in value.names.values())
    return isinstance(value, Items | Table | Instance)
