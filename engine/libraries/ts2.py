"""The official TypeScript SDK, version 2."""

from dataclasses import replace

from engine.libraries.grammars.typescript import TypeScriptGrammar
from engine.libraries.library import Api, ClientError
from engine.libraries.ts1 import TS1
from engine.libraries.urls import node_url

TS2 = replace(
    TS1,
    name="ts2",
    title="TypeScript 2",
    short_title="TS2",
    package="@modelcontextprotocol/server",
    release="2.6.0",
    api=Api(
        module="@modelcontextprotocol/server", server="McpServer", stdio_module="@modelcontextprotocol/server/stdio"
    ),
    grammar=TypeScriptGrammar(encoded_literals=True),
    replies=replace(
        TS1.replies,
        not_found=ClientError(-32602, "Resource not found: {sent}"),
        no_url=ClientError(-32602, "Resource URI {sent} is invalid"),
    ),
    parses_statics=node_url,
    oldest="2.6.0",
)
