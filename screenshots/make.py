"""Remakes the screenshots from the real app: `python screenshots/make.py`. The browser's needs Chromium on PATH."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import resvg_py
from playwright.sync_api import sync_playwright

from engine import ResourceSpec, ServerSpec
from playground.app.app import Playground
from playground.app.start import Start
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened, open_file

HERE = Path(__file__).resolve().parent
ATLAS = Workspace(
    ServerSpec(
        (
            ResourceSpec("cities://{name}", "city(name: str)"),
            ResourceSpec("orders://{id}", "order(id: int)"),
            ResourceSpec("docs://site/{path*}", "page(path: str)"),
        ),
        "Atlas",
        library="fastmcp3",
    ),
    (
        *(f"cities://{name}" for name in ("Oslo", "New%20York", "Zürich", "Paris,Texas", "..%2Fetc", "San José")),
        *("cities://Oslo?lang=no", "Cities://Oslo", "orders://42", "orders://abc", "docs://site/a/b.md"),
    ),
)


class Shot(NamedTuple):
    name: str
    keys: tuple[str, ...] = ()
    size: tuple[int, int] = (120, 36)
    start: Start = Start()
    light: bool = False


def shots() -> list[Shot]:
    opened = open_file(HERE.parent / "docs" / "examples" / "server.py")
    debugging = opened._replace(workspace=opened.workspace.with_uris(["docs://guides/setup", "db://sales/views"]))
    rejected = ("down",) * 7
    return [
        Shot("playground", rejected),
        Shot("small", rejected, (80, 24)),
        Shot("light", ("down",) * 8, light=True),
        Shot("debugging", start=Start(debugging)),
        Shot("compare", ("f7", *("down",) * 6), start=Start(Opened(ATLAS))),
        Shot("export", ("f2", "2")),
        Shot("build", (*rejected, "f3", *"setup", "tab", *"tar.gz"), (100, 30)),
        Shot("help", ("f1",)),
        Shot("course", ("ctrl+l",) * 5 + (*"{?limit}", "ctrl+g"), start=Start(in_course=True)),
    ]


async def take(shot: Shot) -> None:
    with tempfile.TemporaryDirectory() as state:
        app = Playground(shot.start._replace(state=Path(state)))
        async with app.run_test(size=shot.size, notifications=True) as pilot:
            app.theme = "textual-light" if shot.light else "textual-dark"
            await pilot.press(*shot.keys)
            await pilot.pause(0.6)
            svg = app.export_screenshot()
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL).replace("Fira Code", "DejaVu Sans Mono")
    png = resvg_py.svg_to_bytes(svg_string=svg.replace("font-family: arial", "font-family: DejaVu Sans"))
    (HERE / f"{shot.name}.png").write_bytes(bytes(png))


def take_browser(chromium: str, state: str) -> None:
    command = [sys.executable, "-m", "playground", "serve", "--learn", "--port", "0"]
    env = os.environ | {"URI_PLAYGROUND_STATE": state}
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout is not None
            page = playwright.chromium.launch(executable_path=chromium).new_page(
                viewport={"width": 1280, "height": 720}
            )
            page.goto(server.stdout.readline().split()[-1])
            page.wait_for_timeout(2_500)
            for key in ["Backspace"] * 3 + list("{isbn}"):
                page.keyboard.press(key)
            page.wait_for_timeout(800)
            page.screenshot(path=HERE / "browser.png")
        finally:
            server.terminate()


def main() -> None:
    for shot in shots():
        asyncio.run(take(shot))
    if chromium := shutil.which("chromium"):
        with tempfile.TemporaryDirectory() as state:
            take_browser(chromium, state)


if __name__ == "__main__":
    main()
