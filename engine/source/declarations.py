"""One server's registrations as resources, with a note and a doubt for all that cannot be resolved."""

import ast
import re
from collections.abc import Container, Mapping

from engine.libraries.library import Library
from engine.model.diagnostic import Diagnostic
from engine.model.folder import Folder
from engine.model.spec import Doubt, ResourceSpec
from engine.python_text import unparse
from engine.routing.resource import compile_resource
from engine.source.handlers import signature_of
from engine.source.policies import UnknownPolicy, policy_of
from engine.source.resolver import TooComplex, known_start
from engine.source.roots import joins_safely, root_of
from engine.source.scope import Function, argument, called, makes_server, text_of
from engine.source.walker import Site
from engine.wording import clip, listed


class _LeftOut(Exception):
    pass


def uri_of(call: ast.expr | None) -> ast.expr | None:
    if not isinstance(call, ast.Call):
        return None
    if called(call) == "add_resource":
        return uri_of(argument(call, "resource", 0))
    return (
        argument(call, "template", 0)
        if called(call) == "parse"
        else argument(call, "uri", 0 if called(call) == "resource" else None)
    )


def hiding_keyword(call: ast.Call, library: Library) -> str | None:
    """Name an argument with which a resource may not be served. A server's `auth` and `version` are others."""
    harmless = ("auth", "version") if makes_server(call) else ()
    for each in call.keywords:
        is_default = isinstance(each.value, ast.Constant) and each.value.value in (None, True)
        if each.arg in library.api.hiding_keywords and each.arg not in harmless and not is_default:
            return each.arg
    return None


def fixed_start(uri: ast.expr | None) -> str:
    """Give the text that every URI of a template starts with, as far as it is known."""
    return known_start(uri).partition("{")[0] if uri else ""


class Declarations:
    def __init__(
        self,
        notes: list[Diagnostic],
        enums: Mapping[str, str],
        defined: Container[str] | None,
        folder: Folder,
        library: Library,
    ) -> None:
        self._folder, self.library = folder, library
        self.resources: list[ResourceSpec] = []
        self.doubts: list[Doubt] = []
        self._notes, self._enums, self._defined = notes, enums, defined
        self._seen: set[ResourceSpec] = set()
        self._conditional: set[str] = set()

    def note(self, code: str, message: str, line: int) -> None:
        self._notes.append(Diagnostic(code, message, line=line))

    def enums(self, resources: list[ResourceSpec]) -> str:
        words = {word for resource in resources for word in re.findall(r"\w+", resource.handler or "")}
        return "\n".join(source for name, source in self._enums.items() if name in words)

    def leave_out(self, reason: str, uri: ast.expr | None, line: int) -> None:
        self.note("unresolved", f"{reason}, so this resource is left out.", line)
        self.doubts.append(Doubt(f"the resource at line {line} is unresolved", fixed_start(uri), len(self.resources)))

    def doubt_policy(self, error: UnknownPolicy, line: int, template: str | None) -> None:
        self.note("unresolved", f"The policy is not known: {error}.", line)
        self.doubts.append(Doubt(f"the policy at line {line} is unresolved", policy=True, template=template))

    def doubt_all_reads(self, reason: str, line: int) -> None:
        self.note("assumption", f"Every read is unknown: {reason}.", line)
        self.doubts.append(Doubt(f"{reason} (line {line})", all_reads=True))

    def _refused_arguments(self, call: ast.Call) -> list[str]:
        given = [each.arg for each in call.keywords if each.arg]
        known = self.library.api.decorator_keywords
        refused = [name for name in given if known and name not in known]
        if "security" in given and not self.library.has_rules:
            refused.append("security")
        return [*(f"{name}=" for name in refused), *(["a second positional argument"] if len(call.args) > 1 else [])]

    def add(self, site: Site) -> None:
        try:
            spec = self._spec(site)
        except (_LeftOut, TooComplex) as reason:
            self.leave_out(str(reason) or "The signature is too large", uri_of(site.call), site.line)
            return
        if (
            called(site.call) == "resource"
            and not self.library.doubt
            and (refused := self._refused_arguments(site.call))
        ):
            message = f"On {self.library.subject}, @resource does not take {listed(refused, 'or')}; the import fails."
            self.note("bad-decorator", message, site.line)
        # A function called twice in one way registers nothing new, and of two branches the first is taken to run.
        if spec in self._seen or (site.assumed and spec.template in self._conditional):
            return
        self._seen.add(spec)
        self.resources.append(spec)
        if site.assumed and called(site.call) == "resource":
            self._conditional.add(spec.template)
            self.note("assumption", f"{clip(spec.template, 80)} is included: {site.assumed}.", site.line)

    def _spec(self, site: Site) -> ResourceSpec:
        uri, kind = uri_of(site.call), called(site.call)
        if uri is None:
            raise _LeftOut("No URI is in sight")
        if (template := text_of(uri)) is None or (kind not in ("resource", "parse") and "{" in template):
            raise _LeftOut(f"The URI {clip(unparse(uri), 80)} is only known when the file runs")
        spec = ResourceSpec(template, lowlevel=kind == "parse", line=site.line)
        if kind != "resource":
            return spec
        if keyword := hiding_keyword(site.call, self.library):
            raise _LeftOut(f"What {keyword}= does to it is not modelled")
        if site.function is None:
            raise _LeftOut("The handler is not one function that is defined in sight")
        for written, wrapper in site.wrappers:
            name = clip(unparse(written))
            if isinstance(wrapper, Function) and _hides_signature(wrapper):
                raise _LeftOut(f"@{name} hides the handler's signature, for want of functools.wraps")
            self.note("assumption", f"@{name} is taken to keep the signature.", written.lineno)
        spec = spec._replace(handler=signature_of(site.function, self._defined))
        if joins_safely(site.function):
            spec = spec._replace(
                root=root_of(
                    site.function,
                    compile_resource(spec, self.library, self.enums([spec])),
                    self._folder,
                )
            )
            if spec.root is None:
                spec = spec._replace(joins_safely=True)
                self.note(
                    "assumption", "The handler's safe_join is not followed; it may still refuse a path.", site.line
                )
        try:
            return spec._replace(security=policy_of(site.call, "security", self.library))
        except UnknownPolicy as error:
            self.doubt_policy(error, site.line, template)
            return spec


def _hides_signature(decorator: Function) -> bool:
    inner = list(ast.walk(decorator.node))[1:]
    catches_all = any(isinstance(node, ast.arguments) and node.kwarg for node in inner[1:])
    return catches_all and not re.search(r"wraps|update_wrapper|__signature__|__wrapped__", unparse(decorator.node))
