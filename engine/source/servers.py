"""The libraries' server objects, which note what a program does with them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from engine.model.spec import Place
from engine.python_text import unparse
from engine.source.handlers import Signature, signature_of
from engine.source.python.expressions import Expressions
from engine.source.python.machine import place_of
from engine.source.python.state import Moment
from engine.source.python.values import Arguments, Condition, Instance, Made, Native, Special, Unknown, Value, name_of

Kind = Literal["decorator", "static", "template", "parsed", "listed"]
"""The last two are a low-level server's: a `UriTemplate`, and an entry of its lists."""

_RUNS = re.compile(r"run(?:_\w+)?|\w*_app")
_DECORATORS = {"tool", "prompt", "custom_route", "completion", "call_tool", "list_tools", "get_prompt", "list_prompts"}
_CHANGES_READS = re.compile(
    r"_?(?:read_resource\w*|resource|get_resource\w*|remove_(?:resource|template)\w*|mask_error_details|handle_read_resource"
    r"|(?:local_)?providers?|add_provider|middleware|transforms|resources|templates|request_handlers|add_request_handler)"
)


class Event(NamedTuple):
    place: Place
    moment: Moment
    files: frozenset[str]
    """Those whose code was under way."""
    is_caught: bool
    """If the library refuses it, the program goes on in another way."""


@dataclass
class Registration:
    event: Event
    kind: Kind
    uri: Value
    arguments: Arguments = field(default_factory=Arguments)
    signature: Signature | None = None
    is_bare: bool = False
    """The decorator is used without its URI."""
    is_stacked: bool = False
    """It is given what another of the server's decorators has made of the function."""


@dataclass
class Mount:
    event: Event
    child: Value
    prefix: Value
    count: int | None
    """For `import_server`, which copies, how many steps the child had by then."""
    keywords: tuple[str, ...]


@dataclass
class Interference:
    """Something that may change reads, such as middleware."""

    event: Event
    how: Literal["middleware", "transform", "extension", "policy", "anything"]
    what: Value
    """The thing itself, or else words for it."""


Step = Registration | Mount | Interference


def event_now(machine: Expressions) -> Event:
    files = {module.file for _, module in machine.sites} | {module.file for module in machine.state.importing}
    return Event(machine.place, machine.state.now, frozenset(files), machine.catching > 0)


def _passed_through(arguments: Arguments) -> Value:
    """Act as a decorator that gives its function back, with or without arguments of its own."""
    first = arguments.get("", 0)
    return Native(_passed_through) if first is None or isinstance(first, str | Unknown) else first


def _unknown_result(_: Arguments) -> Value:
    return Unknown("what the server gives")


class Server(Special):
    def __init__(
        self, machine: Expressions, maker: str, arguments: Arguments | None, subclass: Instance | None = None
    ) -> None:
        """Without `arguments`, how it is made is out of sight."""
        self._machine, self.maker, self.arguments, self.subclass = machine, maker, arguments, subclass
        self.made = event_now(machine)
        self.name = ""
        self.is_a_parameter = False
        self.has_a_rival = False
        self._after_a_run: tuple[Condition, ...] = ()
        self.steps: list[Step] = []
        self.runs: list[Event] = []
        self.handlers: list[Value] = []
        given = arguments or Arguments()
        for keyword, add in (
            ("resources", self._add_resource),
            ("middleware", self._add_middleware),
            ("extensions", self._add_extension),
        ):
            if (value := machine.force(given.get(keyword))) is not None:
                self._for_each(value, add)

    def _for_each(self, values: Value, add: Callable[[Arguments], Value]) -> None:
        items = self._machine.as_items(values)
        for value, conditions in [*items.entries, *([(Unknown(name_of(values)), ())] if items.is_open else [])]:
            depth = len(self._machine.state.branches)
            for condition in conditions:
                self._machine.state.open(condition)
            add(Arguments((value,)))
            self._machine.state.close(depth)

    def christen(self, name: str) -> None:
        self.name = self.name or name

    def rival(self) -> None:
        self.has_a_rival = True

    def interfere(
        self, how: Literal["middleware", "transform", "extension", "policy", "anything"], what: Value
    ) -> None:
        self.steps.append(Interference(event_now(self._machine), how, what))

    def escape(self, to: str) -> None:
        self.interfere("anything", f"the server is passed to {to}, which was not read")

    def assign(self, name: str) -> None:
        if name.lstrip("_") == "resource_security":
            self.interfere("policy", f"{name} is set afterwards")
        elif _CHANGES_READS.fullmatch(name) or name in ("_resource_manager", "_mcp_server", "_lowlevel_server"):
            self.interfere("anything", f"the server's {name} is replaced")

    def attribute(self, name: str) -> Value:
        methods: dict[str, Callable[[Arguments], Value]] = {
            "resource": self._resource,
            "add_resource": self._add_resource,
            "add_template": self._add_template,
            "add_resource_fn": lambda given: self.register("decorator", given.get("uri", 1), given, given.get("fn", 0)),
            "mount": partial(self._mount, copies=False),
            "import_server": partial(self._mount, copies=True),
            "add_middleware": self._add_middleware,
            "add_transform": lambda given: self.interfere("transform", self._machine.force(given.get("transform", 0))),
            "enable": partial(self._switch, name),
            "disable": partial(self._switch, name),
        }
        if name in methods:
            return Native(methods[name], self.escape, is_async=name == "import_server", needs=self.made.moment.in_force)
        if name in ("_resource_manager", "_mcp_server", "_lowlevel_server", "local_provider", "_local_provider"):
            return _Inside(self)
        if _RUNS.fullmatch(name):
            self.runs.append(event_now(self._machine))
            return Native(self._block if name == "run" else _unknown_result)
        if name.lstrip("_") == "resource_security":
            self.interfere("policy", f"{name} is reached afterwards")
        elif _CHANGES_READS.fullmatch(name) and not re.match("_?(?:read|get)_", name):
            self.interfere("anything", f"what {name} does is not followed")
        if name == "name" and self.arguments and isinstance(given := self.arguments.get("name", 0), str) and given:
            return str(given)
        return Native(_passed_through) if name in _DECORATORS else Native(_unknown_result, is_a_guess=True)

    def _block(self, arguments: Arguments) -> Value:
        self._after_a_run = (Condition(lambda: "it is registered although run() comes first"),)
        return _unknown_result(arguments)

    def register(
        self, kind: Kind, uri: Value, arguments: Arguments, handler: Value = None, event: Event | None = None
    ) -> Value:
        machine = self._machine
        signature = signature_of(machine, handler) if handler is not None else None
        now = event_now(machine)
        place = (event or now).place
        # Under a decorator of the project's own, the line to show is the handler's.
        is_stacked = False
        if signature and (decorators := getattr(signature.function.node, "decorator_list", ())):
            own = [place_of(each, signature.function.scope.module) for each in decorators]
            if place in own[:-1]:
                below = unparse(decorators[own.index(place) + 1])
                is_stacked = below.startswith(tuple(f"{self.name}.{each}" for each in ("resource", "tool", "prompt")))
            place = place if place in own else own[0]
        moment = now.moment._replace(in_force=now.moment.in_force + self._after_a_run)
        event = now._replace(place=place, moment=moment, files=now.files | {place.file})
        self.steps.append(Registration(event, kind, machine.force(uri), arguments, signature, is_stacked=is_stacked))
        self.handlers.append(handler)
        return handler

    def _resource(self, arguments: Arguments) -> Value:
        event, uri = event_now(self._machine), arguments.get("uri", 0, Unknown("no URI"))
        if signature_of(self._machine, uri):
            self.steps.append(Registration(event, "decorator", Unknown("a missing argument"), is_bare=True))
            return uri

        def decorate(given: Arguments) -> Value:
            return self.register("decorator", uri, arguments, given.get("fn", 0, Unknown("")), event)

        return Native(decorate, needs=self.made.moment.in_force)

    def _add_resource(self, arguments: Arguments) -> None:
        made = self._machine.force(arguments.get("resource", 0))
        made = made.base if isinstance(made, Instance) else made
        given = made.arguments if isinstance(made, Made) else Arguments()
        position = 1 if isinstance(made, Made) and made.maker.endswith("from_function") else None
        self.register("static", given.get("uri", position, Unknown(name_of(made))), given)

    def _add_template(self, arguments: Arguments) -> None:
        made = self._machine.force(arguments.get("template", 0))
        if isinstance(made, Made) and made.maker.endswith("from_function"):
            arguments = made.arguments
        uri = arguments.get("uri_template", 1, Unknown(name_of(made)))
        self.register("template", uri, arguments, arguments.get("fn", 0, Unknown("")))

    def _mount(self, arguments: Arguments, *, copies: bool) -> None:
        child = self._machine.force(arguments.get("server", 0))
        child = child.base if isinstance(child, Instance) else child
        prefix = self._machine.force(arguments.get("namespace", None, arguments.get("prefix", 1)))
        count = len(child.steps) if copies and isinstance(child, Server) else None
        prefix = Unknown("**") if arguments.is_open else prefix
        self.steps.append(Mount(event_now(self._machine), child, prefix, count, tuple(arguments.certain_keywords)))

    def _add_middleware(self, arguments: Arguments) -> None:
        self.interfere("middleware", self._machine.force(arguments.get("middleware", 0)))

    def _add_extension(self, arguments: Arguments) -> None:
        extension = self._machine.force(arguments.args[0])
        self.interfere("extension", extension)
        if isinstance(extension, Instance) and self._machine.holder_of(extension.kind, "resources"):
            self._for_each(
                self._machine.call(self._machine.attribute(extension, "resources"), Arguments()), self._add_binding
            )

    def _add_binding(self, arguments: Arguments) -> None:
        binding = self._machine.force(arguments.args[0])
        self._add_resource(binding.arguments if isinstance(binding, Made) else arguments)

    def _switch(self, name: str, arguments: Arguments) -> None:
        self.interfere("transform", Made(f"{name}.Visibility", arguments))


class _Inside(Special):
    """A part of a server through which resources can be added, or its reads replaced."""

    def __init__(self, server: Server) -> None:
        self._server = server

    def attribute(self, name: str) -> Value:
        if name == "add_request_handler":
            return Native(self._add_handler)
        if name == "read_resource":
            self._server.interfere("anything", "a handler of its own takes the server's reads")
        return self._server.attribute(name)

    def _add_handler(self, arguments: Arguments) -> None:
        if not isinstance(method := arguments.get("method", 0), str) or method == "resources/read":
            self.attribute("read_resource")

    def assign(self, name: str) -> None:
        self._server.assign(name)

    def escape(self, to: str) -> None:
        self._server.escape(to)
