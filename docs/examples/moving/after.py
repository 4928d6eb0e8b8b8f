from mcp.server import MCPServer

mcp = MCPServer("Home")


@mcp.resource("home://search/{+query}/{limit}")
def search(query: str, limit: int) -> str:
    return f"{limit} hits for {query}"
