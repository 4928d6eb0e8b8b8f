"""Runs in a library's own environment and times its server-side read. Usage: real_reads.py MODULE CLASS < WORK."""

import asyncio
import json
import logging
import sys
import time
from importlib import import_module


async def handler(id: int) -> str:
    return "text"


async def main() -> None:
    templates, uris = json.load(sys.stdin)
    server = getattr(import_module(sys.argv[1]), sys.argv[2])("baseline")
    for template in templates:
        server.resource(template)(handler)
    # FastMCP 2 has no public method for it.
    read = getattr(server, "read_resource", None) or server._read_resource_mcp
    times = []
    for _ in range(3):
        start = time.perf_counter()
        for uri in uris:
            await read(uri)
        times.append((time.perf_counter() - start) / len(uris))
    print(min(times))


if __name__ == "__main__":
    logging.disable()
    asyncio.run(main())
