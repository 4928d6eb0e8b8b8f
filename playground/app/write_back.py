"""Writing what was changed in the app into the server's source."""

import asyncio

from engine.render import Row
from engine.source import CannotPatch
from playground.app.session import Session
from playground.app.ui import Ui
from playground.workspace.files import FileProblem
from playground.workspace.patching import apply, patches_for
from playground.workspace.sources import source_of

_ROLES = {"+": "good", "-": "bad", "@": "dim"}


async def write_to_source(session: Session, ui: Ui) -> None:
    opened, link = session.opened, session.workspace.link
    if not opened.texts or opened.path is None:
        ui.tell("No source file is open.")
        return
    before, after = opened.workspace.server.resources, session.server.resources
    try:
        if [each.origin for each in before] != [each.origin for each in after]:
            raise CannotPatch("resources were added, removed or moved")
        changes = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
        if not (patches := list(patches_for(changes, opened.texts))):
            ui.tell("No template differs from the source.")
            return
        rows = [Row([], [(line, _ROLES.get(line[0], ""))]) for patch in patches for line in patch.diff()]
        if await ui.review("Write this to the source?", rows, "Write"):
            source = source_of(opened.path, link) if link else opened.path
            await asyncio.to_thread(apply, patches, changes, source, opened.library)
            ui.tell("Written, and read again to confirm it.")
    except CannotPatch as error:
        ui.tell(f"Nothing was written: {error}. Make that change in your editor.", "warning")
    except FileProblem as problem:
        ui.tell(str(problem), "error")
