"""Prints each of the project's own dependencies, pinned to the oldest release that it allows."""

import re
import tomllib
from pathlib import Path

for requirement in tomllib.loads(Path("pyproject.toml").read_text())["project"]["dependencies"]:
    print(re.sub(r">=([\d.]+).*", r"==\1", requirement))
