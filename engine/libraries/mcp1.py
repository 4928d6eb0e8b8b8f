"""The official Python SDK before version 2, whose server class is also called FastMCP."""

from engine.libraries.conversion import Conversion
from engine.libraries.grammars.regex_text import RegexTextGrammar
from engine.libraries.library import Api, Change, ClientError, Library, Replies
from engine.libraries.registration import Registration
from engine.libraries.urls import pydantic_url

MCP1 = Library(
    name="mcp1",
    title="SDK v1",
    subject="SDK v1",
    package="mcp",
    release="1.30.0",
    api=Api(module="mcp.server.fastmcp", server="FastMCP", also_in=("mcp.server",), test_client="in-memory session"),
    grammar=RegexTextGrammar(),
    registration=Registration(exact_names=True, static_context="never matches"),
    conversion=Conversion(),
    replies=Replies(
        not_found=ClientError(0, "Unknown resource: {uri}"),
        failed=ClientError(0, "Error creating resource from template: Error creating resource from template: {error}"),
        static_failed=ClientError(0, "Error reading resource {uri}: {error}"),
    ),
    parses_reads=pydantic_url,
    parses_statics=pydantic_url,
    decodes=False,
    oldest="1.10.0",
    changes=(Change("1.14.0", "a handler may take a Context", {"injects_context": False}),),
)
