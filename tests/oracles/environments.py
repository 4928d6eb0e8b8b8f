"""Installing a library, and talking to its oracle. Run this module to build those that CI needs."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from engine.libraries.catalogue import LIBRARIES, get_library

HERE = Path(__file__).parent
FOLDER = Path(os.environ.get("ORACLES") or HERE.parents[1] / ".oracles").absolute()
OLDER = ["fastmcp==4.0.0", "fastmcp==3.0.0", "fastmcp==2.11.3"]
TESTED = [*LIBRARIES, *OLDER]
UPGRADES = ["fastmcp==2.13.0", "fastmcp==4.0.6"]
DAYS = ["2027-01-02", "2026-05-01", "2026-01-20", "2025-12-10", "2025-10-24", "2025-08-30"]
"""Dependencies are taken as they were on the first of these days on which the release imports beside them."""
ITSELF = {"mcp": ["mcp", "mcp-types"], "fastmcp": ["fastmcp", "fastmcp-slim"]}


def folder_of(package, release):
    return FOLDER / f"{package.rpartition('/')[2]}-{release}"


def is_built(name):
    library = get_library(name)
    return (folder_of(library.package, library.release) / "built").exists()


def _build_python(package, release, folder):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    for day in DAYS:
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
        # The release itself may be newer than the day.
        limits = ["--exclude-newer", day, *(f"--exclude-newer-package={each}=2100-01-01" for each in ITSELF[package])]
        install = [*uv, "pip", "install", "--python", folder, *limits, f"{package}=={release}", "pytest", "packaging"]
        trial = {"resources": [{"template": "x://{a}", "handler": "f(a: int)"}], "uris": ["x://1"]}
        if subprocess.run(install, check=False).returncode == 0:
            with Oracle(package, release, quiet=True) as oracle, suppress(ValueError, OSError):
                if isinstance(oracle.ask(trial)["replies"][0], str):
                    return
    raise RuntimeError(f"{package} {release} does not run with the dependencies of any of these days: {DAYS}")


def build(package, release):
    folder = folder_of(package, release)
    if not (folder / "built").exists():
        if package.startswith("@"):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "package.json").write_text('{"type": "module"}')
            wanted = [f"{package}@{release}", "zod@4", "typescript@5", "@types/node@20"]
            subprocess.run(["npm", "install", "--silent", "--no-audit", "--no-fund", *wanted], cwd=folder, check=True)
        else:
            _build_python(package, release, folder)
        (folder / "built").touch()
    return folder


class Oracle:
    """A process that answers for one release of one package."""

    def __init__(self, package, release, *, quiet=False):
        self.folder = folder_of(package, release)
        if package.startswith("@"):
            command = ["node", HERE / "typescript_server.mjs", package]
        else:
            command = [self.folder / "bin" / "python", "-P", HERE / "python_server.py", package]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self._process = subprocess.Popen(
            command, cwd=self.folder, stderr=subprocess.DEVNULL if quiet else None, **pipes
        )

    @classmethod
    def of(cls, name):
        library = get_library(name)
        return cls(library.package, library.release)

    def ask(self, case):
        print(json.dumps(case), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()


if __name__ == "__main__":
    for name in sys.argv[1:] or TESTED + UPGRADES:
        build(get_library(name).package, get_library(name).release)
