"""Following a Python program without running it. Nothing here knows of MCP."""
