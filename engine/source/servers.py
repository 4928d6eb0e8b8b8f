"""The servers that a file declares."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from engine import limits
from engine.handlers.enums import read_enums
from engine.model.diagnostic import Diagnostic
from engine.model.folder import DiskFolder, Folder, ImaginedFolder
from engine.model.policy import STRICT, UNCHECKED
from engine.model.spec import Doubt, ServerSpec
from engine.python_text import UnreadablePython, dotted_name, parse_python, unparse
from engine.source.declarations import Declarations, fixed_start, uri_of
from engine.source.dialects import dialect_note, dialect_of
from engine.source.handlers import defined_names
from engine.source.policies import UnknownPolicy, policy_of
from engine.source.scope import argument, called, makes_server, text_of
from engine.source.siblings import Siblings
from engine.source.walker import Site, Walker
from engine.wording import clip

_LOW_LEVEL = "UriTemplate"
Receiver = ast.Call | str
"""A server is identified by the call that makes it or, if that is out of sight, by its name."""


class SourceFile(NamedTuple):
    servers: dict[str, ServerSpec]
    """By the name of the variable that holds each."""
    notes: list[Diagnostic]
    files: list[Path]
    """The file and the siblings that were read for it."""


def read_source(source: str | bytes, path: Path | None = None) -> SourceFile:
    """Read a file's resources, or raise `UnreadablePython`. Without a path, no other file is looked at."""
    try:
        return _Reader(parse_python(source), path).read()
    except RecursionError:
        raise UnreadablePython("it is nested too deeply") from None


def _receiver(site: Site) -> Receiver:
    function = site.call.func
    if called(site.call) in ("parse", "Resource"):
        return _LOW_LEVEL
    if not isinstance(function, ast.Attribute):
        return "resource"
    return function.value if isinstance(function.value, ast.Call) else clip(unparse(function.value))


def _usable_enums(walkers: list[Walker]) -> dict[str, str]:
    """Leave unknown an Enum that Python would refuse, or whose name has two meanings."""
    sources: dict[str, set[str]] = {}
    for enum in (enum for walker in walkers for enum in walker.enums):
        sources.setdefault(enum.name, set()).add(enum.source)
    usable = {}
    for name, (source, *others) in sources.items():
        with suppress(UnreadablePython):
            if not others and read_enums(source):
                usable[name] = source
    return usable


class _Reader:
    def __init__(self, module: ast.Module, path: Path | None) -> None:
        self._module, self._siblings = module, Siblings()
        self._walker = self._siblings.walker(path)
        self._walker.walk_module(module)
        if (count := len(self._walker.sites)) > limits.RESOURCES:
            raise UnreadablePython(f"it declares {count:,} resources; the limit is {limits.RESOURCES:,}")
        walkers = [self._walker, *self._siblings.walkers.values()]
        self._names = {call: name for walker in walkers for call, name in walker.servers.items() if name}
        self._dialect = dialect_of(name for walker in walkers for name in walker.imports.names)
        self._enums = _usable_enums(walkers)
        # Pasted text is often a fragment, without its imports.
        self._defined = defined_names(module) if path else None
        self._folder: Folder = DiskFolder(str(path.parent)) if path else ImaginedFolder()
        self._notes: list[Diagnostic] = []
        self._declared: dict[Receiver, Declarations] = {}

    def _of(self, receiver: Receiver) -> Declarations:
        if receiver not in self._declared:
            self._declared[receiver] = Declarations(self._notes, self._enums, self._defined, self._folder)
        return self._declared[receiver]

    def read(self) -> SourceFile:
        made = [call for call in self._walker.servers if makes_server(call)]
        for constructor in made:
            given = argument(constructor, "resources")
            for item in given.elts if isinstance(given, ast.List | ast.Tuple) else filter(None, [given]):
                added = ast.Call(ast.Name("add_resource"), [item], [])
                self._of(constructor).add(Site(added, constructor.lineno, ""), strict_arguments=False)
        sites = self._walker.sites
        decorated = any(_receiver(site) != _LOW_LEVEL for site in sites)
        # Beside decorators, a bare UriTemplate is most likely there to expand links.
        low_level = not decorated or any(name.endswith(".Server") for name in self._walker.imports.names)
        for site in sorted(sites, key=lambda site: _receiver(site) == _LOW_LEVEL):
            if low_level or _receiver(site) != _LOW_LEVEL:
                self._of(_receiver(site)).add(site, strict_arguments=self._dialect is None)
        self._note_strays()
        elsewhere = self._declared_elsewhere()
        if elsewhere and made and not self._declared:
            self._of(made[0])

        servers: dict[str, ServerSpec] = {}
        for receiver, declarations in self._declared.items():
            label, server = self._server(receiver, declarations, elsewhere)
            servers[f"{label}_{len(servers) + 1}" if label in servers else label] = server
        resources = [resource for server in servers.values() for resource in server.resources]
        if self._dialect and resources:
            self._notes.append(Diagnostic("other-sdk", dialect_note(self._dialect, resources), line=1))
        notes = sorted(set(self._notes), key=lambda note: (note.line, note.message))
        return SourceFile(servers, notes, list(self._siblings.files))

    def _note_strays(self) -> None:
        """List each use of a server's `resource` that led to no registration, such as one inside `partial`."""
        named = {name: call for call, name in self._names.items() if makes_server(call)}
        followed = {site.call.lineno for site in self._walker.sites}
        for node in ast.walk(self._module):
            if (
                isinstance(node, ast.Attribute)
                and node.attr in ("resource", "_resource_manager")
                and node.lineno not in followed
            ):
                server = named.get(dotted_name(node.value).rpartition(".")[2])
                if server and node not in self._walker.skipped:
                    self._of(server).leave_out(f"This use of {unparse(node)} is not followed", None, node.lineno)

    def _declared_elsewhere(self) -> list[Doubt]:
        doubts = []
        for file, sibling in self._siblings.walkers.items():
            sites = [site for site in sibling.sites if called(site.call) == "resource"]
            if sites and sibling is not self._walker:
                line = self._walker.imports.lines.get(sibling.scope, 1)
                self._notes.append(
                    Diagnostic("assumption", f"{file.name} declares resources too; open it to see those.", line=line)
                )
                starts = dict.fromkeys(fixed_start(uri_of(site.call)) for site in sites)
                doubts += [Doubt(f"{file.name} declares such a resource", start, limits.RESOURCES) for start in starts]
        return doubts

    def _server(self, receiver: Receiver, declared: Declarations, elsewhere: list[Doubt]) -> tuple[str, ServerSpec]:
        line = next((resource.line for resource in declared.resources), None) or 1
        label = (receiver if isinstance(receiver, str) else self._names.get(receiver, "server")).rpartition(".")[2]
        name, security = label, STRICT
        if receiver == _LOW_LEVEL:
            declared.note(
                "assumption", "A low-level server checks and converts by hand, so only matching is predicted.", line
            )
            name, security = "low-level server", UNCHECKED
        elif isinstance(receiver, ast.Call) and makes_server(receiver):
            name = text_of(argument(receiver, "name", 0)) or label
            try:
                security = policy_of(receiver, "resource_security") or STRICT
            except UnknownPolicy as error:
                declared.doubt_policy(error, receiver.lineno, None)
        else:
            declared.note("assumption", f"How {label} is made is out of sight; the default policy is assumed.", line)
        resources, doubts = tuple(declared.resources), (*declared.doubts, *elsewhere)
        return label, ServerSpec(resources, name, security, declared.enums(declared.resources), self._folder, doubts)
