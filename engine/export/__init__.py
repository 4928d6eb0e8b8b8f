"""Code for a server that its library accepts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.export import typescript
from engine.export.decorated import server_file, snippet
from engine.export.exportable import ExportError
from engine.export.lowlevel import lowlevel_file
from engine.export.pytest_file import pytest_file
from engine.libraries.library import Library
from engine.model.folder import DiskFolder
from engine.routing.router import Router
from engine.wording import listed

__all__ = ["FORMS", "ExportError", "export", "forms_of"]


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
_TYPESCRIPT_FORMS = {
    "snippet": Form("Snippet", "resources.ts", lambda router, _: typescript.snippet(router)),
    "server": Form("Server", "server.ts", lambda router, _: typescript.server_file(router)),
}


def forms_of(library: Library) -> dict[str, Form]:
    """Give those of `FORMS` that a library has."""
    forms = dict(_TYPESCRIPT_FORMS if library.language == "typescript" else FORMS)
    forms["server"] = forms["server"]._replace(title=library.api.server)
    if not library.api.has_lowlevel_form:
        forms.pop("lowlevel", None)
    return forms


def export(router: Router, form: str, uris: Sequence[str] = (), folder: DiskFolder | None = None) -> str:
    """Write one of `FORMS`, or raise `ExportError`. Only the tests use `uris`.

    Roots are written relative to the file, which is for `folder` or else for the server's own.
    """
    if form not in (forms := forms_of(router.library)):
        raise ExportError(f"There is no {form} form for {router.library.subject}; choose {listed(forms, 'or')}.")
    server = router.spec.seen_from(folder) if folder else router.spec
    written = tuple(resource for resource in server.resources if resource.template.strip())
    return forms[form].write(router.edited(server._replace(resources=written)), uris)
