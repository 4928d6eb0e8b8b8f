"""Pyodide and the app's dependencies: fetched and compiled once, and then kept in the user's cache folder."""

import hashlib
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from playground.site.tools import node_tool, pip, run_tool

PYODIDE = "314.0.8"
PACKAGES = (
    *("annotated-types==0.9.0", "linkify-it-py==2.2.3", "markdown-it-py==4.4.0", "mdurl==0.1.2", "packaging==26.4"),
    *("platformdirs==4.16.0", "pydantic==2.14.4", "pydantic_core==2.50.5", "Pygments==2.21.1", "rich==15.0.0"),
    *("textual==8.2.8", "typing-inspection==0.4.5", "typing_extensions==4.16.0"),
)
_FOR_PYODIDE = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--only-binary", ":all:")
_LEXERS = ("__init__", "_mapping", "special", "python", "javascript")
_UNUSED = (
    *("packages/pydantic/v1", "stdlib/_pyrepl", "stdlib/multiprocessing", "stdlib/sqlite3", "stdlib/unittest"),
    *("stdlib/wsgiref", "stdlib/xmlrpc", "stdlib/doctest.py", "stdlib/mailbox.py", "stdlib/pdb.py", "stdlib/pydoc.py"),
)


class Runtime(NamedTuple):
    folder: Path

    @property
    def pyodide(self) -> Path:
        """The npm package."""
        return self.folder / "package"

    @property
    def standard_library(self) -> Path:
        return self.folder / "stdlib"

    @property
    def packages(self) -> Path:
        return self.folder / "packages"

    def compile(self, folder: Path) -> None:
        command = [*node_tool("node"), str(Path(__file__).with_name("compile.mjs")), str(self.pyodide), str(folder)]
        run_tool(command, folder, "Node.js could not run Pyodide. Install Node.js 20 or later, and try again.")


def _fetch_pyodide(runtime: Runtime) -> None:
    advice = f"npm could not fetch pyodide {PYODIDE}. Check the network and `npm config get registry`, and try again."
    run_tool([*node_tool("npm"), "pack", "--ignore-scripts", f"pyodide@{PYODIDE}"], runtime.folder, advice)
    packed = runtime.folder / f"pyodide-{PYODIDE}.tgz"
    with tarfile.open(packed) as archive:
        archive.extractall(runtime.folder, filter="data")
    packed.unlink()
    shutil.unpack_archive(runtime.pyodide / "python_stdlib.zip", runtime.standard_library)


def _fetch_packages(runtime: Runtime) -> None:
    advice = "pip could not fetch the app's packages. Check the network and `pip config list`, and try again."
    wheels = runtime.folder / "wheels"
    run_tool([*pip(), "download", "--no-deps", "--dest", str(wheels), *_FOR_PYODIDE, *PACKAGES], runtime.folder, advice)
    for wheel in wheels.iterdir():
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(runtime.packages)
    shutil.rmtree(wheels)


def _leave_out_what_is_unused(runtime: Runtime) -> None:
    for path in map(runtime.folder.joinpath, _UNUSED):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    for lexer in (runtime.packages / "pygments" / "lexers").glob("*.py"):
        if lexer.stem not in _LEXERS:
            lexer.unlink()


def cached_runtime(say: Callable[[str], None]) -> Runtime:
    cache = Path(os.environ.get("URI_PLAYGROUND_CACHE") or user_cache_path("uri-playground")).absolute()
    kept = Runtime(
        cache / f"site-{hashlib.sha256(repr((PYODIDE, PACKAGES, _UNUSED, _LEXERS)).encode()).hexdigest()[:12]}"
    )
    if kept.folder.is_dir():
        return kept
    say(f"Fetching Pyodide {PYODIDE} and the app's packages, once, into {cache}")
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as temporary:
        (new := Runtime(Path(temporary, "runtime"))).folder.mkdir()
        _fetch_pyodide(new)
        _fetch_packages(new)
        _leave_out_what_is_unused(new)
        for folder in (new.standard_library, new.packages):
            new.compile(folder)
        if not kept.folder.is_dir():  # Another build may have been faster.
            new.folder.rename(kept.folder)
    return kept
