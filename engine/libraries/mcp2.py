"""The official Python SDK, from version 2."""

from engine import limits
from engine.libraries.conversion import Conversion
from engine.libraries.grammars.rfc import RfcGrammar
from engine.libraries.library import DECORATOR_KEYWORDS, HTTP_KEYWORDS, Api, Change, ClientError, Library, Replies
from engine.libraries.registration import Registration

MCP2 = Library(
    name="mcp2",
    title="SDK v2",
    short_title="SDK2",
    subject="the SDK",
    package="mcp",
    release="2.4.1",
    api=Api(
        module="mcp.server.mcpserver",
        server="MCPServer",
        also_in=("mcp.server",),
        decorator_keywords=(*DECORATOR_KEYWORDS, "security"),
        dropped_keywords=(*HTTP_KEYWORDS, "mount_path", "transport_security", "event_store"),
        policy_module="mcp.server.mcpserver",
        has_safe_join=True,
        has_lowlevel_form=True,
        test_client="client",
        error_class="MCPError",
    ),
    grammar=RfcGrammar(),
    registration=Registration(exact_names=True, static_context="refused", reads_all_annotations=True),
    conversion=Conversion(),
    replies=Replies(
        not_found=ClientError(-32602, "Unknown resource: {uri}"),
        failed=ClientError(-32603, "Error creating resource from template {uri}"),
        static_failed=ClientError(-32603, "Error reading resource {uri}"),
        deliberate={"ResourceNotFoundError": -32602, "ResourceError": -32603, "MCPError": -32603},
    ),
    encoded_statics=True,
    longest_uri=limits.URI_LENGTH,
    has_rules=True,
    oldest="2.0.0",
    last_patches=("2.0.1", "2.1.1", "2.2.0", "2.3.0"),
    changes=(
        Change("2.4.0", "literals also match percent-encoded", {"encoded_literals": False, "encoded_statics": False}),
    ),
)
