"""Which functions may matter, going by their words. A call of any other is only followed if its result is needed."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from engine.source.python.project import File

_CALLED = re.compile(r"\b(\w++)\(|[(,=] ?(\w++)[,)]")
_CHANGING = "append|add|extend|update|insert|setdefault|pop|remove|clear|sort|reverse"
_IS_SET = r" *[+|]?=(?!=)"
_CHANGED = re.compile(rf"\b(\w++)(?:(?:\.\w++)*(?:\.(?:{_CHANGING})\(|\[.*\]{_IS_SET})|(?:\.\w++)+(?:: .*)?{_IS_SET})")
_AT_THE_TOP = re.compile(r"\n(?: *+@)?(\w+)")


@lru_cache(maxsize=1_024)
def changed_names(text: str) -> set[str]:
    """Name what code seems to change in place."""
    return set(_CHANGED.findall(text))


@lru_cache(maxsize=8_192)
def changes(text: str, name: str) -> bool:
    """Tell whether code seems to change what it knows by this name, looking only at the lines that may."""
    lines = (after.partition("\n")[0] for after in text.split(name)[1:] if after.startswith((".", "[")))
    return any(_CHANGED.match(name + rest) for rest in lines)


@lru_cache(maxsize=1_024)
def used_on_import(text: str) -> set[str]:
    """Name what starts a statement at the top level, or a decorator."""
    return set(_AT_THE_TOP.findall(text))


def imports_by_name(text: str) -> bool:
    return "import_module(" in text or "__import__(" in text


def _definitions(body: Iterable[ast.stmt], owner: str = "") -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield owner if node.name == "__init__" else node.name, node
        elif isinstance(node, ast.ClassDef):
            yield node.name, node
            yield from _definitions(node.body, node.name)
        elif isinstance(node, ast.If | ast.Try):
            yield from _definitions([*node.body, *node.orelse])


def mattering_names(files: Iterable[File], matters: Callable[[File], bool]) -> set[str]:
    """Name each function that matters by itself, and each that names one. A class stands for its `__init__`."""
    found: set[str] = set()
    callers: dict[str, set[str]] = defaultdict(set)
    for file in files:
        lines = file.text.split("\n")
        for name, node in _definitions(file.tree.body if file.tree else ()):
            text = "\n".join(lines[node.lineno : node.end_lineno]) or lines[node.lineno - 1]
            if isinstance(node, ast.ClassDef):
                text = f"({', '.join(map(ast.unparse, node.bases))}):"
            if matters(File(file.path, text)):
                found.add(name)
            for called, passed in _CALLED.findall(text):
                callers[called or passed].add(name)
    pending = list(found)
    while pending:
        new = callers[pending.pop()] - found
        found |= new
        pending += new
    return found
