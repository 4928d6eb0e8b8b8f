"""The handler functions that all forms share. Each returns its arguments."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from engine.export import containment
from engine.export.exportable import ExportError, exportable
from engine.export.module import Module, bracketed
from engine.export.signatures import SignatureWriter
from engine.handlers.context import is_dependency
from engine.handlers.enums import enum_sources
from engine.handlers.handler import Handler, Opaque, parameter_texts
from engine.handlers.known import CONTEXT
from engine.handlers.parameter import Kind, Parameter
from engine.python_text import literal
from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.security.join_arguments import join_arguments
from engine.wording import clip

_SPECIAL_NAME = re.compile(r"test|pytest|(?:set_?up|tear_?down)(?:$|_?module|_function)|__", re.IGNORECASE)
"""Names to which pytest or Python itself gives a meaning in a module."""


class Function(NamedTuple):
    resource: Resource
    name: str
    is_async: bool
    code: str


def _written_parameters(resource: Resource, handler: Handler) -> list[Parameter]:
    """Leave out dependencies, whose functions are not at hand."""
    return [each for each in handler.parameters if not (each in resource.injected and is_dependency(each))]


def _item(resource: Resource, handler: Handler, parameter: Parameter) -> str:
    if parameter.kind is Kind.VAR_KEYWORD and parameter.name not in resource.tree.names:
        return f"**{parameter.name}"
    return f'"{parameter.name}": {handler.received(parameter.name)}'


class HandlerWriter:
    """Writes the functions of the resources that the library keeps, in their declared order."""

    def __init__(
        self, router: Router, reserved: Sequence[str], *, context: bool = True, imports: Iterable[tuple[str, str]] = ()
    ) -> None:
        """`reserved` names and `imports` are those that the form's fixed text relies on."""
        enums = enum_sources(router.spec.enums)
        self.module = Module([*reserved, *enums])
        taken = [name for module, name in imports if self.module.use(module, name) != name]
        if clash := [*taken, *(name for name in reserved if name in enums)]:
            raise ExportError(f"This form needs the name {clash[0]} for itself; rename that Enum.")
        self._router, self.library = router, router.library
        self._context = context
        self._signatures = SignatureWriter(self.module, router.spec.enums)
        self._roots: dict[str, str] = {}
        self._join = ""
        self.blocks: list[str] = []
        """The Enums and helpers that the functions need."""
        checked = [self._checked(resource) for resource in exportable(router)]
        self._parameters = {name for _, handler in checked for name in handler.by_name}
        self.functions = [self._function(resource, handler) for resource, handler in checked]
        self.blocks[:0] = self._signatures.enum_blocks()

    def _checked(self, resource: Resource) -> tuple[Resource, Handler]:
        if resource.spec.lowlevel:  # Nothing of it is converted, whatever handler is written beside it.
            resource = self._router.compiled(resource.spec._replace(lowlevel=False, handler=None))
        template = clip(resource.spec.template, 80)
        if resource.refusals or resource.handler is None:
            raise ExportError(f"{self.library.says} would refuse {template}. {resource.refusals[0].message}")
        for parameter in _written_parameters(resource, resource.handler):
            if unknown := parameter.unknown or (isinstance(parameter.default, Opaque) and parameter.default.source):
                raise ExportError(f"In {template}, {clip(unknown)} is not known, so the code could not import it.")
        return resource, resource.handler

    def _annotation(self, parameter: Parameter) -> str:
        if parameter.context:
            context = self.module.use(self.library.api.module, CONTEXT.name)
            return f"{context} | None" if parameter.default is None else context
        annotation = parameter.annotation_text and self._signatures.annotation(parameter.annotation_text)
        return literal(annotation) if self._quotes_matter(parameter, annotation) else annotation

    def _converts_first(self, parameter: Parameter) -> bool:
        return self.library.conversion is not None and self.library.conversion.converts_first(parameter)

    def _quotes_matter(self, parameter: Parameter, unquoted: str) -> bool:
        return self._converts_first(parameter) != self._converts_first(parameter._replace(annotation_text=unquoted))

    def _parameter(self, parameter: Parameter) -> Parameter:
        annotation = self._annotation(parameter)
        default = parameter.default_text and self._signatures.default(parameter.default_text)
        if parameter.default is None and annotation and not annotation.endswith(("None", "Any", "object")):
            # A union would hide a Field's settings from pydantic, and a plain type from FastMCP.
            if "Field(" in annotation or self._converts_first(parameter) or annotation.startswith('"'):
                default += "\n# noqa: RUF013"
            else:
                annotation += " | None"
        if isinstance(parameter.default, list | dict | set) and not annotation.startswith(("tuple", "Sequence")):
            default += "\n# noqa: B006"
        return parameter._replace(annotation_text=annotation, default_text=default)

    def _function(self, resource: Resource, handler: Handler) -> Function:
        parameters = [
            self._parameter(p)
            for p in _written_parameters(resource, handler)
            if self._context or p.name != handler.context
        ]
        name = self.module.claim(f"read_{handler.name}" if _SPECIAL_NAME.match(handler.name) else handler.name)
        opening = f"async def {name}(" if handler.is_async else f"def {name}("
        returns_text = self.library.api.returns_text
        closing = ") -> str:" if returns_text else ") -> dict[str, object]:"
        lines = [bracketed(opening, parameter_texts(parameters), closing)]
        result = [_item(resource, handler, parameter) for parameter in parameters if parameter.name != handler.context]
        if (root := resource.root) is not None:
            local = "file"
            while local in handler.by_name:
                local += "_path"
            join = self._safe_join()
            arguments = [self._root(root), *join_arguments(resource.tree, handler)]
            lines.append(bracketed(f"{local} = {join}(", arguments, ")", "    "))
            result.append(f'"{local}": {local}')
        if returns_text:
            to_json = self.module.use("pydantic_core", "to_json", self._parameters)
            lines += [bracketed("result = {", result, "}", "    "), f"    return {to_json}(result).decode()"]
        else:
            lines.append(bracketed("return {", result, "}", "    "))
        return Function(resource, name, handler.is_async, "\n".join(lines))

    def _safe_join(self) -> str:
        if self.library.api.has_safe_join:
            return self.module.use("mcp.shared.path_security", "safe_join", self._parameters)
        if not self._join:
            self._join = self.module.claim("safe_join", self._parameters)
            names = {"Path": self.module.use("pathlib", "Path"), "re": self.module.use("re")}
            self.blocks.append(containment.PYTHON.format(name=self._join, **names))
        return self._join

    def _root(self, root: str) -> str:
        if root not in self._roots:
            words = re.findall(r"[A-Za-z][A-Za-z0-9]*", PurePath(root).name)
            self._roots[root] = name = self.module.claim("_".join([*words, "root"]).upper(), self._parameters)
            path = self.module.use("pathlib", "Path")
            if PurePath(root).is_absolute():
                self.module.constants.append(f"{name} = {path}({literal(root)})")
            else:
                self.module.constants.append(f"{name} = {path}(__file__).parent / {literal(root)}")
        return self._roots[root]
