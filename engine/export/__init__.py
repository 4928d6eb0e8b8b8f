"""Python code for a server that the SDK accepts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.export.decorated import server_file, snippet
from engine.export.handlers import ExportError
from engine.export.lowlevel import lowlevel_file
from engine.export.pytest_file import pytest_file
from engine.model.folder import DiskFolder
from engine.routing.router import Router

__all__ = ["FORMS", "ExportError", "export"]


class Form(NamedTuple):
    title: str
    file_name: str
    write: Callable[[Router, Sequence[str]], str]


FORMS = {
    "snippet": Form("Snippet", "resources.py", lambda router, _: snippet(router)),
    "server": Form("MCPServer", "server.py", lambda router, _: server_file(router)),
    "lowlevel": Form("Low-level Server", "lowlevel_server.py", lambda router, _: lowlevel_file(router)),
    "tests": Form("pytest", "test_resources.py", pytest_file),
}


def export(router: Router, form: str, uris: Sequence[str] = (), folder: DiskFolder | None = None) -> str:
    """Write one of `FORMS`, or raise `ExportError`. Only the tests use `uris`.

    Roots are written relative to the file, which is for `folder` or else for the server's own.
    """
    server = router.spec.seen_from(folder) if folder else router.spec
    written = tuple(resource for resource in server.resources if resource.template.strip())
    return FORMS[form].write(router.edited(server._replace(resources=written)), uris)
