"""npm, Node.js and pip, as the user has them set up."""

import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from playground.workspace.files import CannotGoOn

_SAID_LINES = 4
_PATIENCE_SECONDS = 900


def node_tool(name: str) -> list[str]:
    if path := shutil.which(name):
        return [path]
    raise CannotGoOn(f"Building a site needs {name}. Install Node.js 20 or later, which has it, and try again.")


def pip() -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if path := shutil.which("pip") or shutil.which("pip3"):
        return [path]
    raise CannotGoOn("Building a site needs pip. Put it on PATH, or run `python -m ensurepip`, and try again.")


def run_tool(command: Sequence[str], folder: Path, failure: str) -> None:
    """`failure` says what could not be done, and what to do about it."""
    # Constraints are for this machine's environment, not for the site's.
    environment = {name: value for name, value in os.environ.items() if name != "PIP_CONSTRAINT"}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, timeout=_PATIENCE_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotGoOn(f"{failure}\n  {error}") from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()[-_SAID_LINES:]
        raise CannotGoOn("\n  ".join([failure, *said]))
