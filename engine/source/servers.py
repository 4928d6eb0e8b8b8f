"""The servers that a file declares, and all that could not be resolved."""

import ast
import re
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from engine import limits
from engine.analysis.diagnostic import Diagnostic
from engine.handlers.enums import read_enums
from engine.python_text import UnreadablePython, dotted_name, parse_python
from engine.routing.resource import compile_resource
from engine.routing.spec import ResourceSpec, ServerSpec
from engine.security.rules import STRICT, UNCHECKED, ResourceSecurity
from engine.security.sandbox import DiskFolder, ImaginedFolder
from engine.source.dialects import dialect_note
from engine.source.handlers import joins_safely, root_of, signature_of
from engine.source.scope import Function, TooComplex, argument, called, text_of
from engine.source.siblings import Siblings
from engine.source.walker import Site, Walker
from engine.wording import clip


class SourceFile(NamedTuple):
    servers: dict[str, ServerSpec]
    """By the name of the variable that holds each."""
    notes: list[Diagnostic]
    files: list[Path]
    """The file and the siblings that were read for it."""


class _Unresolved(Exception):
    pass


def read_source(source: str | bytes, path: Path | None = None) -> SourceFile:
    """Read a file's resources, or raise `UnreadablePython`. Without a path, no other file is looked at."""
    siblings = Siblings()
    walker = siblings.walker(path)
    try:
        walker.walk_module(parse_python(source))
        if len(walker.sites) > limits.RESOURCES:
            raise UnreadablePython(f"it declares {len(walker.sites):,} resources; the limit is {limits.RESOURCES:,}")
        collector = _Collector(walker, [walker, *siblings.walkers.values()], path)
        for file, sibling in siblings.walkers.items():
            if sibling.declares_resources and (line := walker.imported_on.get(sibling.scope)):
                collector.note("assumption", f"{file.name} declares resources too; open it to see those.", line)
    except RecursionError:
        raise UnreadablePython("it is nested too deeply") from None
    return SourceFile(
        collector.servers, sorted(set(collector.notes), key=lambda d: (d.line, d)), list(siblings.walkers)
    )


class _Collector:
    def __init__(self, walker: Walker, walkers: list[Walker], path: Path | None) -> None:
        self.notes: list[Diagnostic] = []
        self._names = {call: name for each in walkers for call, name in each.server_names.items()}
        self._enums = self._usable_enums(walkers)
        grouped: dict[ast.expr | str, list[ResourceSpec]] = {}
        for constructor in walker.constructors:
            if listed := argument(constructor, "resources"):
                items = listed.elts if isinstance(listed, ast.List | ast.Tuple) else [listed]
                grouped[constructor] = [r for item in items if (r := self._static(item, constructor.lineno))]
        # A function that is called twice in the same way registers nothing new.
        seen: set[tuple[object, ResourceSpec]] = set()
        for site in walker.sites:
            receiver = self._receiver(site)
            if (resource := self._resource(site)) and (receiver, resource) not in seen:
                seen.add((receiver, resource))
                grouped.setdefault(receiver, []).append(resource)

        folder = DiskFolder(str(path.parent)) if path else ImaginedFolder()
        self.servers: dict[str, ServerSpec] = {}
        for receiver, resources in grouped.items():
            label, name, security = self._server(receiver, resources)
            label += f"@{resources[0].line}" * (label in self.servers and bool(resources))
            self.servers[label] = ServerSpec(tuple(resources), name, security, self._used_enums(resources), folder)
        everything = [resource for resources in grouped.values() for resource in resources]
        if everything and (note := dialect_note([name for each in walkers for name in each.imported], everything)):
            self.note("other-sdk", note, 1)

    def note(self, code: str, message: str, line: int | None) -> None:
        self.notes.append(Diagnostic(code, message, line=line or 1))

    @staticmethod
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

    def _used_enums(self, resources: list[ResourceSpec]) -> str:
        words = {word for resource in resources for word in re.findall(r"\w+", resource.handler or "")}
        return "\n".join(source for name, source in self._enums.items() if name in words)

    @staticmethod
    def _receiver(site: Site) -> ast.expr | str:
        """Identify a server by the call that makes it or, if that is out of sight, by its name."""
        function = site.call.func
        if called(site.call) == "parse" or not isinstance(function, ast.Attribute):
            return "UriTemplate" if called(site.call) == "parse" else "resource"
        return function.value if isinstance(function.value, ast.Call) else clip(ast.unparse(function.value))

    def _server(self, receiver: ast.expr | str, resources: list[ResourceSpec]) -> tuple[str, str, ResourceSecurity]:
        line = resources[0].line if resources else 1
        if receiver == "UriTemplate":
            self.note(
                "assumption", "A low-level server checks and converts by hand, so only matching is predicted.", line
            )
            return "UriTemplate", "low-level server", UNCHECKED
        label = receiver if isinstance(receiver, str) else self._names.get(receiver, "server")
        label = label.rpartition(".")[2]
        if not isinstance(receiver, ast.Call) or called(receiver) not in ("MCPServer", "FastMCP"):
            self.note("assumption", f"How {label} is made is out of sight; the default policy is assumed.", line)
            return label, label, STRICT
        name = text_of(argument(receiver, "name", 0)) or label
        try:
            return label, name, _policy(receiver, "resource_security") or STRICT
        except _Unresolved as error:
            self.note("unresolved", f"{error} The default policy stands in for it.", receiver.lineno)
            return label, name, STRICT

    def _static(self, node: ast.expr | None, line: int) -> ResourceSpec | None:
        uri = text_of(argument(node, "uri")) if isinstance(node, ast.Call) else None
        if uri is None or "{" in uri:
            self.note("unresolved", "This resource object's URI is not a plain constant; it is left out.", line)
            return None
        return ResourceSpec(uri, line=line)

    def _resource(self, site: Site) -> ResourceSpec | None:
        line, kind = site.written.lineno, called(site.call)
        if kind in ("add_resource", "add_template"):
            return self._static(argument(site.call, "resource", 0), line)
        try:
            uri = argument(site.call, "template" if kind == "parse" else "uri", 0)
            if uri is None:
                raise _Unresolved('No URI is given; write @mcp.resource("scheme://…").')
            if (template := text_of(uri)) is None:
                raise _Unresolved(f"The URI {clip(ast.unparse(uri), 80)} is only known when the file runs.")
            spec = ResourceSpec(template, lowlevel=kind == "parse", line=line)
            if kind != "parse":
                if site.function is None:
                    raise _Unresolved(f"The handler of {clip(template, 80)} is not a function defined in sight.")
                spec = self._with_handler(spec._replace(security=_policy(site.call, "security")), site, site.function)
        except (_Unresolved, TooComplex) as error:
            self.note("unresolved", f"{str(error) or 'The signature is too large.'} This resource is left out.", line)
            return None
        if site.conditional:
            self.note("assumption", f"{clip(template, 80)} is registered under a condition, taken to hold.", line)
        return spec

    def _with_handler(self, spec: ResourceSpec, site: Site, function: Function) -> ResourceSpec:
        spec = spec._replace(handler=signature_of(function))
        for wrapper in site.wrappers:
            self.note("assumption", f"@{clip(ast.unparse(wrapper))} is taken to keep the signature.", wrapper.lineno)
        if joins_safely(function):
            spec = spec._replace(root=root_of(function, compile_resource(spec, self._used_enums([spec]))))
            if spec.root is None:
                self.note(
                    "assumption",
                    "The handler's use of safe_join is not followed; it may still refuse a path.",
                    spec.line,
                )
        return spec


def _policy(call: ast.Call, keyword: str) -> ResourceSecurity | None:
    node = argument(call, keyword)
    if node is None and any(each.arg is None for each in call.keywords):
        raise _Unresolved(f"The ** arguments may hold {keyword}=.")
    if node is None or (isinstance(node, ast.Constant) and node.value is None):
        return None
    if dotted_name(node).endswith("DEFAULT_RESOURCE_SECURITY"):
        return STRICT
    try:
        if isinstance(node, ast.Call) and called(node) == "ResourceSecurity":
            given = dict(zip((field.name for field in fields(ResourceSecurity)), node.args, strict=False))
            given |= {each.arg or "**": each.value for each in node.keywords}
            return ResourceSecurity(**{name: _setting(name, value) for name, value in given.items()})
    except (ValueError, TypeError):
        pass
    raise _Unresolved(f"{keyword}={clip(ast.unparse(node), 80)} is only known when the file runs.")


def _setting(name: str, node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and dotted_name(node.func) in ("set", "frozenset"):
        node = node.args[0] if node.args else ast.Tuple([])
    value = ast.literal_eval(node)
    if name != "exempt_params":
        return bool(value)
    if isinstance(value, str) or not all(isinstance(each, str) for each in value):
        raise TypeError
    return value
