"""The few built-in functions and methods that are worked out rather than taken for unknown."""

import os.path
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from string import Formatter
from typing import Any, NamedTuple

from engine import limits
from engine.source.python.objects import Objects
from engine.source.python.values import (
    Arguments,
    Bound,
    Class,
    Condition,
    External,
    Function,
    Instance,
    Items,
    Names,
    Native,
    Table,
    Unknown,
    Value,
    Wrapped,
    is_plain,
    name_of,
    start_of,
)

_TEXT_METHODS = {"lower", "upper", "strip", "lstrip", "rstrip", "removeprefix", "removesuffix", "startswith"}
_TEXT_METHODS |= {
    "endswith",
    "title",
    "capitalize",
    "casefold",
    "partition",
    "rpartition",
    "split",
    "rsplit",
    "replace",
}
_ON_PLAIN_VALUES: dict[str, Callable[..., Any]] = {
    "pathlib.Path": PurePath,
    "os.path.join": os.path.join,
    "os.path.dirname": os.path.dirname,
    "os.path.abspath": lambda path: os.path.normpath(path) if os.path.isabs(path) else Unknown(str(path)),
    "os.path.realpath": lambda path: os.path.normpath(path) if os.path.isabs(path) else Unknown(str(path)),
    "pydantic.AnyUrl": lambda text: text,
    "bool": bool,
}
_READING_METHODS = {"count", "index", "union", "intersection", "difference", "issubset", "issuperset"}
_LONGEST_RANGE = 10_000
_NARROW_FORMAT = re.compile(r"\D*\d{0,2}\D?")


class _ModuleInfo(NamedTuple):
    module_finder: None
    name: str
    ispkg: bool


def joined(pieces: list[Value]) -> Value:
    """Join text. One character past the limit is enough for a template to be refused."""
    known = next((index for index, piece in enumerate(pieces) if not isinstance(piece, str)), len(pieces))
    start = "".join(map(start_of, pieces[: known + 1]))[: limits.TEMPLATE_LENGTH + 1]
    return start if known == len(pieces) else Unknown(name_of(pieces[known]), start)


class Natives(Objects):
    def as_text(self, value: Value) -> Value:
        """Do what `str` does."""
        if isinstance(value, Instance) and "(StrEnum)" in (value.kind.enum_source or ""):
            return value.names["value"]
        if isinstance(value, str | Unknown):
            return value
        is_short = not isinstance(value, int) or value.bit_length() < 64
        return str(value) if is_plain(value) and is_short else Unknown(name_of(value))

    def in_format(self, value: Value, spec: Value) -> Value:
        """Do what `format` does."""
        if spec == "":
            return self.as_text(value)
        with suppress(ValueError):
            if isinstance(spec, str) and _NARROW_FORMAT.fullmatch(spec) and isinstance(value, str | int):
                return format(value, spec)
        return Unknown(name_of(value))

    def sequence(self, value: Value) -> list[Value] | None:
        """Give the items, if they and their order are certain."""
        match value := self.force(value):
            case tuple() | str():
                return list(value)
            case Items() if not value.is_set or len(value.entries) < 2:
                return self.state.certain(value)
            case Table() if value.is_certain:
                return list(value.names)
            case Class() if value.enum_source:
                members = (each for each in value.names.values() if isinstance(each, Instance))
                return list(dict.fromkeys(members))
        return None

    def as_items(self, value: Value) -> Items:
        """Give a copy of what iterating may yield."""
        if (known := self.sequence(value)) is not None:
            return Items.of(known)
        match value := self.force(value):
            case Items():
                return Items(list(value.entries), value.is_set, value.is_open)
            case Table():
                return self._view(value, "keys")
        return Items([], is_open=True)

    def method(self, owner: Value, name: str) -> Value:
        return Native(partial(self._method, owner, name), on_escape=partial(self.escape, owner))

    def _method(self, owner: Value, name: str, arguments: Arguments) -> Value:
        if isinstance(owner, Items):
            return self._of_items(owner, name, arguments)
        if isinstance(owner, Table):
            return self._of_table(owner, name, arguments)
        if isinstance(owner, str) and name == "format":
            return self.lazily(lambda *_: self._formatted(owner, arguments), *arguments.values)
        return (
            self.lazily(partial(self._of_plain_value, owner, name), *arguments.args)
            if not arguments.keywords
            else Unknown(name)
        )

    def _of_plain_value(self, owner: Value, name: str, *args: Value) -> Value:
        if isinstance(owner, str) and name == "join" and args and (items := self.sequence(args[0])) is not None:
            return joined([piece for item in items for piece in (owner, self.force(item))][1:])
        if isinstance(owner, PurePath) and name in ("resolve", "absolute"):
            return owner
        is_known = name in _TEXT_METHODS if isinstance(owner, str) else name in ("joinpath", "with_name")
        with suppress(TypeError, ValueError):
            if is_known and all(map(is_plain, args)) and len(str(owner)) * len(str(args)) < limits.SOURCE_BYTES:
                result = getattr(owner, name)(*args)
                return Items.of(result) if isinstance(result, list) else result
        if isinstance(owner, PurePath):
            self.state.may_fail()
        return Unknown(f"{name}()")

    def _formatted(self, layout: str, arguments: Arguments) -> Value:
        unnamed = iter(arguments.args)
        pieces: list[Value] = []
        try:
            for literal, name, spec, conversion in Formatter().parse(layout):
                pieces.append(literal)
                if name is not None:
                    missing = Unknown(f"{{{name}}}")
                    position = int(name) if name.isdecimal() else None
                    given = arguments.get(name, position, missing) if name else next(unnamed, missing)
                    pieces.append(missing if conversion else self.in_format(self.force(given), spec))
        except ValueError:
            return Unknown("format()")
        return joined(pieces)

    def percent_formatted(self, layout: str, given: Value) -> Value:
        values = iter(given if isinstance(given, tuple) else (given,))
        pieces: list[Value] = []
        for index, piece in enumerate(re.split(r"(%(?:\(\w+\))?.)", layout)):
            if index % 2 == 0 or piece == "%%":
                pieces.append("%" if index % 2 else piece)
                continue
            value = self.force(self.item(given, piece[2:-2]) if "(" in piece else next(values, Unknown(piece)))
            is_simple = piece[-1] == "s" or (piece[-1] == "d" and type(value) is int)
            pieces.append(self.as_text(value) if is_simple else Unknown(piece))
        return joined(pieces)

    def item(self, owner: Value, key: Value) -> Value:
        if isinstance(owner, Table) and not owner.is_open and is_plain(key) and key in owner.names:
            return owner.names[key]
        with suppress(IndexError, TypeError, ValueError):
            if isinstance(key, int | slice) and isinstance(owner, str | tuple):
                return owner[key]
            if (
                isinstance(key, int | slice)
                and isinstance(owner, Items)
                and (items := self.sequence(owner)) is not None
            ):
                return Items.of(items[key]) if isinstance(key, slice) else items[key]
        self.state.may_fail()
        return Unknown(f"an item of {name_of(owner)}"[:80])

    def extend(self, items: Items, more: Items) -> None:
        conditions = self.state.conditions_since(items.born)
        room = _LONGEST_RANGE * 10 - len(items.entries)
        items.entries += [(value, (*own, *conditions)) for value, own in more.entries[:room]]
        items.is_open |= more.is_open or len(more.entries) > room or (more.is_set and not items.is_set)

    def _of_items(self, items: Items, name: str, arguments: Arguments) -> Value:
        args = arguments.args
        known = None if self.state.conditions_since(items.born) or arguments.keywords else self.sequence(items)
        match name, args:
            case "append" | "add", [value]:
                self.extend(items, Items.of([value]))
            case "extend" | "update", [values]:
                self.extend(items, self.as_items(values))
            case "copy", []:
                return Items(list(items.entries), items.is_set, items.is_open)
            case "clear", [] if not self.state.conditions_since(items.born):
                items.entries, items.is_open = [], False
            case "reverse", [] if known is not None:
                items.entries.reverse()
            case "insert", [int(index), value] if known is not None:
                items.entries.insert(index, (value, ()))
            case "sort", [] if known is not None and all(isinstance(each, str) for each in known):
                items.entries.sort(key=lambda entry: str(entry[0]))
            case _ if name not in _READING_METHODS:
                items.is_open = True
        return None if name in ("append", "add", "extend", "update") else Unknown(f"{name}()")

    def set_item(self, owner: Value, key: Value, value: Value) -> None:
        if isinstance(owner, Table) and (is_plain(key) or isinstance(key, Instance | Class)):
            self.state.write(owner, key, value)
        elif isinstance(owner, Table):
            owner.is_open = True
            self.state.write(owner, key if isinstance(key, Unknown) else Unknown("a key"), value)
        else:
            self.escape(owner, "an assignment to an item", depth=0)

    def update(self, table: Table, other: Value) -> None:
        if isinstance(other := self.force(other), Table):
            for key, value in list(other.names.items()):
                self.state.write(table, key, value)
            table.perhaps |= other.perhaps
        table.is_open |= not isinstance(other, Table) or other.is_open

    def _view(self, table: Table, name: str) -> Items:
        items = Items([], is_open=table.is_open)
        for key, item in zip(table.names, getattr(table.names, name)(), strict=True):
            there = [Condition(partial(str, f"there is a key {name_of(key)}"))] if key in table.perhaps else []
            items.entries.append((item, tuple(there)))
        return items

    def _of_table(self, table: Table, name: str, arguments: Arguments) -> Value:
        key = self.force(arguments.get("key", 0))
        match name:
            case "items" | "values" | "keys":
                return self._view(table, name)
            case "copy":
                return table.copy()
            case "update":
                for other in (
                    *arguments.args,
                    Table(set(arguments.perhaps), names=dict(arguments.keywords.items()), is_open=arguments.is_open),
                ):
                    self.update(table, other)
            case "get" | "setdefault" if is_plain(key) and not table.is_open:
                if name == "setdefault" and key not in table.names:
                    self.state.write(table, key, arguments.get("default", 1))
                return table.names.get(key, arguments.get("default", 1))
            case "pop" if is_plain(key) and not table.is_open and not self.state.conditions_since(table.born):
                return table.names.pop(key, arguments.get("default", 1))
            case _ if name != "get":
                table.is_open = True
        return Unknown(f"{name}()")

    def built_in(self, name: str, arguments: Arguments) -> Value:
        """Work out a call of the standard library, or give NotImplemented."""
        match name, arguments.args:
            case "str", [value]:
                return self.lazily(self.as_text, value)
            case "typing.cast", [_, value]:
                return value
            case "functools.partial", [function, *rest]:
                return Bound(function, arguments._replace(args=tuple(rest)), is_partial=True)
            case "functools.wraps", [original]:
                return Native(lambda given: self._wrapping(given.get("wrapper", 0), original))
            case "functools.update_wrapper", [wrapper, original]:
                return self._wrapping(wrapper, original)
            case "getattr" | "setattr" | "hasattr" | "vars", [owner, *rest]:
                return self._reflected(name, self.force(owner), [self.force(each) for each in rest])
            case "callable", [Function() | Bound() | Class() | Wrapped()]:
                return True
            case "asyncio.iscoroutinefunction" | "inspect.iscoroutinefunction", [function] if isinstance(
                function := self.force(function), Function
            ):
                return type(function.node).__name__ == "AsyncFunctionDef"
            case "map", [function, values] if (items := self.sequence(values)) is not None:
                return Items.of([self.call(function, Arguments((each,))) for each in items])
            case "anyio.run", [function, *rest]:
                return self.call(function, Arguments(tuple(rest)))
            case "asyncio.run", [result]:
                return result
            case "importlib.import_module" | "__import__", [module, *_]:
                return self.import_by_name(self.force(module), self.force(arguments.get("package", 1)))
            case "pkgutil.iter_modules", [folders] if (found := self.modules_in(folders)) is not None:
                return Items.of(_ModuleInfo(None, each, is_package) for each, is_package in found)
            case "sys.path.insert" | "sys.path.append", [*index, folder]:
                self.add_to_path(self.force(folder), is_first=index == [0])
                return None
            case _, args if name in _ON_PLAIN_VALUES and args and all(map(is_plain, args)) and not arguments.keywords:
                with suppress(TypeError, ValueError):
                    return _ON_PLAIN_VALUES[name](*args)
        return self._collection(name, arguments)

    def _wrapping(self, wrapper: Value, original: Value) -> Value:
        if isinstance(wrapper, Function):
            wrapper.names["__wrapped__"] = original
            wrapper.names["__name__"] = self.attribute(original, "__name__")
        return wrapper

    def _reflected(self, name: str, owner: Value, rest: list[Value]) -> Value:
        match name, rest:
            case "getattr", [str(attribute), *default]:
                found = self.attribute(owner, attribute)
                return Unknown(attribute) if default and isinstance(found, External) else found
            case "setattr", [str(attribute), value]:
                self.assign_attribute(owner, attribute, value)
            case "hasattr", [str(attribute)] if isinstance(owner, Names) and attribute in owner.names:
                return True
            case "setattr" | "vars", _ if isinstance(owner, Names):
                owner.is_open = True
            case "setattr" | "getattr", _:
                self.escape(owner, f"{name}()", depth=0)
        return Unknown(f"{name}()")

    def _collection(self, name: str, arguments: Arguments) -> Value:
        match name, arguments.args:
            case "dict", args:
                self._of_table(table := Table(), "update", arguments)
                return table
            case "list" | "set" | "frozenset" | "tuple" | "iter", args:
                items = self.as_items(args[0] if args else ())
                items.is_set |= "set" in name
                return items
            case "range", args if args and all(type(each) is int and abs(each) <= _LONGEST_RANGE for each in args):
                with suppress(ValueError, TypeError):
                    return Items.of(range(*args))  # type: ignore[call-overload]
            case "sorted", [Items() as items] if not arguments.keywords and (known := self.state.certain(items)):
                return self._reordered(name, [known])
            case "len" | "sorted" | "reversed" | "enumerate" | "zip", args if args and not arguments.keywords:
                lists = [each for each in map(self.sequence, args) if each is not None]
                if len(lists) == len(args):
                    return self._reordered(name, lists)
        if name in ("sorted", "reversed") and arguments.args:
            return Items(
                self.as_items(arguments.args[0]).entries, is_set=True, is_open=self.as_items(arguments.args[0]).is_open
            )
        return NotImplemented

    def _reordered(self, name: str, lists: list[list[Value]]) -> Value:
        match name:
            case "len":
                return len(lists[0])
            case "sorted" if all(isinstance(each, str) for each in lists[0]):
                return Items.of(sorted(lists[0], key=str))
            case "sorted":
                return Items.of(lists[0], is_set=True)
            case "reversed":
                return Items.of(reversed(lists[0]))
        return Items.of(zip(*lists, strict=False) if name == "zip" else enumerate(lists[0]))
