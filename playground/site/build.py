"""Writing the site. A build's files lie in a folder named by their hash, so no cache can mix two builds."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import textual_serve

import engine
import playground
from playground.site import archives
from playground.site.credits import licences
from playground.site.in_browser import HANDOUT
from playground.site.runtime import Runtime, cached_runtime
from playground.web.page import PAGES, page, rendered
from playground.workspace.files import FileProblem, write_atomically

_BUILD = re.compile(r"app-[0-9a-f]{12}")
_OF_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_OF_THE_TERMINAL = ("css/xterm.css", "js/textual.js", "fonts/RobotoMono-VariableFont_wght.ttf")
_LOADED_BY_THE_WORKER = ("pyodide/pyodide.asm.wasm", "pyodide/pyodide-lock.json", "stdlib.bin", "app.bin")
_NOT_IN_A_BROWSER = shutil.ignore_patterns("__pycache__", "cli", "pages", "licences", "*.mjs")
_BESIDE_THE_BUILD = ("index.html", "offline.js", "LICENCES.txt")


def _application(runtime: Runtime, handout: dict[str, Any]) -> bytes:
    with tempfile.TemporaryDirectory() as temporary:
        for package in (engine, playground):
            shutil.copytree(package.__path__[0], Path(temporary, package.__name__), ignore=_NOT_IN_A_BROWSER)
        Path(temporary, "playground", "site", HANDOUT).write_text(json.dumps(handout), "utf-8")
        runtime.compile(Path(temporary))
        return archives.application(runtime.packages, Path(temporary))


def _assets(runtime: Runtime, handout: dict[str, Any]) -> dict[str, bytes]:
    terminal = Path(textual_serve.__path__[0], "static")
    files = {f"pyodide/{name}": runtime.pyodide / name for name in _OF_PYODIDE}
    files |= {f"static/{name}": terminal / name for name in _OF_THE_TERMINAL}
    files |= {f"scripts/{name}": file for name, file in archives.files_below(PAGES / "scripts")}
    assets = {name: file.read_bytes() for name, file in files.items()}
    assets["stdlib.bin"] = archives.standard_library(runtime.standard_library)
    assets["app.bin"] = _application(runtime, handout)
    return assets


def _earlier_builds(folder: Path) -> list[Path]:
    """Refuse a folder in which a file of someone else's would be replaced."""
    if folder.exists() and not folder.is_dir():
        raise FileProblem(f"{folder}: it is a file. The first argument is the folder to write the site into.")
    builds = [each for each in folder.glob("app-*") if _BUILD.fullmatch(each.name) and (each / "app.bin").is_file()]
    if not builds and (taken := [name for name in _BESIDE_THE_BUILD if (folder / name).exists()]):
        raise FileProblem(f"{folder}: it has a {taken[0]} that is no playground's; choose another folder.")
    return builds


def build_site(folder: Path, handout: dict[str, Any], say: Callable[[str], None]) -> None:
    earlier = _earlier_builds(folder)
    runtime = cached_runtime(say)
    assets = _assets(runtime, handout)
    digest = hashlib.sha256(page().encode() + b"".join(assets.values())).hexdigest()
    build = f"app-{digest[:12]}/"
    files = {build + name: content for name, content in assets.items()}
    files["LICENCES.txt"] = licences(runtime).encode()
    files["offline.js"] = rendered("offline.js", assets=build, files=[build + name for name in assets]).encode()
    # The page comes last: until it is written, the earlier build stays whole.
    files["index.html"] = page(assets=build, size=sum(len(assets[name]) for name in _LOADED_BY_THE_WORKER)).encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content, sync=False)
    for old in (each for each in earlier if each != folder / build):
        shutil.rmtree(old)
