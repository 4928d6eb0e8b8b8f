"""What an expression stands for. Text, numbers, None, tuples and paths stand for themselves."""

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from os.path import commonprefix
from pathlib import PurePath
from typing import NamedTuple

from engine.model.spec import Place

Value = object
PLAIN = (str, int, float, bytes, type(None), PurePath)
_MOST_OPTIONS = 8
clock = count()
"""Tells what was made before a branch began from what was made within it."""


class Written(str):
    """Text that stands in the source just like this."""

    place: Place


@dataclass(eq=False)
class Unknown:
    text: str
    """What to call it in a message."""
    start: str = ""
    """If it is text, what that certainly starts with."""
    options: tuple[Value, ...] = ()
    """If it is one of a few values, those."""
    truth: bool | None = None


class Undefined(Unknown):
    """A name that does not exist."""


@dataclass(eq=False)
class Later:
    """Something of a module that is only read if it is needed."""

    text: str
    work: Callable[[], Value]
    is_urgent: bool = False
    """It is needed as soon as it is named."""


class Arguments(NamedTuple):
    args: tuple[Value, ...] = ()
    keywords: dict[str, Value] = {}  # noqa: RUF012  It is never changed.
    is_open: bool = False
    """A * or ** may add others."""
    perhaps: frozenset[object] = frozenset()
    """The keywords that a ** may leave out."""

    def get(self, name: str, position: int | None = None, default: Value = None) -> Value:
        given = self.args[position : position + 1] if position is not None else ()
        return self.keywords.get(name, given[0] if given else default)

    @property
    def certain_keywords(self) -> list[str]:
        return [] if self.is_open else [name for name in self.keywords if name not in self.perhaps]

    @property
    def values(self) -> tuple[Value, ...]:
        return *self.args, *self.keywords.values()


@dataclass(frozen=True)
class External:
    """A name outside the project, in full."""

    name: str


@dataclass(eq=False)
class Made:
    """What calling something outside the project gave."""

    maker: str
    arguments: Arguments
    is_changed: bool = False


@dataclass(eq=False)
class Part:
    """An attribute of what was made outside the project."""

    whole: Made
    name: str


@dataclass(eq=False)
class Generic:
    """A type such as `list[int]` or, with no base, a union."""

    base: Value
    items: tuple[Value, ...]


@dataclass(eq=False)
class Condition:
    """Something that must hold for a statement to run."""

    describe: Callable[[], str]
    is_entry: bool = False
    """It says how the program gets here at all, so where this falls among other statements is not known."""
    always_holds: bool = False
    """Only its place in the order is open."""
    is_idle: bool = False
    """It is the call of a function that nothing is seen to call or to hand out."""


@dataclass(eq=False, kw_only=True)
class Names:
    """Anything that holds values by name or key."""

    names: dict[object, Value] = field(default_factory=dict)
    is_open: bool = False
    """Code that was not followed may have changed it."""
    born: int = field(default_factory=clock.__next__)


@dataclass(eq=False)
class Table(Names):
    """A dict."""

    perhaps: set[object] = field(default_factory=set)
    """The keys that may not be there."""

    @property
    def is_certain(self) -> bool:
        return not self.is_open and not self.perhaps

    def copy(self) -> "Table":
        return Table(set(self.perhaps), names=dict(self.names), is_open=self.is_open)


@dataclass(eq=False)
class Items:
    """A list or a set: each item with the conditions under which it was added."""

    entries: list[tuple[Value, tuple[Condition, ...]]]
    is_set: bool = False
    is_open: bool = False
    born: int = field(default_factory=clock.__next__)

    @classmethod
    def of(cls, values: Iterable[Value], *, is_set: bool = False, is_open: bool = False) -> "Items":
        return cls([(value, ()) for value in values], is_set, is_open)


@dataclass(eq=False)
class Module(Names):
    file: str
    name: str
    package: str
    text: str = ""
    lines: list[str] = field(default_factory=list)
    is_read: bool = False
    postpones_annotations: bool = False
    has_unseen_names: bool = False
    """A star import from outside the project may have bound any."""
    imported_under: set[Condition] | None = None
    lifted: set[Condition] = field(default_factory=set)
    """Conditions of its first import that a later one did without."""

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text))


@dataclass(eq=False)
class Scope:
    module: Module
    own: Names
    outer: "Scope | None" = None
    is_class: bool = False
    function: "Function | None" = None
    elsewhere: dict[str, Names] = field(default_factory=dict)
    """Where each `global` and `nonlocal` name lives."""
    results: list[Value] = field(default_factory=list)
    yielded: Items | None = None


@dataclass(eq=False)
class Function(Names):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    defaults: dict[str, Value]
    annotations: dict[str, Value]
    owner: "Class | None" = None

    @property
    def name(self) -> str:
        return "<lambda>" if isinstance(self.node, ast.Lambda) else self.node.name

    @property
    def called_name(self) -> str:
        return self.owner.node.name if self.owner and self.name == "__init__" else self.name

    @cached_property
    def text(self) -> str:
        return "\n".join(self.scope.module.lines[self.node.lineno - 1 : self.node.end_lineno])

    @cached_property
    def yields(self) -> bool:
        return "yield" in self.text and _yields(self.node)


def _yields(node: ast.AST) -> bool:
    children = (
        each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)
    )
    return any(isinstance(each, ast.Yield | ast.YieldFrom) or _yields(each) for each in children)


@dataclass(eq=False)
class Wrapped:
    """A function under a decorator from outside the project, such as `staticmethod` or `functools.cache`."""

    inner: Value
    by: str
    cached: list[Value] = field(default_factory=list)


@dataclass(eq=False)
class Bound:
    """A method with its instance, or a `functools.partial`."""

    function: Value
    arguments: Arguments
    is_partial: bool = False


@dataclass(eq=False)
class Class(Names):
    node: ast.ClassDef
    module: Module
    bases: tuple[Value, ...]
    enum_source: str | None = None
    is_record: bool = False
    """Its fields are its constructor's arguments, as in a dataclass."""
    order: list[Value] = field(default_factory=list)
    """Itself and what it inherits from, once that has been worked out."""
    instances: list["Instance"] = field(default_factory=list)


@dataclass(eq=False)
class Instance(Names):
    kind: Class
    base: Value = None
    """What its base class from outside the project made of it."""


@dataclass(eq=False)
class Super:
    instance: Instance
    after: Class


class Special:
    """A value that those who follow the program give a meaning, such as a server."""

    def attribute(self, name: str) -> Value:
        return Unknown(name)

    def assign(self, name: str) -> None:
        """An attribute of it is set."""

    def call(self, arguments: Arguments) -> Value:
        return Unknown("its result")

    def escape(self, to: str) -> None:
        """It is passed to code that is not followed."""

    def christen(self, name: str) -> None:
        """It is bound to a name."""

    def rival(self) -> None:
        """A condition decides whether this or another of its kind is used."""


@dataclass(eq=False)
class Native(Special):
    work: Callable[[Arguments], Value]
    on_escape: Callable[[str], None] = lambda _: None
    is_async: bool = False
    is_a_guess: bool = False
    """It is an attribute that is harmless to call, but may be any value, or missing."""
    needs: tuple[Condition, ...] = ()
    """The conditions under which its owner was made."""

    def escape(self, to: str) -> None:
        self.on_escape(to)

    def call(self, arguments: Arguments) -> Value:
        return self.work(arguments)


def is_plain(value: Value) -> bool:
    return isinstance(value, PLAIN) or (
        type(value) is tuple and len(value) < 100 and all(isinstance(v, PLAIN) for v in value)
    )


def is_same(one: Value, other: Value) -> bool:
    comparable = isinstance(one, External) or is_plain(one)
    return one is other or (comparable and isinstance(other, type(one)) and one == other)


def start_of(value: Value) -> str:
    return value if isinstance(value, str) else value.start if isinstance(value, Unknown) else ""


def either(text: str, values: Iterable[Value]) -> Value:
    """Give the one value that they all are, or else an unknown with them as its options."""
    options: list[Value] = []
    for value in values:
        for option in (value.options if isinstance(value, Unknown) else ()) or (value,):
            if not any(is_same(option, known) for known in options):
                options.append(option)
        if len(options) > _MOST_OPTIONS:
            return Unknown(text)
    if len(options) == 1:
        return options[0]
    specials = [each for each in options if isinstance(each, Special)]
    for special in specials if len(specials) > 1 else ():
        special.rival()
    return Unknown(text, commonprefix([start_of(each) for each in options]), tuple(options))


def name_of(value: Value) -> str:
    """Give what to call a value in a message."""
    match value:
        case Unknown(text) | Later(text) | External(text):
            return text
        case Made(maker):
            return f"{maker}(…)"
        case Part(whole, name):
            return f"{name_of(whole)}.{name}"
        case Function() | Module():
            return value.name
        case Class(node) | Instance(Class(node)):
            return node.name
        case Wrapped(inner) | Bound(inner):
            return name_of(inner)
    return repr(value)[:80] if isinstance(value, PLAIN) else "a value"
