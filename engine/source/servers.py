"""The servers that a file declares."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from engine import limits
from engine.handlers.enums import read_enums
from engine.libraries.catalogue import get_library
from engine.model.diagnostic import Diagnostic
from engine.model.folder import DiskFolder, Folder, ImaginedFolder
from engine.model.policy import STRICT, UNCHECKED
from engine.model.spec import Doubt, ServerSpec
from engine.python_text import UnreadablePython, dotted_name, parse_python, unparse
from engine.source.declarations import Declarations, fixed_start, hiding_keyword, uri_of
from engine.source.frameworks import Choice, choose_library, implied_imports
from engine.source.handlers import defined_names
from engine.source.policies import UnknownPolicy, policy_of
from engine.source.scope import argument, called, makes_server, text_of
from engine.source.siblings import Siblings
from engine.source.walker import Site, Walker
from engine.wording import clip

_LOW_LEVEL = "UriTemplate"
_ADDING = ("resource", "_resource_manager", "add_template", "add_resource_fn", "add_provider")
Receiver = ast.Call | str
"""A server is identified by the call that makes it or, if that is out of sight, by its name."""


class SourceFile(NamedTuple):
    servers: dict[str, ServerSpec]
    """By the name of the variable that holds each."""
    notes: list[Diagnostic]
    files: list[Path]
    """The file, its siblings that were read, and those that name its library's release."""


def read_source(source: str | bytes, path: Path | None = None, library: str | None = None) -> SourceFile:
    """Read a file's resources, or raise `UnreadablePython`. Without a path, no other file is looked at.

    `library` overrides what its imports and requirements say.
    """
    try:
        return _Reader(parse_python(source), path, library).read()
    except RecursionError:
        raise UnreadablePython("it is nested too deeply") from None


def _receiver(site: Site) -> Receiver:
    function = site.call.func
    if called(site.call) in ("parse", "Resource"):
        return _LOW_LEVEL
    if not isinstance(function, ast.Attribute):
        return "resource"
    return function.value if isinstance(function.value, ast.Call) else clip(unparse(function.value))


def _last_name(node: ast.expr) -> str:
    return dotted_name(node).rpartition(".")[2]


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
    def __init__(self, module: ast.Module, path: Path | None, library: str | None) -> None:
        self._module, self._siblings = module, Siblings()
        self._path, self._override = path, library
        self._walker = self._siblings.walker(path)
        self._walker.walk_module(module)
        if (count := len(self._walker.sites)) > limits.RESOURCES:
            raise UnreadablePython(f"it declares {count:,} resources; the limit is {limits.RESOURCES:,}")
        walkers = [self._walker, *self._siblings.walkers.values()]
        self._names = {call: name for walker in walkers for call, name in walker.servers.items() if name}
        self._imported = {name for walker in walkers for name in walker.imports.names}
        self._imported.update(implied_imports(module))
        self._choices: dict[str, Choice] = {}
        self._enums = _usable_enums(walkers)
        # Pasted text is often a fragment, without its imports.
        self._defined = defined_names(module) if path else None
        self._folder: Folder = DiskFolder(str(path.parent)) if path else ImaginedFolder()
        self._notes: list[Diagnostic] = []
        self._declared: dict[Receiver, Declarations] = {}

    def _choice(self, receiver: Receiver) -> Choice:
        maker = dotted_name(receiver.func) if isinstance(receiver, ast.Call) else ""
        if maker not in self._choices:
            given = self._override
            self._choices[maker] = Choice(given) if given else choose_library(maker, self._imported, self._path)
        return self._choices[maker]

    def _of(self, receiver: Receiver) -> Declarations:
        if receiver not in self._declared:
            library = get_library(self._choice(receiver).library)
            self._declared[receiver] = Declarations(self._notes, self._enums, self._defined, self._folder, library)
        return self._declared[receiver]

    def read(self) -> SourceFile:
        made = [call for call in self._walker.servers if makes_server(call)]
        for constructor in made:
            given = argument(constructor, "resources")
            for item in given.elts if isinstance(given, ast.List | ast.Tuple) else filter(None, [given]):
                added = ast.Call(ast.Name("add_resource"), [item], [])
                self._of(constructor).add(Site(added, constructor.lineno, ""))
        sites = self._walker.sites
        decorated = any(_receiver(site) != _LOW_LEVEL for site in sites)
        # Beside decorators, a bare UriTemplate is most likely there to expand links.
        low_level = not decorated or any(name.endswith(".Server") for name in self._walker.imports.names)
        for site in sorted(sites, key=lambda site: _receiver(site) == _LOW_LEVEL):
            if low_level or _receiver(site) != _LOW_LEVEL:
                self._of(_receiver(site)).add(site)
        for constructor in made:
            if get_library(self._choice(constructor).library).doubt and "esource" in unparse(constructor):
                self._of(constructor)
        self._note_strays()
        elsewhere = self._declared_elsewhere()
        if elsewhere and made and not self._declared:
            self._of(made[0])

        servers: dict[str, ServerSpec] = {}
        for receiver, declarations in self._declared.items():
            label, server = self._server(receiver, declarations, elsewhere)
            servers[f"{label}_{len(servers) + 1}" if label in servers else label] = server
        deciding = [file for choice in self._choices.values() for file in choice.files if file.is_file()]
        notes = sorted(set(self._notes), key=lambda note: (note.line is None, note.line or 0, note.message))
        return SourceFile(servers, notes, [*self._siblings.files, *deciding])

    def _note_strays(self) -> None:
        """List each use of a server that adds resources in a way that is not followed, as `partial` or `mount` do."""
        named = {name: call for call, name in self._names.items() if makes_server(call)}
        followed = {site.call.lineno for site in self._walker.sites}
        for node in ast.walk(self._module):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and named:
                parent, *children = (named.get(_last_name(each)) for each in (node.func.value, *node.args))
                if parent and node.func.attr in get_library(self._choice(parent).library).api.mounting_methods:
                    for server in filter(None, (parent, *children)):
                        self._of(server).doubt_all_reads(f"{node.func.attr}() is not followed", node.lineno)
            elif isinstance(node, ast.Attribute) and node.attr in _ADDING and node.lineno not in followed:
                owner = named.get(_last_name(node.value))
                if owner and node not in self._walker.skipped:
                    self._of(owner).leave_out(f"This use of {unparse(node)} is not followed", None, node.lineno)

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
        name, security, masks_errors, library = label, STRICT, False, declared.library
        if receiver == _LOW_LEVEL:
            name, security = "low-level server", UNCHECKED
            if library.api.has_lowlevel_form:
                only = "A low-level server checks and converts by hand, so only matching is predicted."
                declared.note("assumption", only, line)
            else:
                declared.doubt_all_reads(f"a low-level server of {library.subject} routes by its own code", line)
        elif isinstance(receiver, ast.Call) and makes_server(receiver):
            name = text_of(argument(receiver, "name", 0)) or label
            masking = argument(receiver, "mask_error_details")
            masks_errors = isinstance(masking, ast.Constant) and masking.value is True
            _doubt_settings(receiver, declared)
            try:
                security = policy_of(receiver, "resource_security", library) or STRICT
            except UnknownPolicy as error:
                declared.doubt_policy(error, receiver.lineno, None)
        elif library.has_rules and not library.doubt:
            declared.note("assumption", f"How {label} is made is out of sight; the default policy is assumed.", line)
        if conflict := self._choice(receiver).conflict:
            declared.note("wrong-release", f"{conflict}.", 1)
            declared.doubts.append(Doubt(conflict, all_reads=True))
        if assumption := self._choice(receiver).assumption:
            self._notes.append(Diagnostic("library", assumption))
        return label, ServerSpec(
            resources=tuple(declared.resources),
            name=name,
            security=security,
            enums=declared.enums(declared.resources),
            folder=self._folder,
            doubts=(*declared.doubts, *elsewhere),
            library=library.name,
            masks_errors=masks_errors,
        )


def _doubt_settings(constructor: ast.Call, declared: Declarations) -> None:
    keyword = hiding_keyword(constructor, declared.library)
    if len({each.template for each in declared.resources}) < len(declared.resources):
        keyword = keyword or next((k.arg for k in constructor.keywords if (k.arg or "").startswith("on_dup")), None)
    if keyword:
        declared.doubt_all_reads(f"what {keyword}= does is not modelled", constructor.lineno)
