"""Handlers from signature text, which is never evaluated, and from real functions."""

import ast
import inspect
import re
import typing
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from engine import limits
from engine.handlers.annotations import Unknown, build_annotation, build_value
from engine.handlers.context import is_context, names_context
from engine.handlers.enums import Enums, read_enums
from engine.handlers.handler import Handler, Opaque
from engine.handlers.known import look_up
from engine.handlers.parameter import EMPTY, Kind, Parameter
from engine.model.problems import Span
from engine.python_text import UnreadablePython, deeper_than, dotted_name, parse_python, unparse
from engine.wording import clip

_OPENING = re.compile(r"\s*(?P<async>async\s+)?(?:def\s+)?")
UNDEFINED = "undefined"
"""The source reader writes a name that does not exist at run time as `undefined.Name`."""
_EXAMPLE = 'write it like name(a: int, b: str = "x")'


class InvalidSignature(ValueError):
    """Python or the SDK refuses this handler."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.span = span


@lru_cache(maxsize=256)
def read_signature(text: str, enums: str = "") -> Handler:
    """Read `name(a: int, b: str = "x")`; `def`, `async`, a return type and a colon are allowed."""
    if len(text) > limits.SIGNATURE_LENGTH:
        raise InvalidSignature(f"The handler has {len(text):,} characters; the limit is {limits.SIGNATURE_LENGTH:,}.")
    opening = _OPENING.match(text)
    assert opening is not None
    header = "def " + text[opening.end() :].rstrip().removesuffix(":")
    shift = opening.end() - len("def ")
    try:
        body = parse_python(header + ":\n pass", thorough=True).body
    except UnreadablePython as error:
        at = min(max((error.column or 0) - 1 + shift, 0), max(len(text) - 1, 0))
        raise InvalidSignature(f"The handler is not a Python signature ({error}); {_EXAMPLE}.", (at, at + 1)) from None
    function = body[0]
    if len(body) > 1 or not isinstance(function, ast.FunctionDef) or len(function.body) > 1 or not _is_pass(function):
        raise InvalidSignature(f"The handler must be a signature with no body; {_EXAMPLE}.")
    if deeper_than(function, limits.NESTING):
        raise InvalidSignature(f"The handler is nested more than {limits.NESTING} levels deep.")

    for node in ast.walk(function) if UNDEFINED in text else ():
        if isinstance(node, ast.Attribute) and dotted_name(node.value) == UNDEFINED:
            why = "it is imported only under TYPE_CHECKING, local to a function, or never defined"
            raise InvalidSignature(f"{node.attr} does not exist when the library reads the annotations: {why}.")

    parameters: dict[str, Parameter] = {}
    known_enums = read_enums(enums)
    lines = header.encode().splitlines(keepends=True)
    for argument, kind, default in arguments_of(function.args):
        before = b"".join(lines[: argument.lineno - 1]) + lines[argument.lineno - 1][: argument.col_offset]
        start = len(before.decode(errors="ignore")) + shift
        span = (start, start + len(argument.arg))
        try:
            parameters[argument.arg] = _parameter(argument, kind, default, known_enums)._replace(span=span)
        except Exception as error:  # noqa: BLE001  Whatever building the type raises, Python would raise on import.
            reason = clip(" ".join(str(error).split()), 160)
            raise InvalidSignature(f"The type or default of {argument.arg} fails on import: {reason}", span) from None
    return Handler(function.name, tuple(parameters.values()), bool(opening["async"]))


def _is_pass(function: ast.FunctionDef) -> bool:
    return isinstance(function.body[0], ast.Pass)


def signature_in(text: str) -> str | None:
    """Find the signature in a text that is one, or that is a single function with no `@resource` on it."""
    with suppress(InvalidSignature):
        read_signature(text)
        return text
    with suppress(UnreadablePython):
        match parse_python(text).body if len(text) <= limits.SIGNATURE_LENGTH and ".resource" not in text else []:
            case [ast.FunctionDef() as function]:
                return f"{function.name}({ast.unparse(function.args)})"
            case [ast.AsyncFunctionDef() as function]:
                return f"async {function.name}({ast.unparse(function.args)})"
    return None


def arguments_of(node: ast.arguments) -> Iterator[tuple[ast.arg, Kind, ast.expr | None]]:
    """List each argument with its kind and default."""
    kinds = [Kind.POSITIONAL_ONLY] * len(node.posonlyargs) + [Kind.POSITIONAL_OR_KEYWORD] * len(node.args)
    defaults = [*[None] * (len(kinds) - len(node.defaults)), *node.defaults]
    yield from zip(node.posonlyargs + node.args, kinds, defaults, strict=True)
    if node.vararg:
        yield node.vararg, Kind.VAR_POSITIONAL, None
    for argument, default in zip(node.kwonlyargs, node.kw_defaults, strict=True):
        yield argument, Kind.KEYWORD_ONLY, default
    if node.kwarg:
        yield node.kwarg, Kind.VAR_KEYWORD, None


def _parameter(argument: ast.arg, kind: Kind, default_node: ast.expr | None, enums: Enums) -> Parameter:
    annotation, default, unknown = EMPTY, EMPTY, ""
    context = argument.annotation is not None and names_context(argument.annotation)
    if argument.annotation and not context:
        try:
            annotation = build_annotation(argument.annotation, enums)
        except Unknown as error:
            unknown = str(error)
    if default_node:
        try:
            default = build_value(default_node, enums)
        except Unknown as error:
            default = Opaque(source_text(default_node))
            if isinstance(default_node, ast.Call) and (known := look_up(default_node.func)) and known.name == "Field":
                annotation, unknown = EMPTY, unknown or str(error)
        if unknown and type(default).__name__ == "FieldInfo":  # Its constraints are for the type, not for text.
            default = type(default)(default=default.default, default_factory=default.default_factory)
    texts = source_text(argument.annotation), source_text(default_node)
    return Parameter(argument.arg, kind, annotation, default, *texts, context, unknown)


def source_text(node: ast.expr | None) -> str:
    """Write an expression, with double quotes where that is safe."""
    text = "" if node is None else unparse(node)
    return text if '"' in text or "\\" in text else text.replace("'", '"')


def inspect_function(function: Callable[..., Any]) -> Handler:
    """Read a real function's signature."""
    try:
        signature = inspect.signature(function, eval_str=True)
        hints = typing.get_type_hints(function, include_extras=True)
    except NameError as error:
        raise InvalidSignature(f"The annotations of {function.__name__} cannot be evaluated: {error}.") from None
    parameters, unevaluated = [], inspect.signature(function).parameters
    for p in signature.parameters.values():
        annotation = hints.get(p.name, p.annotation)
        written = "" if annotation is EMPTY else inspect.formatannotation(annotation)
        if isinstance(unevaluated[p.name].annotation, str) and written in ("int", "float", "bool"):
            written = repr(written)  # FastMCP tells the two apart.
        default = "" if p.default is EMPTY else repr(p.default)
        parameters.append(Parameter(p.name, p.kind, annotation, p.default, written, default, is_context(annotation)))
    handler = Handler(function.__name__, tuple(parameters), inspect.iscoroutinefunction(function))
    return replace(handler, parameters=tuple(_placed(handler)))


def _placed(handler: Handler) -> Iterator[Parameter]:
    """Give each parameter its span in the handler's own text."""
    text = str(handler)
    at = text.index("(")
    for parameter in handler.parameters:
        start = text.index(parameter.name, text.index(str(parameter), at))
        at = start + len(str(parameter).lstrip("*"))
        yield parameter._replace(span=(start, start + len(parameter.name)))
