"""Following calls: into the project's functions and classes, and past everything else."""

import ast
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial

from engine.python_text import unparse
from engine.source.python.expressions import Expressions
from engine.source.python.relevance import changed_names
from engine.source.python.values import (
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Generic,
    Instance,
    Items,
    Later,
    Made,
    Names,
    Part,
    Scope,
    Special,
    Table,
    Unknown,
    Value,
    Wrapped,
    either,
    is_plain,
    name_of,
)

_DEEPEST_CALL, _NEAR_THE_TOP, _SHORT = 20, 3, 6
_OFTEN = 100
"""A helper that has been followed this many times without mattering is put off from then on."""
_CHANGE_THEIR_ARGUMENTS = {"random", "heapq", "bisect", "operator"}
_LOGGING = {"debug", "info", "warning", "error", "exception", "critical", "echo", "print"}
_NEVER_FAILS = re.compile(
    r"(?:typing|functools|dataclasses|enum|collections|contextvars|threading|time|inspect|os\.path)\..*|re\.compile"
    r"|logging\.getLogger|os\.getenv|os\.environ\.get|asyncio\.(?:Lock|Event)|isinstance|hasattr|callable|len|object"
)
_CACHES = ("functools.cache", "functools.lru_cache")
_PLAIN_TYPES = {"str": str, "int": int, "bool": bool}
_RECORD_BASES = {"typing.NamedTuple", "pydantic.BaseModel"}


def _carry(arguments: Arguments, *kinds: type) -> bool:
    return any(
        isinstance(each, kinds) or (isinstance(each, Instance) and isinstance(each.base, kinds))
        for each in _spread(arguments)
    )


def _spread(arguments: Arguments) -> Iterator[Value]:
    for value in arguments.values:
        yield from value.options if isinstance(value, Unknown) else (value,)


class Calls(Expressions):
    mattering: set[str]
    """The names of the functions and classes whose calls may matter."""
    _running: tuple[ast.AST, ...] = ()

    def call(self, callee: Value, arguments: Arguments) -> Value:
        match callee:
            case Special():
                return callee.call(arguments)
            case External(name):
                return self._outside(name, arguments)
            case Function() if self._acts(callee, arguments):
                return self.enter(callee, arguments)
            case Function():
                return self._put_off(callee.name, partial(self.enter, callee, arguments))
            case Bound(function, given):
                both = Arguments(
                    (*given.args, *arguments.args),
                    given.keywords | arguments.keywords,
                    given.is_open or arguments.is_open,
                    given.perhaps | arguments.perhaps,
                )
                return self.call(function, both)
            case Later() if len(self._running) > 1 and not _carry(arguments, Special):
                return self._put_off(callee.text, lambda: self.call(self.force(callee), arguments))
            case Later():
                return self.call(self.force(callee), arguments)
            case Class(node) if self._running and node.name not in self.mattering and not _carry(arguments, Special):
                return self._put_off(node.name, partial(self.instantiate, callee, arguments))
            case Class():
                return self.instantiate(callee, arguments)
            case Generic(base) if base is not None:
                return self.call(base, arguments)
            case Wrapped():
                return self._through_a_wrapper(callee, arguments)
            case Instance(kind) if self.holder_of(kind, "__call__"):
                return self.call(self.attribute(callee, "__call__"), arguments)
            case Unknown(text, options=options) if options:
                callees = [each for each in options if each is not None]
                results = [
                    self.perhaps(self.being(callee, each), partial(self.call, each, arguments)) for each in callees
                ]
                return either(f"{text}()", results)
            case Part(whole, name):
                whole.is_changed = True
                return self._unknown(f"{whole.maker}.{name}", arguments)
        return self._unknown(callee.maker if isinstance(callee, Made) else name_of(callee), arguments)

    def _acts(self, function: Function, arguments: Arguments) -> bool:
        """Tell whether a call may do more than give a result. At a module's top level, every call is taken to."""
        text = function.text
        if not self._running or function.called_name in self.mattering:
            return True
        if _carry(arguments, Special) or self._changes_its_module(function):
            return True
        if self.entered[function.node] > _OFTEN and not self.meanings.matters(text) and ".append(" not in text:
            return False
        if function.name == "__init__" or function.scope.function is not None or text.count("\n") < _SHORT:
            return True
        is_a_decorator = _carry(arguments, Function, Wrapped) and text.count("def ") > 1
        parameters = [each.arg for each in function.node.args.args] if len(self._running) < _NEAR_THE_TOP else []
        return is_a_decorator or not changed_names(text).isdisjoint(parameters)

    def _changes_its_module(self, function: Function) -> bool:
        return "global " in function.text or any(
            name == "cls" or name in function.scope.module.names for name in changed_names(function.text)
        )

    def _put_off(self, name: str, work: Callable[[], Value]) -> Later:
        self.state.may_fail(fails_an_import=False)
        return Later(f"{name}()", work)

    def _hand_out(self, arguments: Arguments) -> None:
        inner = (each.function if isinstance(each, Bound) else each for each in arguments.values)
        self.handed_out.update(each.node for each in inner if isinstance(each, Function))

    def _is_harmless(self, name: str) -> bool:
        root = name.partition(".")[0]
        is_standard = root in sys.stdlib_module_names or hasattr(sys.modules["builtins"], root)
        return (is_standard and root not in _CHANGE_THEIR_ARGUMENTS) or self.meanings.is_harmless(name)

    def _unknown(self, name: str, arguments: Arguments) -> Value:
        self._hand_out(arguments)
        if name.rpartition(".")[2] in _LOGGING:
            return None
        if not self._is_harmless(name):
            for value in arguments.values:
                self.escape(value, f"{name}()")
        if not self.meanings.is_harmless(name) and not _NEVER_FAILS.fullmatch(name):
            self.state.may_fail()
        return Unknown(f"{name.removesuffix('()')}()")

    def _outside(self, name: str, arguments: Arguments) -> Value:
        if name.endswith(".__init__") and arguments.args and isinstance(instance := arguments.args[0], Instance):
            self.initialise_base(instance, arguments._replace(args=arguments.args[1:]))
            return None
        self._hand_out(arguments)
        if (special := self.meanings.of_call(name, arguments, None)) is not None:
            return special
        if (result := self.built_in(name, arguments)) is not NotImplemented:
            return result
        if name in ("staticmethod", "classmethod", "property") and arguments.args:
            return Wrapped(arguments.args[0], name)
        self._unknown(name, arguments)
        return Made(name, arguments)

    def decorate(self, decorator: Value, value: Value) -> Value:
        """What a decorator from outside the project gives is taken to call the function in its turn."""
        result = self.call(decorator, Arguments((value,)))
        if isinstance(result, Made | Unknown) and not (isinstance(result, Unknown) and result.options):
            by = decorator.maker if isinstance(decorator, Made) else name_of(decorator)
            if isinstance(value, Class):
                value.is_record |= by.endswith(("dataclass", "define"))
                return value
            return Wrapped(value, by)
        return result

    def _through_a_wrapper(self, wrapped: Wrapped, arguments: Arguments) -> Value:
        if wrapped.by in _CACHES and not arguments.values:
            wrapped.cached = wrapped.cached or [self.call(wrapped.inner, arguments)]
            return wrapped.cached[0]
        is_transparent = wrapped.by in (*_CACHES, "staticmethod")
        result = self.call(wrapped.inner, arguments if is_transparent else arguments._replace(is_open=True))
        return result if is_transparent or isinstance(result, Special) else Unknown(f"{name_of(wrapped)}()")

    def instantiate(self, kind: Class, arguments: Arguments) -> Value:
        if (
            kind.enum_source
            or self.holder_of(kind, "__new__")
            or any(each.arg == "metaclass" for each in kind.node.keywords)
        ):
            return self._unknown(kind.node.name, arguments)
        kind.instances.append(instance := Instance(kind))
        is_record = kind.is_record or any(name_of(base) in _RECORD_BASES for base in self.outside_bases(kind))
        if is_record and not self.holder_of(kind, "__init__"):
            self._fill_fields(instance, arguments)
        else:
            self.call(self.attribute(instance, "__init__"), arguments)
        return instance

    def _fill_fields(self, instance: Instance, arguments: Arguments) -> None:
        classes = [each for each in reversed(self.order_of(instance.kind)) if isinstance(each, Class)]
        annotated = (node for each in classes for node in each.node.body if isinstance(node, ast.AnnAssign))
        fields = {unparse(node.target): unparse(node.annotation) for node in annotated}
        for name in fields:
            holder = self.holder_of(instance.kind, name)
            if arguments.is_open:
                instance.names[name] = Unknown(name)
            elif holder and isinstance(made := holder.names[name], Made):
                factory = made.arguments.get("default_factory")
                instance.names[name] = self.call(factory, Arguments()) if factory else Unknown(name)
        instance.names.update(zip(fields, arguments.args, strict=False))
        instance.names.update(arguments.keywords.items())
        if any(name_of(base) == "pydantic.BaseModel" for base in self.outside_bases(instance.kind)):
            for name, annotation in fields.items():  # pydantic may convert what is of another type.
                if (
                    is_plain(given := instance.names.get(name))
                    and given is not None
                    and not isinstance(given, _PLAIN_TYPES.get(annotation, ()))
                ):
                    instance.names[name] = Unknown(name)
        if self.holder_of(instance.kind, "__post_init__"):
            self.call(self.attribute(instance, "__post_init__"), Arguments())
        decorated = (value for each in classes for value in each.names.values() if isinstance(value, Wrapped))
        instance.is_open |= any("validator" in each.by for each in decorated)

    def _bound(self, function: Function, arguments: Arguments) -> Names:
        spec, own = function.node.args, Names()
        positional = [each.arg for each in (*spec.posonlyargs, *spec.args)]
        given = dict(zip(positional, arguments.args, strict=False)) | arguments.keywords
        for name in (*positional, *(each.arg for each in spec.kwonlyargs)):
            default = Unknown(name) if arguments.is_open else function.defaults.get(name, Unknown(name))
            own.names[name] = given.pop(name, default)
        if spec.vararg:
            own.names[spec.vararg.arg] = Items.of(arguments.args[len(positional) :], is_open=arguments.is_open)
        if spec.kwarg:
            own.names[spec.kwarg.arg] = Table(
                set(arguments.perhaps), names=dict(given.items()), is_open=arguments.is_open
            )
        return own

    def enter(self, function: Function, arguments: Arguments) -> Value:
        node, running = function.node, self._running
        if self.is_spent or len(running) >= _DEEPEST_CALL or running.count(node) > 1:
            self.escape(function, "a call that is too deep")
            return self._unknown(function.name, arguments)
        self.entered[node] += 1
        self._running = (*running, node)
        scope = Scope(function.scope.module, self._bound(function, arguments), function.scope, function=function)
        if function.yields:
            scope.yielded = Items([])
        depth = len(self.state.branches)
        if isinstance(node, ast.Lambda):
            scope.results.append(self.value_of(node.body, scope))
        elif self.run(node.body, scope) is None:
            scope.results.append(None)
        self.state.close(depth)
        self._running = running
        if scope.yielded is not None:
            return scope.yielded
        return either(f"{function.name}()", scope.results or [Unknown(f"{function.name}()")])
