"""The `@mcp.resource` forms."""

from engine.export.handlers import HandlerWriter
from engine.export.module import Module, bracketed
from engine.model.policy import STRICT, ResourceSecurity
from engine.python_text import literal
from engine.routing.router import Router

_PACKAGE = "mcp.server.mcpserver"


def _policy(module: Module, keyword: str, policy: ResourceSecurity) -> str:
    opening = f"{keyword}={module.use(_PACKAGE, 'ResourceSecurity')}("
    return bracketed(opening, policy.arguments(), ")", "    ").lstrip()


def _decorated(writer: HandlerWriter, inherited: ResourceSecurity | None) -> list[str]:
    blocks = list(writer.enum_blocks)
    for function in writer.functions:
        spec = function.resource.spec
        arguments = [literal(spec.template)]
        if (policy := spec.security or inherited) and not function.resource.is_static:
            arguments.append(_policy(writer.module, "security", policy))
        blocks.append(f"{bracketed('@mcp.resource(', arguments, ')')}\n{function.code}")
    return blocks


def snippet(router: Router) -> str:
    """With no server line to carry it, the server's policy goes on each resource."""
    writer = HandlerWriter(router, ["mcp"])
    return writer.module.text("", _decorated(writer, None if router.security == STRICT else router.security))


def server_blocks(router: Router, writer: HandlerWriter) -> list[str]:
    arguments = [literal(router.spec.name)]
    if router.security != STRICT:
        arguments.append(_policy(writer.module, "resource_security", router.security))
    writer.module.constants.append(bracketed(f"mcp = {writer.module.use(_PACKAGE, 'MCPServer')}(", arguments, ")"))
    return _decorated(writer, None)


def server_file(router: Router) -> str:
    writer = HandlerWriter(router, ["mcp"])
    blocks = [*server_blocks(router, writer), 'if __name__ == "__main__":\n    mcp.run()']
    return writer.module.text(
        '"""An MCP server over stdio. Each handler returns its arguments; fill them in."""', blocks
    )
