"""The official TypeScript SDK, version 1."""

from engine.libraries.grammars.typescript import TypeScriptGrammar
from engine.libraries.library import Api, ClientError, Library, Replies
from engine.libraries.urls import node_url

TS1 = Library(
    name="ts1",
    title="TypeScript 1",
    short_title="TS1",
    subject="the TypeScript SDK",
    package="@modelcontextprotocol/sdk",
    release="1.32.3",
    language="typescript",
    api=Api(
        module="@modelcontextprotocol/sdk/server/mcp.js",
        server="McpServer",
        stdio_module="@modelcontextprotocol/sdk/server/stdio.js",
    ),
    grammar=TypeScriptGrammar(encoded_literals=False),
    replies=Replies(
        not_found=ClientError(-32602, "MCP error -32602: Resource {uri} not found"),
        failed=ClientError(-32603, "{error}"),
        static_failed=ClientError(-32603, "{error}"),
        no_url=ClientError(-32603, "Invalid URL"),
    ),
    parses_reads=node_url,
    statics_as_written=True,
    duplicate_static="refused",
    duplicate_template="first",
    decodes=False,
    oldest="1.32.3",
)
