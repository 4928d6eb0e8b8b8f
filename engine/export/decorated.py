"""The `@mcp.resource` forms."""

from engine.export.handlers import HandlerWriter
from engine.export.module import bracketed
from engine.model.policy import STRICT, ResourceSecurity
from engine.python_text import literal
from engine.routing.router import Router


def _policy(writer: HandlerWriter, keyword: str, policy: ResourceSecurity) -> str:
    opening = f"{keyword}={writer.module.use(writer.library.api.policy_module, 'ResourceSecurity')}("
    return bracketed(opening, policy.arguments(), ")", "    ").lstrip()


def _decorated(writer: HandlerWriter, inherited: ResourceSecurity | None) -> list[str]:
    blocks = list(writer.blocks)
    for function in writer.functions:
        spec = function.resource.spec
        arguments = [literal(spec.template)]
        if (policy := spec.security or inherited) and writer.library.has_rules and not function.resource.is_static:
            arguments.append(_policy(writer, "security", policy))
        blocks.append(f"{bracketed('@mcp.resource(', arguments, ')')}\n{function.code}")
    return blocks


def snippet(router: Router) -> str:
    """With no server line to carry it, the server's policy goes on each resource."""
    writer = HandlerWriter(router, ["mcp"])
    return writer.module.text("", _decorated(writer, None if router.security == STRICT else router.security))


def server_blocks(router: Router, writer: HandlerWriter) -> list[str]:
    library, arguments = router.library, [literal(router.spec.name)]
    if router.spec.masks_errors and library.can_mask_errors:
        arguments.append("mask_error_details=True")
    if router.security != STRICT and library.has_rules:
        arguments.append(_policy(writer, "resource_security", router.security))
    server_class = writer.module.use(library.api.module, library.api.server)
    writer.module.constants.append(bracketed(f"mcp = {server_class}(", arguments, ")"))
    return _decorated(writer, None)


def server_file(router: Router) -> str:
    writer = HandlerWriter(router, ["mcp"])
    blocks = [*server_blocks(router, writer), 'if __name__ == "__main__":\n    mcp.run()']
    return writer.module.text(
        '"""An MCP server over stdio. Each handler returns its arguments; fill them in."""', blocks
    )
