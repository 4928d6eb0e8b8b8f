"""The same server on the low-level `Server`, with listing, checks and conversion wired by hand."""

from engine.export.handlers import Function, HandlerWriter
from engine.export.module import Module, bracketed
from engine.python_text import literal
from engine.routing.router import Router

_DOCSTRING = '''"""An MCP server over stdio, on the low-level Server.

Each handler returns its arguments; fill them in.
"""'''
_IMPORTS = {
    "collections.abc": "Callable Container",
    "dataclasses": "dataclass",
    "mcp": "MCPError types",
    "mcp.server": "Server ServerRequestContext",
    "mcp.server.stdio": "stdio_server",
    "mcp.shared.path_security": "contains_path_traversal is_absolute_path",
    "mcp.shared.uri_template": "UriTemplate",
    "pydantic": "validate_call",
    "pydantic_core": "to_json",
}
_OWN_NAMES = (
    "STATIC ENCODED TEMPLATES Handler Values PathRules "
    "find list_resources list_resource_templates read_resource server main"
)

_RULES = '''\
@dataclass(frozen=True)
class PathRules:
    """The checks that MCPServer applies to every decoded value."""

    reject_null_bytes: bool = True
    reject_path_traversal: bool = True
    reject_absolute_paths: bool = True
    exempt_params: Container[str] = ()

    def allow(self, values: Values) -> bool:
        return not any(
            (self.reject_null_bytes and "\\0" in item)
            or (self.reject_path_traversal and contains_path_traversal(item))
            or (self.reject_absolute_paths and is_absolute_path(item))
            for name, value in values.items()
            if name not in self.exempt_params
            for item in (value if isinstance(value, list) else [value])
        )'''
_FIND = '''\
def find(uri: str) -> tuple[Handler, Values] | None:
    """The first template that matches decides, even if a rule then rejects the URI."""
    if uri in STATIC:
        return STATIC[uri], {{}}
    for template, handler, rules in TEMPLATES:{skip}
        if (values := template.match(uri)) is not None:
            return (handler, values) if rules.allow(values) else None
    return {fallback}'''
_SKIP = """
        literals = template.expand({{}})
        if uri in ENCODED and {quote}(literals, safe=":/?#[]@!$&'()*+,;=%") != literals:
            continue"""
_AWAIT = """
        if {inspect}.isawaitable(result):
            result = await result"""
_CALLBACKS = """\
async def list_resources(
    ctx: ServerRequestContext, params: types.PaginatedRequestParams | None
) -> types.ListResourcesResult:
    return types.ListResourcesResult(
        resources=[
            types.Resource(uri=uri, name=handler.__name__)
            for uri, handler in STATIC.items()
        ]
    )


async def list_resource_templates(
    ctx: ServerRequestContext, params: types.PaginatedRequestParams | None
) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(
        resource_templates=[
            types.ResourceTemplate(uri_template=str(template), name=handler.__name__)
            for template, handler, _ in TEMPLATES
        ]
    )


async def read_resource(
    ctx: ServerRequestContext, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    uri = params.uri
    if (found := find(uri)) is None:
        raise MCPError(types.INVALID_PARAMS, f"Unknown resource: {{uri}}")
    handler, values = found
    try:
        result = handler(**values){wait}
    except Exception as error:
        # The cause may name paths on this machine, so the client is not told it.
        what = "creating resource from template"
        if handler in STATIC.values():
            what = "reading resource"
        raise MCPError(types.INTERNAL_ERROR, f"Error {{what}} {{uri}}") from error
    text = to_json(result, fallback=str).decode()
    return types.ReadResourceResult(
        contents=[types.TextResourceContents(uri=uri, text=text)]
    )


server = Server(
    {name},
    on_list_resources=list_resources,
    on_list_resource_templates=list_resource_templates,
    on_read_resource=read_resource,
)


async def main() -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    {asyncio}.run(main())"""


def _tables(router: Router, functions: list[Function]) -> str:
    static = {f.resource.spec.template: f.name for f in functions if f.resource.is_static}
    routes = [
        bracketed(
            "(",
            [
                f"UriTemplate.parse({literal(f.resource.spec.template)})",
                f.name,
                f"PathRules({', '.join(router.spec.policy_of(f.resource.spec).arguments())})",
            ],
            ")",
            "    ",
        ).lstrip()
        for f in functions
        if not f.resource.is_static
    ]
    tables = [bracketed("STATIC: dict[str, Handler] = {", [f"{literal(u)}: {n}" for u, n in static.items()], "}")]
    if encoded := router.table.encoded_statics:
        rows = [f"{literal(uri)}: {static[router.spec.resources[at].template]}" for uri, at in encoded.items()]
        tables.append("# Found after templates whose literals need no encoding, and before the others.")
        tables.append(bracketed("ENCODED: dict[str, Handler] = {", rows, "}"))
    tables.append(bracketed("TEMPLATES: list[tuple[UriTemplate, Handler, PathRules]] = [", routes, "]", split=True))
    return "\n".join(tables)


def _find(router: Router, module: Module) -> str:
    if not router.table.encoded_statics:
        return _FIND.format(skip="", fallback="None")
    skip = _SKIP.format(quote=module.use("urllib.parse", "quote"))
    return _FIND.format(skip=skip, fallback="(ENCODED[uri], {}) if uri in ENCODED else None")


def lowlevel_file(router: Router) -> str:
    fixed = [(module, name) for module, names in _IMPORTS.items() for name in names.split()]
    writer = HandlerWriter(router, _OWN_NAMES.split(), context=False, imports=fixed)
    module = writer.module
    module.constants[:0] = ["Handler = Callable[..., object]", "Values = dict[str, str | list[str]]"]
    wait = _AWAIT.format(inspect=module.use("inspect")) if any(f.is_async for f in writer.functions) else ""
    blocks = [
        *writer.blocks,
        *(f"@validate_call\n{function.code}" for function in writer.functions),
        _RULES,
        _tables(router, writer.functions),
        _find(router, module),
        _CALLBACKS.format(wait=wait, name=literal(router.spec.name), asyncio=module.use("asyncio")),
    ]
    return module.text(_DOCSTRING, blocks)
