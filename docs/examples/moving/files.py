from fastmcp import FastMCP

mcp = FastMCP("Files")


@mcp.resource("files://docs/{path*}")
def read_file(path: str) -> str:
    return path
