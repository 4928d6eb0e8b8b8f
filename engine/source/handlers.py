"""A function of a server's source as self-contained signature text."""

import ast
from dataclasses import dataclass, field
from pathlib import PurePath

from engine.handlers.handler import signature_text
from engine.handlers.known import KNOWN, look_up
from engine.handlers.parameter import Parameter
from engine.handlers.signature import UNDEFINED, arguments_of, source_text
from engine.python_text import unquoted
from engine.source.python.expressions import Expressions
from engine.source.python.values import (
    PLAIN,
    Bound,
    Class,
    External,
    Function,
    Generic,
    Instance,
    Items,
    Made,
    Scope,
    Undefined,
    Value,
    Wrapped,
    name_of,
)
from engine.source.wrappers import passes_arguments_on

_TESTED_BY_IDENTITY = ("int", "float", "bool")
"""Most releases of FastMCP treat these, and a Context, otherwise where the annotation is a string."""
_MOST_NODES = 2_000


@dataclass
class Signature:
    function: Function
    text: str = ""
    enums: dict[str, str] = field(default_factory=dict)
    assumption: str = ""
    """Why the library may see another one."""
    has_unknown_names: bool = False


def _dotted(name: str) -> ast.expr:
    first, *others = (part if part.isidentifier() else "unknown" for part in name.split("."))
    node: ast.expr = ast.Name(first)
    for other in others:
        node = ast.Attribute(node, other)
    return node


def _opaque(name: str) -> ast.expr:
    """Stand for an unknown value, under a name that cannot be mistaken for a known type."""
    node = _dotted(name.removesuffix("()"))
    return ast.Attribute(ast.Name("local"), name.rpartition(".")[2]) if look_up(node) else node


class _Writer:
    def __init__(self, machine: Expressions, signature: Signature) -> None:
        self._machine, self._signature = machine, signature
        module = signature.function.scope.module
        self._globals, self._postponed = Scope(module, module), module.postpones_annotations
        self._room = _MOST_NODES

    def annotation(self, name: str, node: ast.expr | None, *, is_alone: bool = False) -> str:
        """One that is postponed or quoted sees only its module's names, as they are at registration."""
        if node is None:
            return ""
        inner, given = unquoted(node), self._signature.function.annotations
        is_late = inner is not None or name not in given
        text = source_text(self._type(self._machine.value_of(inner or node, self._globals) if is_late else given[name]))
        if inner and self._postponed:  # The SDK undoes one level of quotes, and postponing uses that level up.
            return repr(repr(text))
        return repr(text) if is_late and (text in _TESTED_BY_IDENTITY or (text == "Context" and is_alone)) else text

    def _type(self, value: Value) -> ast.expr:
        value = self._machine.force(value)
        if isinstance(value, str) and (inner := unquoted(ast.Constant(str(value)))) and self._room > 0:
            self._room -= 100
            return ast.Constant(source_text(self._type(self._machine.value_of(inner, self._globals))))
        return self.expression(value)

    def _generic(self, generic: Generic) -> ast.expr:
        if generic.base is None:
            return ast.BinOp(self._type(generic.items[0]), ast.BitOr(), self._type(generic.items[1]))
        base = self.expression(generic.base)
        types = {"Literal": 0, "Annotated": 1}.get(source_text(base), len(generic.items))
        items = [*map(self._type, generic.items[:types]), *map(self.expression, generic.items[types:])]
        return ast.Subscript(base, items[0] if len(items) == 1 else ast.Tuple(items))

    def expression(self, value: Value) -> ast.expr:
        self._room -= 1
        match value := self._machine.force(value) if self._room > 0 else Undefined:
            case External(name) if name in KNOWN and KNOWN[name].module != "builtins":  # A module of that name.
                return _opaque(name)
            case External(name):
                if known := look_up(_dotted(name)):
                    return ast.Name(known.name)
                self._signature.has_unknown_names = True
                return _dotted(name)
            case Undefined(name):
                return ast.Attribute(ast.Name(UNDEFINED), name)
            case Generic():
                return self._generic(value)
            case Made(maker, arguments, is_changed=False) if not arguments.is_open:
                named = [ast.keyword(name, self.expression(each)) for name, each in arguments.keywords.items()]
                return ast.Call(self.expression(External(maker)), list(map(self.expression, arguments.args)), named)
            case Class(node, enum_source=str(source)) if self._signature.enums.setdefault(node.name, source) == source:
                return ast.Name(node.name)
            case Instance(Class(enum_source=str()) as kind, names={"name": str(member)}):
                return ast.Attribute(self.expression(kind), member)
            case tuple():
                return ast.Tuple(list(map(self.expression, value)))
            case Items() if (items := self._machine.state.certain(value)) is not None:
                return (ast.Set if value.is_set and items else ast.List)(list(map(self.expression, items)))
            case PurePath():
                return ast.Call(ast.Name("Path"), [ast.Constant(str(value))], [])
        if value is ... or isinstance(value, PLAIN):
            return ast.Constant(str(value) if isinstance(value, str) else value)  # type: ignore[arg-type]
        self._signature.has_unknown_names = True
        return _opaque(name_of(value))


def signature_of(machine: Expressions, handler: Value) -> Signature | None:
    """Read what `inspect.signature` would, or give None if the handler is not one function in sight."""
    skipped, assumption = 0, ""
    wrappers: list[Function] = []
    for _ in range(50):
        match handler := machine.force(handler):
            case Wrapped(handler, by):
                assumption = assumption or ("" if by == "staticmethod" else f"@{by} keeps the signature")
            case Bound(handler, given, is_partial):
                skipped += len(given.args)
                assumption = assumption or ("the library takes a partial as the handler" if is_partial else "")
            case Function(names=names) as function:
                if "__signature__" in names or "__annotations__" in names:
                    assumption = assumption or "the signature that is set on the handler is its own"
                if "__wrapped__" not in names:
                    signature = Signature(function, assumption=assumption or _about_wrappers(wrappers, function))
                    return _written(machine, signature, (wrappers or [function])[0], skipped)
                wrappers.append(function)
                handler = names["__wrapped__"]
            case _:
                break
    return None


def _about_wrappers(wrappers: list[Function], handler: Function) -> str:
    is_async = isinstance(handler.node, ast.AsyncFunctionDef)
    if is_async and wrappers and not isinstance(wrappers[0].node, ast.AsyncFunctionDef):
        return f"the library awaits what the wrapper {wrappers[0].name}() gives, which is not async"
    for wrapper in wrappers:
        if not passes_arguments_on(wrapper, wrapper.names["__wrapped__"], handler):
            return f"the wrapper {wrapper.name}() passes the arguments on as they are"
    return ""


def _written(machine: Expressions, signature: Signature, outermost: Function, skipped: int) -> Signature:
    function, writer = signature.function, _Writer(machine, signature)
    written = list(arguments_of(function.node.args))[skipped:]
    parameters = [
        Parameter(
            argument.arg,
            kind,
            annotation_text=writer.annotation(argument.arg, argument.annotation, is_alone=len(written) == 1),
            default_text=source_text(writer.expression(function.defaults[argument.arg])) if default else "",
        )
        for argument, kind, default in written
    ]
    name = function.name if function.name.isidentifier() else "handler"
    signature.text = signature_text(name, parameters, is_async=isinstance(outermost.node, ast.AsyncFunctionDef))
    if parameters and f"{UNDEFINED}." in (
        returns := writer.annotation("return", getattr(function.node, "returns", None))
    ):
        signature.text += f" -> {returns}"
    return signature
