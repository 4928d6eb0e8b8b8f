"""Calls of a server with which its library would not let the program start."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.libraries.library import Library
from engine.model.spec import Place
from engine.source.holding import holding_for
from engine.source.servers import Event, Mount, Registration, Server
from engine.wording import listed


class Misuse(NamedTuple):
    code: str
    message: str
    place: Place
    is_certain: bool
    """It is not caught."""


def _not_taken(call: str, keywords: Iterable[str]) -> Iterator[str]:
    if refused := [f"{name}=" for name in keywords]:
        yield f"{call} does not take {listed(refused, 'or')}"


def _of_a_registration(step: Registration, library: Library) -> Iterator[str]:
    if step.is_bare:
        yield "@resource needs its URI"
    if step.is_stacked and library.api.decorators_give_objects:
        yield "@resource cannot go on top of another of the server's decorators, which gives no function"
    known = library.api.decorator_keywords
    yield from _not_taken("@resource", (name for name in step.arguments.certain_keywords if name not in known))


def _of_a_mount(step: Mount, library: Library) -> Iterator[str]:
    api = library.api
    if step.count is None and api.mount_keywords:
        yield from _not_taken("mount()", (name for name in step.keywords if name not in api.mount_keywords))
    elif step.count is None:
        yield "the server has no mount()"
    elif not api.imports_servers:
        yield "the server has no import_server()"


def _refused(server: Server, library: Library, seen: set[Server]) -> Iterator[tuple[str, str, Event]]:
    seen.add(server)
    api = library.api
    given = server.arguments.certain_keywords if server.arguments else ()
    for message in _not_taken(f"{api.server}()", (name for name in given if name in api.dropped_keywords)):
        yield "bad-call", message, server.made
    for step in server.steps:
        if isinstance(step, Registration) and step.kind == "decorator":
            yield from (("bad-decorator", message, step.event) for message in _of_a_registration(step, library))
        elif isinstance(step, Mount):
            yield from (("bad-call", message, step.event) for message in _of_a_mount(step, library))
            if isinstance(step.child, Server) and step.child not in seen:
                yield from _refused(step.child, library, seen)


def misuses(server: Server, library: Library) -> Iterator[Misuse]:
    if library.language != "python" or library.doubt:
        return
    holding = holding_for(server)
    for code, message, event in _refused(server, library, set()):
        # Where a condition leads to an error that nothing catches, a server that runs has not met it.
        if event.is_caught or all(each in holding or each.always_holds for each in event.moment.conditions):
            yield Misuse(code, message, event.place, not event.is_caught)
