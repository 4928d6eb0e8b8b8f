"""The app on Pyodide. `worker.js` starts it."""

import os
from pathlib import Path

from playground.app.run import made, prepare
from playground.site.batching import batch_callbacks
from playground.site.jobs import SecondInterpreter
from playground.site.page_link import Page
from playground.web.handout import unpack
from playground.workspace.state import read_state

HANDOUT = "handout.json"


async def run_app(page: Page, state: str, site: str, tab: str) -> None:
    os.environ["TEXTUAL_COLOR_SYSTEM"] = "truecolor"
    batch_callbacks()
    prepare()
    from playground.site.driver import driver_for  # It imports Textual.

    start = unpack(read_state(Path(__file__).with_name(HANDOUT)))
    start = start._replace(state=Path(state), site=site, tab=tab, background=SecondInterpreter(page))
    app = made(start, driver_for(page))
    app.call_after_refresh(lambda: page.ready())
    await app.run_async()
