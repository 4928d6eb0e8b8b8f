"""What a program did with one server, as resources, with a note and a doubt for all that is not certain."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from engine.handlers.enums import read_enums
from engine.handlers.signature import UNDEFINED
from engine.libraries.library import Library
from engine.model.diagnostic import Diagnostic
from engine.model.folder import Folder
from engine.model.policy import STRICT, UNCHECKED, ResourceSecurity
from engine.model.spec import Doubt, Origin, Place, ResourceSpec, ServerSpec
from engine.python_text import UnreadablePython
from engine.routing.resource import compile_resource
from engine.source.handlers import Signature
from engine.source.holding import Starts, holding_for
from engine.source.interference import doubt_from, overridden_read
from engine.source.policies import OwnPolicy, UnknownPolicy, policy_of
from engine.source.python.program import Program
from engine.source.python.values import Arguments, Condition, Unknown, Written, name_of, start_of
from engine.source.roots import joins_safely, root_of
from engine.source.servers import Interference, Mount, Registration, Server, Step
from engine.wording import clip, listed

_SCHEME = re.compile(r"^[^:]+://")
_UNQUOTED = re.compile(r"unquote\((\w+)\)")
_PLAIN_PREFIX = re.compile(r"[a-z0-9_-]*")


class _LeftOut(Exception):
    pass


class _Within(NamedTuple):
    """How the server whose steps are being gone through hangs in the one that is declared."""

    taken_to_hold: frozenset[Condition]
    prefixes: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    group: str = ""
    policy: ResourceSecurity | None = None
    parents: tuple[Server, ...] = ()

    def prefixed(self, uri: str) -> str:
        prefix = "".join(f"{each}/" for each in self.prefixes if each)
        return _SCHEME.sub(lambda scheme: scheme[0] + prefix, uri)


class Declarations:
    def __init__(self, machine: Program, server: Server, library: Library, folder: Folder, root: str) -> None:
        """Files are named from `root`."""
        self._machine, self._server, self._library, self._folder, self._root = machine, server, library, folder, root
        self.notes: list[Diagnostic] = []
        self.files = set(server.made.files).union(*(run.files for run in server.runs))
        self._starts = Starts(machine, server)
        self._resources: list[ResourceSpec] = []
        self._doubts: list[Doubt] = []
        self._enums: dict[str, str] = {}
        self._seen: set[tuple[object, ...]] = set()

    def _where(self, place: Place) -> str:
        return f"{os.path.basename(place.file)}:{place.line}" if place.file else f"line {place.line}"

    def note(self, code: str, message: str, place: Place) -> None:
        self.notes.append(Diagnostic(code, message, line=place.line, file=place.file or None))

    def doubt_all_reads(self, reason: str, place: Place) -> None:
        self.note("unresolved", f"Every read is unknown: {reason}.", place)
        self._doubts.append(Doubt(f"{reason} ({self._where(place)})", all_reads=True))

    def fail_to_start(self, code: str, reason: str, place: Place) -> None:
        self.note(code, f"{reason}.", place)
        self._doubts.append(Doubt(f"{reason} ({self._where(place)})", all_reads=True))

    def _doubt_policy(self, reason: str, place: Place, template: str | None) -> None:
        self.note("unresolved", f"The policy is not known: {reason}.", place)
        self._doubts.append(Doubt(f"the policy at {self._where(place)} is unresolved", policy=True, template=template))

    def spec(self, strays: Sequence[Server] = (), *, is_low_level: bool = False) -> ServerSpec:
        """`strays` have resources that may be this server's."""
        server, holding = self._server, holding_for(self._server)
        policy = UNCHECKED if is_low_level else self._settings(server)
        if server.arguments is None or is_low_level:  # Whoever has it is taken to call what registers on it.
            holding |= {c for step in server.steps for c in step.event.moment.conditions if c.is_entry}
        self._take(server.steps, _Within(holding, parents=(server,)))
        for stray in strays:
            same = Condition(lambda name=stray.name: f"{name} is this server", is_entry=True)  # type: ignore[misc]
            self._take(stray.steps, _Within(holding, conditions=(same,)))
        given = server.arguments or Arguments()
        name = self._machine.force(given.get("name", 0))
        return ServerSpec(
            resources=self._with_origins(),
            name=str(name) if isinstance(name, str) else server.name or "server",
            security=policy,
            enums=self._enum_text(self._enums.values()),
            folder=self._folder,
            doubts=tuple(dict.fromkeys(self._doubts)),
            library=self._library.name,
            masks_errors=given.get("mask_error_details") is True,
        )

    def _with_origins(self) -> tuple[ResourceSpec, ...]:
        origins = [each.origin for each in self._resources if each.origin]
        uses, has_several = (
            Counter(each.literal for each in origins),
            len({each.file for each in origins} | self.files) > 1,
        )

        def final(origin: Origin) -> Origin:
            label = os.path.relpath(origin.file, self._root) if has_several else ""
            return origin._replace(label=label, literal=origin.literal if uses[origin.literal] == 1 else None)

        return tuple(each._replace(origin=each.origin and final(each.origin)) for each in self._resources)

    def _settings(self, server: Server) -> ResourceSecurity:
        """Go through how a server is made, and give its policy."""
        place, given = server.made.place, server.arguments or Arguments()
        if server.subclass and (method := overridden_read(self._machine, server.subclass)):
            self.doubt_all_reads(f"{name_of(server.subclass)} overrides {method}()", place)
        keyword = self._hiding_keyword(given, but=("auth", "version"))
        uris = [step.uri for step in server.steps if isinstance(step, Registration) and isinstance(step.uri, str)]
        if len(set(uris)) < len(uris):
            keyword = keyword or next((name for name in given.keywords if name.startswith("on_dup")), None)
        if keyword:
            self.doubt_all_reads(f"what {keyword}= does is not modelled", place)
        elif given.is_open and self._library.api.hiding_keywords:
            self.doubt_all_reads("the server's ** arguments are not known", place)
        try:
            return policy_of(self._machine, given, "resource_security", self._library) or STRICT
        except OwnPolicy as error:
            self.doubt_all_reads(str(error), place)
        except UnknownPolicy as error:
            self._doubt_policy(str(error), place, None)
        return STRICT

    def _hiding_keyword(self, arguments: Arguments, but: Sequence[str] = ()) -> str | None:
        hiding = (name for name in self._library.api.hiding_keywords if name not in but)
        return next((name for name in hiding if all(arguments.get(name) is not each for each in (None, True))), None)

    def _take(self, steps: Sequence[Step], within: _Within) -> None:
        has_tags = any(isinstance(step, Registration) and "tags" in step.arguments.keywords for step in steps)
        for step in steps:
            if isinstance(step, Interference):
                if step.how == "policy":
                    self._doubt_policy(str(step.what), step.event.place, None)
                elif reason := doubt_from(self._machine, step, has_tags=has_tags):
                    self.doubt_all_reads(reason, step.event.place)
                continue
            self.files |= step.event.files
            holding = within.taken_to_hold - self._starts.needed_for(step.event)
            own = (each for each in step.event.moment.conditions if each not in holding)
            here = within._replace(conditions=tuple(dict.fromkeys([*within.conditions, *own])))
            if isinstance(step, Mount):
                self._mount(step, here)
            elif (
                isinstance(step.uri, Unknown)
                and step.uri.options
                and all(isinstance(each, str) for each in step.uri.options)
            ):
                for option in step.uri.options:
                    chosen = (*here.conditions, self._machine.being(step.uri, option))
                    self._register(step, option, here._replace(conditions=chosen))
            else:
                self._register(step, step.uri, here)

    def _mount(self, mount: Mount, within: _Within) -> None:
        child, place, prefix = mount.child, mount.event.place, mount.prefix or ""
        is_plain = isinstance(prefix, str) and _PLAIN_PREFIX.fullmatch(prefix)
        if not isinstance(child, Server) or child in within.parents or not is_plain:
            self.doubt_all_reads("the server that is mounted, or its prefix, is not known", place)
            return
        library = self._library
        conditions = within.conditions
        if library.release != library.newest_release:
            like = f"{library.subject} mounts a server as {library.newest_release} does"
            conditions = (*conditions, Condition(lambda: like))
        inner = _Within(
            within.taken_to_hold | holding_for(child),
            (*within.prefixes, str(prefix)),
            conditions,
            f"mounted at {self._where(place)} as {within.prefixed('//')}{prefix}",
            self._settings(child),
            (*within.parents, child),
        )
        self._take(child.steps[: mount.count], inner)

    def _register(self, step: Registration, uri: object, within: _Within) -> None:
        place = step.event.place
        assumptions = [each.describe() for each in within.conditions if not each.always_holds]
        group = within.group or " and ".join(each.describe() for each in within.conditions if each.is_entry)
        try:
            spec = self._resource(step, uri, within, assumptions)
        except _LeftOut as reason:
            self.note("unresolved", f"{reason}, so this resource is left out.", place)
            # A static resource wins wherever it stands.
            is_a_template = step.kind == "template" or "{" in start_of(uri) or _takes_values(step.signature)
            position = len(self._resources) if is_a_template and not group else 0
            start = within.prefixed(start_of(uri)).partition("{")[0]
            self._doubts.append(Doubt(f"the resource at {self._where(place)} is unresolved", start, position))
            return
        if (
            step.event.is_caught
            and compile_resource(spec, self._library, self._enum_text(self._enums.values())).refusals
        ):
            refusal = f"{self._library.subject} refuses {clip(spec.template, 60)}"
            self.doubt_all_reads(f"{refusal}, and what the code does about that error is not followed", place)
            return
        spec = spec._replace(
            assumption=listed(dict.fromkeys(assumptions), limit=4), group=group, mounted=len(within.parents) > 1
        )
        # A function that is called twice in one way registers nothing new.
        if (key := (spec._replace(assumption=""), bool(spec.assumption))) not in self._seen:
            self._seen.add(key)
            self._resources.append(spec)
            if spec.assumption:
                self.note(
                    "assumption", f"Reads of {clip(spec.template, 80)} depend on whether {spec.assumption}.", place
                )

    def _resource(self, step: Registration, uri: object, within: _Within, assumptions: list[str]) -> ResourceSpec:
        """Describe a resource, adding to the assumptions; or raise `_LeftOut`."""
        place = step.event.place
        if not isinstance(uri, str) or (step.kind == "static" and "{" in uri):
            raise _LeftOut(f"The URI depends on {clip(name_of(uri), 80)}, which is only known when the code runs")
        template = within.prefixed(str(uri))
        literal = uri.place if isinstance(uri, Written) and template == uri else None
        body = step.signature.function.text if step.signature else ""
        origin = Origin(place.file, "", literal, frozenset(_UNQUOTED.findall(body)))
        spec = ResourceSpec(template, lowlevel=step.kind in ("parsed", "listed"), line=place.line, origin=origin)
        if keyword := self._hiding_keyword(step.arguments):
            assumptions.append(f"{keyword}= lets it be read")
        elif step.arguments.is_open and self._library.api.hiding_keywords:
            assumptions.append("its ** arguments let it be read")
        if step.kind == "listed" and not compile_resource(spec, self._library).works:
            raise _LeftOut(f"How the server matches {clip(template, 60)} is its own affair")
        if step.kind not in ("decorator", "template"):
            return spec
        if step.signature is None:
            raise _LeftOut("The handler is not one function that is defined in sight")
        spec = self._with_handler(spec, step.signature, assumptions)
        try:
            return spec._replace(
                security=policy_of(self._machine, step.arguments, "security", self._library) or within.policy
            )
        except OwnPolicy as error:
            assumptions.append(str(error).replace("decides by its own code", "decides as the default one does"))
        except UnknownPolicy as error:
            self._doubt_policy(str(error), place, template)
        return spec

    def _with_handler(self, spec: ResourceSpec, signature: Signature, assumptions: list[str]) -> ResourceSpec:
        if any(self._enums.setdefault(name, source) != source for name, source in signature.enums.items()):
            raise _LeftOut("Two of the server's Enums have one name")
        spec, library = spec._replace(handler=signature.text), self._library
        if f"{UNDEFINED}." in signature.text and not (
            library.registration and library.registration.reads_all_annotations
        ):
            raise _LeftOut("An annotation names something that does not exist when the code runs")
        if not (signature.assumption or signature.has_unknown_names or joins_safely(signature.function)):
            return spec
        resource = compile_resource(spec, library, self._enum_text(signature.enums.values()))
        if signature.assumption:
            if resource.refusals and not resource.tree.problems:
                raise _LeftOut(f"It is not known whether {signature.assumption}")
            assumptions.append(signature.assumption)
        for parameter in resource.handler.unknowns if resource.handler else ():
            if parameter not in resource.injected:
                assumptions.append(f"pydantic takes {clip(parameter.unknown)} as a type")
        if not joins_safely(signature.function):
            return spec
        root = root_of(self._machine, signature.function, resource, self._folder)
        return spec._replace(root=root, joins_safely=root is None)

    def _enum_text(self, sources: Iterable[str]) -> str:
        """Leave unknown an Enum that Python would refuse."""
        usable = []
        for source in sources:
            with suppress(UnreadablePython):
                usable += [source] if read_enums(source) else []
        return "\n".join(usable)


def _takes_values(signature: Signature | None) -> bool:
    return signature is not None and bool(re.search(r"\((?!\)|ctx|context)\w+(?:: \w+)?[,)]", signature.text))
