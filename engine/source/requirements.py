"""What the files around a server say about the release of one package."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from engine import limits

_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_ENVIRONMENTS = (".venv", "venv", "env")


class Claim(NamedTuple):
    allowed: SpecifierSet
    file: Path

    @property
    def pin(self) -> str | None:
        exact = (each.version for each in self.allowed if each.operator in ("==", "===") and "*" not in each.version)
        return next(exact, None)


def claims(package: str, source: Path) -> Iterator[Claim]:
    """List them from the nearest on, and in one folder the most exact first. The search ends at a repository's root."""
    yield from _from_script(package, source)
    for folder in source.absolute().parents:
        for find in (_locked, _installed, _required, _declared, _in_a_wheel):
            with suppress(OSError):
                yield from find(package, folder)
        if (folder / ".git").exists():
            return


def text_of(file: Path) -> str:
    if not file.is_file() or file.stat().st_size > limits.WORKSPACE_BYTES:
        return ""
    return file.read_text("utf-8-sig", errors="replace")


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def within(data: object, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _claim(allowed: object, file: Path) -> Iterator[Claim]:
    with suppress(InvalidSpecifier):
        if isinstance(allowed, str):
            yield Claim(SpecifierSet(allowed), file)


def _of_lines(package: str, lines: object, file: Path) -> Iterator[Claim]:
    for line in lines if isinstance(lines, list) else ():
        with suppress(InvalidRequirement):
            if isinstance(line, str) and package in line.lower():
                requirement = Requirement(re.split(r"\s(?:#|--|\\$)", line)[0].strip())
                if requirement.name.lower() == package:
                    yield Claim(requirement.specifier, file)


def _from_script(package: str, source: Path) -> Iterator[Claim]:
    """Read the metadata that PEP 723 lets a script carry."""
    with suppress(OSError):
        if block := re.search(r"(?m)^# /// script\n((?:#.*\n)+?)# ///$", text_of(source)):
            yield from _of_lines(package, _toml(re.sub(r"(?m)^# ?", "", block[1])).get("dependencies"), source)


def _locked(package: str, folder: Path) -> Iterator[Claim]:
    # Every lock writes these two lines together, and parsing all of one would take longer than reading the server.
    entry = re.compile(rf'name = "{package}"\nversion = "([^"]+)"')
    for name in _LOCKS:
        for release in reversed(entry.findall(text_of(folder / name))):
            yield from _claim(f"=={release}", folder / name)
    with suppress(ValueError, RecursionError):
        pipfile = folder / "Pipfile.lock"
        yield from _claim(within(json.loads(text_of(pipfile)), "default", package, "version"), pipfile)


def _installed(package: str, folder: Path) -> Iterator[Claim]:
    places = [f"{name}/{inner}/site-packages/" for name in _ENVIRONMENTS for inner in ("lib/python*", "Lib")]
    for place in [*places, ""]:
        for found in folder.glob(f"{place}{package}-[0-9]*.dist-info"):
            yield from _claim(f"=={found.stem.partition('-')[2]}", found)


def _required(package: str, folder: Path) -> Iterator[Claim]:
    for file in sorted(folder.glob("requirements*.txt"), key=lambda file: len(file.name)):
        yield from _of_lines(package, text_of(file).splitlines(), file)


def _declared(package: str, folder: Path) -> Iterator[Claim]:
    file = folder / "pyproject.toml"
    data = _toml(text_of(file))
    extras = within(data, "project", "optional-dependencies")
    for lines in [within(data, "project", "dependencies"), *(extras.values() if isinstance(extras, dict) else ())]:
        yield from _of_lines(package, lines, file)
    poetry = within(data, "tool", "poetry", "dependencies", package)
    if isinstance(written := within(poetry, "version") or poetry, str):
        yield from _claim(_from_poetry(written.strip()), file)


def _from_poetry(written: str) -> str:
    if found := re.fullmatch(r"\^((\d+)[\d.]*)", written):
        return f">={found[1]},=={found[2]}.*"
    if found := re.fullmatch(r"~((\d+\.\d+)[\d.]*)", written):
        return f">={found[1]},=={found[2]}.*"
    return f"=={written}" if written[:1].isdigit() else written.removeprefix("*")


def _in_a_wheel(package: str, folder: Path) -> Iterator[Claim]:
    """Read an unpacked wheel's or sdist's metadata. A folder with several holds an environment instead."""
    files = [*folder.glob("*.dist-info/METADATA"), *folder.glob("PKG-INFO")]
    if len(files) == 1:
        yield from _of_lines(package, re.findall(r"(?m)^Requires-Dist: (.*)", text_of(files[0])), files[0])
