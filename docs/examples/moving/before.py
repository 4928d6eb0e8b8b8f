# /// script
# dependencies = ["mcp==1.30.0"]
# ///
from urllib.parse import unquote

from mcp.server.fastmcp import FastMCP

mcp = FastMCP("Home")


@mcp.resource("home://search/{query}/{limit}")
def search(query: str, limit: int) -> str:
    return f"{limit} hits for {unquote(query)}"
