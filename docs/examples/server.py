"""A server with two faults, for the manual."""

from mcp.server.mcpserver import MCPServer

mcp = MCPServer("warehouse")


@mcp.resource("db://{schema}/{table}")
def describe(schema: str, table: str) -> str:
    return f"The columns of {schema}.{table}"


@mcp.resource("db://{schema}/views")
def views(schema: str) -> str:
    return f"The views in {schema}"


@mcp.resource("docs://{page}")
def read_page(page: str) -> str:
    return f"The text of {page}"


if __name__ == "__main__":
    mcp.run()
