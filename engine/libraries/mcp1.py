"""The official Python SDK before version 2, whose server class is also called FastMCP."""

from engine.libraries.conversion import Conversion
from engine.libraries.grammars.regex_text import RegexTextGrammar
from engine.libraries.library import DECORATOR_KEYWORDS, Api, Change, ClientError, Library, Replies
from engine.libraries.registration import Registration
from engine.libraries.urls import pydantic_url

MCP1 = Library(
    name="mcp1",
    title="SDK v1",
    short_title="SDK1",
    subject="SDK v1",
    package="mcp",
    release="1.30.0",
    api=Api(
        module="mcp.server.fastmcp",
        server="FastMCP",
        also_in=("mcp.server",),
        decorator_keywords=DECORATOR_KEYWORDS,
        dropped_keywords=("description", "version", "title"),
        lowlevel_decorators=("read_resource", "list_resources", "list_resource_templates"),
        test_client="in-memory session",
    ),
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
    last_patches=(
        *("1.10.1", "1.11.0", "1.12.4", "1.13.1", "1.14.1", "1.15.0", "1.16.0", "1.17.0", "1.18.0", "1.19.0"),
        *("1.20.0", "1.21.2", "1.22.0", "1.23.3", "1.24.0", "1.25.0", "1.26.0", "1.27.2", "1.28.1", "1.29.1"),
    ),
    changes=(
        Change("1.12.3", "the server refuses keywords that it does not know", {"dropped_keywords": ()}),
        Change("1.14.0", "a handler may take a Context", {"injects_context": False}),
    ),
)
