"""A project's files and what each imports, found without parsing them."""

import ast
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from typing import NamedTuple

from engine import limits
from engine.python_text import UnreadablePython, parse_python

# import_stmt: "import" dotted_as_names | "from" relative_module "import" ("(" names ")" | names | "*")
_IMPORT = re.compile(r"\n([ \t]*+)(?:from[ \t]+(\.*[\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|(?:.*\\\n)*.*)")
_ALIAS = re.compile(r"([\w.]+|\*)(?:\s+as\s+(\w+))?")
_COMMENT = re.compile(r"#.*")
_HAS_TYPE_SYNTAX = sys.version_info >= (3, 12)
_TYPE_ALIAS = re.compile(r"\n([ \t]*+)type (\w+)(?:\[.*?\])?(?= =)")
_GENERIC_DEFINITION = re.compile(r"(?:def|class) \w+\[(?:[^][]|\[[^][]*\])*\](?=[(:])")


def _without_type_syntax(text: str) -> str:
    """Take out what Python 3.12 added for types, so that 3.11 can read the rest. Every line keeps its number."""
    if "type " in text:
        text = _TYPE_ALIAS.sub(r"\n\1\2", text)
    return _GENERIC_DEFINITION.sub(lambda found: found[0].partition("[")[0] + " \\\n" * found[0].count("\n"), text)


class Import(NamedTuple):
    file: str
    name: str
    """What is taken from the file, or "" for the module itself."""
    alias: str
    is_nested: bool
    """It is within a function, a condition or a try."""


@dataclass(eq=False)
class File:
    path: str
    text: str
    problem: UnreadablePython | None = None
    imports: list[Import] = field(default_factory=list)

    @cached_property
    def tree(self) -> ast.Module | None:
        try:
            return (
                None
                if self.problem
                else parse_python(self.text if _HAS_TYPE_SYNTAX else _without_type_syntax(self.text))
            )
        except UnreadablePython as error:
            self.problem = error
            return None


def decoded(path: str, data: bytes) -> File:
    if len(data) > limits.SOURCE_BYTES:
        return File(path, "", UnreadablePython(f"it is larger than the limit of {limits.SOURCE_BYTES / 1e6:g} MB"))
    try:
        return File(path, decode_source(data))
    except (SyntaxError, UnicodeError, LookupError) as error:
        return File(path, data.decode("ascii", "replace"), UnreadablePython(f"it cannot be decoded: {error}"))


class Project:
    """Paths are absolute, and plain strings, since there may be thousands."""

    def __init__(self, search_path: Iterable[str] = (), required: Iterable[str] = ()) -> None:
        """`required` names the modules outside the project that are installed with it."""
        self.required = set(required)
        self.search_path = list(search_path)
        self._searched_first: list[str] = []
        """What the program puts before its own folder."""
        self.files: dict[str, File] = {}
        self.importers: dict[str, set[str]] = defaultdict(set)
        """For each file, those that import it at their top level."""
        self._listings: dict[str, set[str]] = {}
        self._run_by: dict[tuple[str, str], list[str]] = {}
        self._found: dict[tuple[str, str], str | None] = {}

    def listing(self, folder: str) -> set[str]:
        if folder not in self._listings:
            try:
                self._listings[folder] = set(os.listdir(folder))
            except (OSError, ValueError):
                self._listings[folder] = set()
        return self._listings[folder]

    def package_root(self, folder: str) -> str:
        """Give the folder above the outermost package that a folder is in."""
        while "__init__.py" in self.listing(folder) and (parent := os.path.dirname(folder)) != folder:
            folder = parent
        return folder

    def name_of(self, path: str) -> str:
        root = self.package_root(os.path.dirname(path))
        return path[len(root) + 1 :].removesuffix(".py").replace(os.sep, ".").removesuffix(".__init__")

    def within(self, folder: str, name: str) -> str | None:
        """Find a module below a folder. A package without an `__init__.py` is given as if it had one."""
        if (folder, name) not in self._found:
            *packages, last = name.split(".")
            parent = os.path.join(folder, *packages)
            entries, inner = self.listing(parent), os.path.join(parent, last)
            found = None
            if f"{last}.py" in entries and not (last in entries and "__init__.py" in self.listing(inner)):
                found = f"{inner}.py"
            elif last in entries and self.listing(inner):
                found = os.path.join(inner, "__init__.py")
            self._found[folder, name] = found
        return self._found[folder, name]

    def find(self, name: str, importer: str) -> list[str]:
        """List the files that importing a name runs, from the outermost package on; none if it is not the project's."""
        if not importer:
            return []
        folder, _, file = importer.rpartition(os.sep)
        if file == f"{name.partition('.')[0]}.py":  # Its answer is not its neighbours'.
            return self._find(name, importer)
        if (name, folder) not in self._run_by:
            self._run_by[name, folder] = self._find(name, importer)
        return self._run_by[name, folder]

    def search_too(self, folder: str, *, is_first: bool) -> None:
        folders = self._searched_first if is_first else self.search_path
        if folder not in folders:
            folders.insert(0, folder)
            self._run_by.clear()

    def _find(self, name: str, importer: str) -> list[str]:
        if "_vendor" in name.split("."):
            return []
        folder, relative = os.path.dirname(importer), name.lstrip(".")
        top = relative.partition(".")[0]
        if relative != name:
            for _ in range(len(name) - len(relative) - 1):
                folder = os.path.dirname(folder)
            if not relative:
                return [os.path.join(folder, "__init__.py")]
            starts = [folder]
        elif top in sys.stdlib_module_names:
            return []
        else:
            starts = [*self._searched_first, self.package_root(folder), *self.search_path]
        for start in starts:
            if (first := self.within(start, top)) and (target := self.within(start, relative)):
                if relative == name and first == importer and not first.endswith("__init__.py"):
                    continue
                if target.endswith("__init__.py") and not any(
                    n.endswith(".py") for n in self.listing(os.path.dirname(target))
                ):
                    continue
                parts = relative.split(".")
                return [
                    found
                    for count in range(1, len(parts) + 1)
                    if (found := self.within(start, ".".join(parts[:count])))
                ]
        return []

    def submodule(self, package: str, name: str) -> str | None:
        return self.within(os.path.dirname(package), name) if package.endswith("__init__.py") and name != "*" else None

    def file(self, path: str) -> File:
        if path not in self.files:
            try:
                with open(path, "rb") if os.path.isfile(path) else open(os.devnull, "rb") as stream:
                    self.add(decoded(path, stream.read(limits.SOURCE_BYTES + 1)))
            except OSError as error:
                self.add(File(path, "", UnreadablePython(error.strerror or "it cannot be opened")))
        return self.files[path]

    def add(self, file: File) -> None:
        self.files[file.path] = file
        file.imports = list(dict.fromkeys(self.imports_of(file)))
        for each in file.imports:
            if not each.is_nested:
                self.importers[each.file].add(file.path)

    def load(self, paths: Iterable[str]) -> None:
        """Read these files, and all of the project's that they import."""
        pending = list(paths)[::-1]
        seen = set(pending)
        while pending:
            for each in self.file(pending.pop()).imports:
                if each.file not in seen:
                    seen.add(each.file)
                    pending.append(each.file)

    def imports_of(self, file: File) -> Iterator[Import]:
        for indent, module, names in _IMPORT.findall("\n" + file.text):
            files = self.find(module, file.path) if module else []
            if module and not files:
                continue
            yield from (Import(each, "", "", bool(indent)) for each in files)
            for name, alias in _ALIAS.findall(_COMMENT.sub("", names) if "#" in names else names):
                if not module:
                    yield from (
                        Import(each, "", alias or name.partition(".")[0], bool(indent))
                        for each in self.find(name, file.path)
                    )
                elif inner := self.submodule(files[-1], name):
                    yield Import(inner, "", alias or name, bool(indent))
                else:
                    yield Import(files[-1], name, alias or name, bool(indent))

    def reaching(self, targets: Iterable[str]) -> set[str]:
        """Give these files, and each whose import runs one of them."""
        return _closure(targets, lambda path: self.importers.get(path, set()))

    def imported_by(self, paths: Iterable[str], *, nested_too: bool) -> set[str]:
        """Give these files, and each that they import."""

        def imports(path: str) -> set[str]:
            return {each.file for each in self.file(path).imports if nested_too or not each.is_nested}

        return _closure(paths, imports)

    def needed_by(self, paths: Iterable[str]) -> Iterator[str]:
        """Name the modules outside the project without which these files cannot be imported."""
        for path in self.imported_by(paths, nested_too=False):
            for indent, module, names in _IMPORT.findall("\n" + self.file(path).text):
                modules = [module] if module else [name for name, _ in _ALIAS.findall(_COMMENT.sub("", names))]
                yield from (each for each in modules if not indent and not self.find(each, path))

    def keep(self, paths: set[str]) -> None:
        self.files = {path: file for path, file in self.files.items() if path in paths}

    def component(self, path: str) -> set[str]:
        """Give the files that imports connect with this one, in either direction."""
        neighbours: dict[str, set[str]] = defaultdict(set)
        for file in self.files.values():
            for each in file.imports:
                neighbours[file.path].add(each.file)
                neighbours[each.file].add(file.path)
        return _closure([path], neighbours.__getitem__)


def _closure(start: Iterable[str], next_to: Callable[[str], set[str]]) -> set[str]:
    found = set(start)
    pending = list(found)
    while pending:
        new = next_to(pending.pop()) - found
        found |= new
        pending += new
    return found
