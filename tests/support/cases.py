"""Servers and URIs with the recorded answers of `mcp` 2.4.1."""

import json
from pathlib import Path

from engine import ResourceSecurity, ResourceSpec, Router, ServerSpec
from playground.workspace.pasted import classify
from playground.workspace.sources import open_pasted

DATA = Path(__file__).parent.parent / "data"
CORE = json.loads((DATA / "core.json").read_text("utf-8"))
FIELD = json.loads((DATA / "field.json").read_text("utf-8"))


def server_of(case):
    return ServerSpec(
        tuple(
            ResourceSpec(r["template"], r["handler"], ResourceSecurity(**r["security"]) if "security" in r else None)
            for r in case["resources"]
        )
    )


def router(*resources, **server):
    """Build a router from templates, or from tuples of `ResourceSpec`'s fields."""
    specs = (ResourceSpec(each) if isinstance(each, str) else ResourceSpec(*each) for each in resources)
    return Router.from_spec(ServerSpec(tuple(specs), **server))


def open_text(text):
    return open_pasted(classify(text))
