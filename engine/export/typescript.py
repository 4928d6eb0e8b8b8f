"""The `registerResource` forms. Each callback returns its variables."""

import json
import re
from pathlib import PurePath

from engine.export import containment
from engine.export.exportable import exportable
from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.security.join_arguments import PathPart, path_parts, segment_list

_CALL = """\
server.registerResource(
  {name},
  {where},
  {{ mimeType: "application/json" }},
  async ({parameters}) => {{{join}
    const text = JSON.stringify({result});
    return {{ contents: [{{ uri: uri.href, text }}] }};
  }},
);"""
_PATH_IMPORTS = ('import { readlinkSync } from "node:fs";', 'import * as path from "node:path";')
_HERE_IMPORT = 'import { fileURLToPath } from "node:url";'
_HERE = "const HERE = path.dirname(fileURLToPath(import.meta.url));"


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _variable(name: str) -> str:
    return f"variables.{name}" if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else f"variables[{_text(name)}]"


def _join_argument(part: PathPart) -> str:
    if slot := segment_list(part):
        return f"...[{_variable(slot.variable.name)}].flat()"
    return " + ".join(
        _text(each) if isinstance(each, str) else f"String({_variable(each.variable.name)})" for each in part
    )


def _call(resource: Resource, name: str) -> str:
    template = _text(resource.spec.template)
    if resource.is_static:
        return _CALL.format(name=_text(name), where=template, parameters="uri", join="", result="{}")
    join, result = "", "variables"
    if (root := resource.root) is not None:
        start = _text(root) if PurePath(root).is_absolute() else f"`${{HERE}}/` + {_text(root)}"
        parts = ", ".join(map(_join_argument, path_parts(resource.tree)))
        join, result = f"\n    const file = safeJoin({start}, [{parts}]);", "{ file, ...variables }"
    where = f"new ResourceTemplate({template}, {{ list: undefined }})"
    return _CALL.format(name=_text(name), where=where, parameters="uri, variables", join=join, result=result)


def _calls(resources: list[Resource]) -> list[str]:
    """The SDK refuses a name that is taken."""
    calls: dict[str, str] = {}
    for number, resource in enumerate(resources, 1):
        name = resource.name if resource.name not in calls else f"{resource.name}-{number}"
        calls[name] = _call(resource, name)
    return list(calls.values())


def _file(router: Router, *, whole: bool) -> str:
    api, resources = router.library.api, exportable(router)
    roots = [root for resource in resources if (root := resource.root) is not None]
    imports: list[str] = []
    blocks: list[str] = []
    if roots:
        imports += _PATH_IMPORTS
        if not all(PurePath(root).is_absolute() for root in roots):
            imports.append(_HERE_IMPORT)
            blocks.append(_HERE)
        blocks.append(containment.TYPESCRIPT)
    names = [api.server] if whole else []
    if not all(resource.is_static for resource in resources):
        names.append("ResourceTemplate")
    if names:
        imports.append(f"import {{ {', '.join(names)} }} from {_text(api.module)};")
    if not whole:
        return "\n\n".join(filter(None, ["\n".join(imports), *blocks, *_calls(resources)])) + "\n"
    imports.append(f"import {{ StdioServerTransport }} from {_text(api.stdio_module)};")
    blocks.append(f'const server = new {api.server}({{ name: {_text(router.spec.name)}, version: "1.0.0" }});')
    blocks += [*_calls(resources), "await server.connect(new StdioServerTransport());"]
    heading = "// An MCP server over stdio, as an ES module. Each callback returns its variables; fill them in."
    return "\n\n".join([heading, "\n".join(imports), *blocks]) + "\n"


def snippet(router: Router) -> str:
    return _file(router, whole=False)


def server_file(router: Router) -> str:
    return _file(router, whole=True)
