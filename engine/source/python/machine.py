"""What the parts of the follower share, and what each asks of the others."""

import ast
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

from engine import limits
from engine.model.spec import Place
from engine.source.python.state import Jump, State
from engine.source.python.values import (
    Arguments,
    Condition,
    Function,
    Instance,
    Items,
    Later,
    Made,
    Module,
    Native,
    Part,
    Scope,
    Special,
    Table,
    Unknown,
    Value,
    name_of,
)


class Meanings(Protocol):
    """What those who follow a program know of the libraries that it uses."""

    def of_call(self, name: str, arguments: Arguments, subclass: Instance | None) -> Value:
        """Give the result of calling something outside the project, or None if it is nothing special."""

    def of_method(self, owner: Value, name: str) -> Value:
        """Give a method of something unknown, or None if it is nothing special."""

    def matters(self, text: str) -> bool:
        """Tell whether code may do something special by itself."""

    def declares(self, text: str) -> bool:
        """Tell whether just importing it may."""

    def may_change(self, text: str, name: str) -> bool:
        """Tell whether code may change the special value that it knows by this name."""

    def depends_on_the_release(self, module: str) -> bool:
        """Tell whether a module of a package that is installed may be missing."""

    def is_harmless(self, name: str) -> bool:
        """Tell whether something outside the project leaves its arguments alone."""


def place_of(node: ast.expr | ast.stmt, module: Module) -> Place:
    return Place(module.file, node.lineno, node.col_offset, node.end_lineno or node.lineno, node.end_col_offset or 0)


class Machine(ABC):
    meanings: Meanings

    def __init__(self, *, is_fragment: bool) -> None:
        self.state = State()
        self.is_fragment = is_fragment
        """The text comes without its imports, so a name that is not defined is taken for the usual one."""
        self.steps = 0
        self.catching = 0
        """How many of the `try` statements that are under way would go on after an error."""
        self.sites: list[tuple[ast.expr | ast.stmt, Module]] = []
        """The calls and imports that are under way."""
        self.functions: dict[ast.AST, Function] = {}
        self.entered: Counter[ast.AST] = Counter()
        self.handed_out: set[ast.AST] = set()
        """The functions that code outside the project has been given, and may call."""

    @property
    def is_spent(self) -> bool:
        return self.steps > limits.STEPS

    @property
    def place(self) -> Place:
        return place_of(*self.sites[-1]) if self.sites else Place("", 1)

    def force(self, value: Value) -> Value:
        while isinstance(value, Later):
            later, work = value, value.work
            later.work = lambda text=later.text: Unknown(text)  # type: ignore[misc]
            value = work()
            later.work = lambda result=value: result  # type: ignore[misc]
        return value

    def lazily(self, work: Callable[..., Value], *values: Value) -> Value:
        """Do the work now or, if a value is still to be read, once its result is needed."""
        for value in values:
            if isinstance(value, Later):
                return Later(value.text, lambda: work(*map(self.force, values)))
        return work(*values)

    def escape(self, value: Value, to: str, depth: int = 3) -> None:
        """Give up what is known of a value, since code that is not followed has it."""
        inner: Sequence[Value] = ()
        match value:
            case Special():
                value.escape(to)
            case Items():
                value.is_open, inner = True, [item for item, _ in value.entries]
            case Table():
                value.is_open, inner = True, list(value.names.values())
            case Instance():
                value.is_open, inner = True, [value.base]
            case Made() | Part():
                (value.whole if isinstance(value, Part) else value).is_changed = True
            case Function() if "global " in value.text or "nonlocal " in value.text:
                self._forget_what_it_rebinds(value)
            case Unknown(options=inner) | tuple(inner):
                pass
        for each in inner if depth else ():
            self.escape(each, to, depth - 1)

    def _forget_what_it_rebinds(self, function: Function) -> None:
        for node in ast.walk(function.node):
            for name in node.names if isinstance(node, ast.Global | ast.Nonlocal) else ():
                scope: Scope | None = function.scope
                while scope and (name not in scope.own.names or (isinstance(node, ast.Global) and scope.outer)):
                    scope = scope.outer
                if scope:
                    self.state.write(scope.own, name, Unknown(name))

    def perhaps(self, condition: Condition, work: Callable[[], Value]) -> Value:
        depth = len(self.state.branches)
        self.state.open(condition)
        result = work()
        self.state.close(depth)
        return result

    def being(self, unknown: Unknown, option: Value) -> Condition:
        """Of owners that were made in different branches, only one exists, and so it is the one that is meant."""
        if not isinstance(option, Special):
            return Condition(lambda: f"{unknown.text} is {name_of(option)}")
        in_force = self.state.now.in_force
        are_exclusive = all(
            isinstance(each, Native) and any(not (need in in_force or need.is_entry) for need in each.needs)
            for each in unknown.options
        )
        return Condition(lambda: f"{unknown.text} is this server's", always_holds=are_exclusive)

    @abstractmethod
    def call(self, callee: Value, arguments: Arguments) -> Value: ...

    @abstractmethod
    def run(self, body: Sequence[ast.stmt], scope: Scope) -> Jump | None:
        """Follow statements, and give the jump with which they certainly end."""

    @abstractmethod
    def module_attribute(self, module: Module, name: str) -> Value: ...

    @abstractmethod
    def import_by_name(self, name: Value, package: Value) -> Value: ...

    @abstractmethod
    def modules_in(self, folders: Value) -> list[tuple[str, bool]] | None:
        """List the modules in folders of the project, each with whether it is a package."""

    @abstractmethod
    def add_to_path(self, folder: Value, *, is_first: bool) -> None: ...
