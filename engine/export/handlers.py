"""The handler functions that all forms share. Each returns its arguments."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from engine.export.module import Module, bracketed
from engine.export.signatures import SignatureWriter
from engine.handlers.enums import enum_sources
from engine.handlers.handler import Handler, Opaque, Parameter, parameter_texts
from engine.handlers.known import CONTEXT
from engine.python_text import literal
from engine.routing.resource import Resource, compile_resource
from engine.routing.router import Router
from engine.security.join_arguments import join_arguments
from engine.wording import clip

_SPECIAL_NAME = re.compile(r"test|pytest|(?:set_?up|tear_?down)(?:$|_?module|_function)|__", re.IGNORECASE)
"""Names to which pytest or Python itself gives a meaning in a module."""


class ExportError(ValueError):
    """The SDK would refuse the code, or it cannot be written."""


class Function(NamedTuple):
    resource: Resource
    name: str
    is_async: bool
    code: str


class HandlerWriter:
    """Writes the functions of the resources that the SDK keeps, static ones and templates in their declared order."""

    def __init__(
        self, router: Router, reserved: Sequence[str], *, context: bool = True, imports: Iterable[tuple[str, str]] = ()
    ) -> None:
        """`reserved` names and `imports` are those that the form's fixed text relies on."""
        enums = enum_sources(router.spec.enums)
        self.module = Module([*reserved, *enums])
        taken = [name for module, name in imports if self.module.use(module, name) != name]
        if clash := [*taken, *(name for name in reserved if name in enums)]:
            raise ExportError(f"This form needs the name {clash[0]} for itself; rename that Enum.")
        self._spec = router.spec
        self._context = context
        self._signatures = SignatureWriter(self.module, router.spec.enums)
        self._roots: dict[str, str] = {}
        if unknown := next((doubt for doubt in router.spec.doubts if doubt.policy), None):
            raise ExportError(f"In the source, {unknown.message}, and a guess is not exported.")
        checked = [self._checked(resource) for resource in router.resources]
        if not checked:
            raise ExportError("There is no resource to export.")
        kept = {router.resources[p].spec.template: p for p in (*router.table.statics.values(), *router.table.templates)}
        order = [kept[template] for template in dict.fromkeys(each.template for each in router.spec.resources)]
        self._parameters = {name for _, handler in checked for name in handler.by_name}
        self.functions = [self._function(*checked[position]) for position in order]
        self.enum_blocks = self._signatures.enum_blocks()

    def _checked(self, resource: Resource) -> tuple[Resource, Handler]:
        if resource.spec.lowlevel:  # Nothing of it is converted, whatever handler is written beside it.
            resource = compile_resource(
                resource.spec._replace(lowlevel=False, handler=None), resource.library, self._spec.enums
            )
        template = clip(resource.spec.template, 80)
        if resource.refusals or resource.handler is None:
            raise ExportError(f"The SDK would refuse {template}. {resource.refusals[0].message}")
        for parameter in resource.handler.parameters:
            if unknown := parameter.unknown or (isinstance(parameter.default, Opaque) and parameter.default.source):
                raise ExportError(f"In {template}, {clip(unknown)} is not known, so the code could not import it.")
        return resource, resource.handler

    def _parameter(self, parameter: Parameter) -> Parameter:
        if parameter.context:
            optional = " | None" * (parameter.default is None)
            annotation = self.module.use(CONTEXT.module, CONTEXT.name) + optional
        else:
            annotation = parameter.annotation_text and self._signatures.annotation(parameter.annotation_text)
        default = parameter.default_text and self._signatures.default(parameter.default_text)
        if parameter.default is None and annotation and not annotation.endswith(("None", "Any", "object")):
            if "Field(" in annotation:  # A union around it would hide the Field's settings from pydantic.
                default += "\n# noqa: RUF013"
            else:
                annotation += " | None"
        if isinstance(parameter.default, list | dict | set) and not annotation.startswith(("tuple", "Sequence")):
            default += "\n# noqa: B006"
        return parameter._replace(annotation_text=annotation, default_text=default)

    def _function(self, resource: Resource, handler: Handler) -> Function:
        parameters = [self._parameter(p) for p in handler.parameters if self._context or p.name != handler.context]
        name = self.module.claim(f"read_{handler.name}" if _SPECIAL_NAME.match(handler.name) else handler.name)
        opening = f"{'async ' * handler.is_async}def {name}("
        lines = [bracketed(opening, parameter_texts(parameters), ") -> dict[str, object]:")]
        result = [f'"{p.name}": {handler.received(p.name)}' for p in parameters if p.name != handler.context]
        if (root := resource.root) is not None:
            local = "file"
            while local in handler.by_name:
                local += "_path"
            join = self.module.use("mcp.shared.path_security", "safe_join", self._parameters)
            arguments = [self._root(root), *join_arguments(resource.tree, handler)]
            lines.append(bracketed(f"{local} = {join}(", arguments, ")", "    "))
            result.append(f'"{local}": {local}')
        lines.append(bracketed("return {", result, "}", "    "))
        return Function(resource, name, handler.is_async, "\n".join(lines))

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
