"""The engine against the SDK, in one process."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterator
from statistics import geometric_mean
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.shared.uri_template import UriTemplate as SdkTemplate

from benchmarks.row import Row, faster
from engine import Router, UriTemplate

# Each operator, with a URI whose values are filled in for each kind.
SHAPES = {
    "books://{isbn}": "books://{0}",
    "db://{schema}/tables/{table}": "db://{0}/tables/{1}",
    "manuals://{+path}": "manuals://{0}/{1}",
    "help://faq{#topic}": "help://faq#{0}",
    "maps://{city}{.ext}": "maps://{0}.{1}",
    "shelves://browse{/row}": "shelves://browse/{0}",
    "shelves://browse{/path*}": "shelves://browse/{0}/{1}/{0}",
    "covers://{isbn}{;width}": "covers://{0};width={1}",
    "reviews://{isbn}{?limit,sort}": "reviews://{0}?sort={1}&limit=3",
    "find://all?v=1{&term}": "find://all?v=1&term={0}",
}
LAYOUTS = {
    "5 templates": (5, "kind{}://items/{{id}}", 3),
    "1,000 templates": (1_000, "kind{}://items/{{id}}", 30),
    "1,000 templates that differ only after a variable": (1_000, "api://{{id}}/kind{}/latest", 30),
}


def _uris(kind: str, shape: str, rng: random.Random) -> list[str]:
    def word(length: int) -> str:
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz0123456789-", k=length))

    def value() -> str:
        if kind == "percent-encoded":
            return f"{word(4)}%20{word(3)}%C3%A9"
        return word(rng.randint(300, 1_000) if kind == "long" else rng.randint(3, 16))

    uris = [shape.format(value(), value()) for _ in range(200)]
    if kind == "missing":  # Another scheme, a fault in the fixed part, and something extra.
        return [rng.choice(["other" + uri, uri.replace("://", "://?", 1), uri + "/x?y#z"]) for uri in uris]
    return uris


def _per_match(match: Callable[[str], object], uris: list[str]) -> float:
    start = time.perf_counter()
    for uri in uris:
        match(uri)
    return (time.perf_counter() - start) / len(uris)


def matching() -> Iterator[Row]:
    rng = random.Random(1)
    means = []
    for kind in ("plain", "percent-encoded", "long", "missing"):
        pairs = []
        for text, shape in SHAPES.items():
            ours, theirs = UriTemplate.parse(text), SdkTemplate.parse(text)
            uris = [uri for uri in _uris(kind, shape, rng) if (theirs.match(uri) is None) == (kind == "missing")]
            rounds = [(_per_match(ours.match, uris), _per_match(theirs.match, uris)) for _ in range(15)]
            pairs.append([min(times) for times in zip(*rounds, strict=True)])
        means.append([geometric_mean(times) for times in zip(*pairs, strict=True)])
        yield faster(f"`match`, {kind} URIs", means[-1][0], means[-1][1], 1)
    overall = [geometric_mean(times) for times in zip(*means, strict=True)]
    yield faster("`match`, geometric mean of the four", overall[0], overall[1], 3)


async def _per_read(read: Callable[[str], Awaitable[Any]], uris: list[str]) -> float:
    start = time.perf_counter()
    for uri in uris:
        await read(uri)
    return (time.perf_counter() - start) / len(uris)


async def _handler(id: int) -> str:
    return "text"


def _registered(templates: list[str]) -> tuple[Router, MCPServer]:
    router, server = Router(), MCPServer("baseline", log_level=None)
    for template in templates:
        router.resource(template)(_handler)
        server.resource(template)(_handler)
    return router, server


def reading() -> Iterator[Row]:
    rng = random.Random(2)
    for label, (count, layout, times) in LAYOUTS.items():
        router, server = _registered(templates := [layout.format(number) for number in range(count)])
        uris = [rng.choice(templates).format(id=rng.randrange(10**6)) for _ in range(10_000)]
        rounds = [
            [asyncio.run(_per_read(read, uris)) for read in (router.read, server.read_resource)] for _ in range(3)
        ]
        ours, theirs = (min(times) for times in zip(*rounds, strict=True))
        yield faster(f"`router.read`, {label}", ours, theirs, times)


def first_reads() -> Iterator[Row]:
    """Here the router pays for the compiling that the SDK has done at registration."""
    router, server = _registered(templates := [f"first{number}://items/{{id}}" for number in range(1_000)])
    uris = [template.format(id=7) for template in random.Random(6).sample(templates, len(templates))]
    ours, theirs = (asyncio.run(_per_read(read, uris)) for read in (router.read, server.read_resource))
    yield faster("`router.read`, the first of each of 1,000 templates", ours, theirs, 1)._replace(
        target="none", met=True
    )
