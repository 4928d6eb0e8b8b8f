"""What the files around a server say about the release of one package."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from engine import limits

_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_ENVIRONMENTS = (".venv", "venv", "env")
_INCLUDE = re.compile(r"(?m)^(?:-[rc]|--requirement|--constraint)[ =]*([^\s\0]+)")
_MOST_FILES = 50


class Claim(NamedTuple):
    allowed: SpecifierSet
    file: Path
    is_unreadable: bool = False
    """The file names the package, but is not UTF-8."""

    @property
    def is_an_environment(self) -> bool:
        return self.file.suffix == ".dist-info"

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
        with suppress(ValueError):  # Such as InvalidRequirement.
            if isinstance(line, str) and package in line.lower():
                requirement = Requirement(re.split(r"\s(?:#|--|\\$)", line)[0].strip())
                if requirement.name.lower() == package and _is_for_this_python(requirement):
                    yield Claim(requirement.specifier, file)


def _is_for_this_python(requirement: Requirement) -> bool:
    marker = requirement.marker
    return marker is None or "extra" in str(marker) or "python" not in str(marker) or marker.evaluate()


def _from_script(package: str, source: Path) -> Iterator[Claim]:
    """Read the metadata that PEP 723 lets a script carry."""
    with suppress(OSError):
        if block := re.search(r"(?m)^# /// script\n((?:#.*\n)+?)# ///$", text_of(source)):
            yield from _of_lines(package, _toml(re.sub(r"(?m)^# ?", "", block[1])).get("dependencies"), source)


def _locked(package: str, folder: Path) -> Iterator[Claim]:
    # Every lock writes these two lines together, and parsing all of one would take longer than reading the server.
    entry = re.compile(rf'name *= *"{package}"\s+version *= *"([^"]+)"')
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


def _with_included(files: list[Path]) -> list[Path]:
    """Add the files that these name with -r or -c."""
    for file in files:
        named = (Path(os.path.normpath(file.parent / name)) for name in _INCLUDE.findall(text_of(file)))
        files += [each for each in named if each not in files][: _MOST_FILES - len(files)]
    return files


def _required(package: str, folder: Path) -> Iterator[Claim]:
    for file in _with_included(sorted(folder.glob("requirements*.txt"), key=lambda file: len(file.name))):
        text = text_of(file)
        if "\0" in text and package in text.replace("\0", "").lower():
            yield Claim(SpecifierSet(), file, is_unreadable=True)
        yield from _of_lines(package, text.splitlines(), file)


def _tables(data: object, *keys: str) -> list[Any]:
    tables = within(data, *keys)
    return list(tables.values()) if isinstance(tables, dict) else []


def _declared(package: str, folder: Path) -> Iterator[Claim]:
    file = folder / "pyproject.toml"
    data = _toml(text_of(file))
    optional = [*_tables(data, "project", "optional-dependencies"), *_tables(data, "dependency-groups")]
    for lines in [within(data, "project", "dependencies"), *optional]:
        yield from _of_lines(package, lines, file)
    for group in [within(data, "tool", "poetry"), *_tables(data, "tool", "poetry", "group")]:
        poetry = within(group, "dependencies", package)
        if isinstance(written := within(poetry, "version") or poetry, str):
            yield from _claim(_from_poetry(written.strip()), file)


def _from_poetry(written: str) -> str:
    if found := re.fullmatch(r"\^((\d+)[\d.]*)", written):
        return f">={found[1]},=={found[2]}.*"
    if found := re.fullmatch(r"~((\d+\.\d+)[\d.]*)", written):
        return f">={found[1]},=={found[2]}.*"
    return f"=={written}" if written[:1].isdigit() else written.removeprefix("*")


def _wheels_requirements(folder: Path) -> Iterator[tuple[Path, list[str]]]:
    """Read an unpacked wheel's or sdist's metadata. A folder with several holds an environment instead."""
    files = [*folder.glob("*.dist-info/METADATA"), *folder.glob("PKG-INFO")]
    if len(files) == 1:
        yield files[0], re.findall(r"(?m)^Requires-Dist: (.*)", text_of(files[0]))


def _in_a_wheel(package: str, folder: Path) -> Iterator[Claim]:
    for file, lines in _wheels_requirements(folder):
        yield from _of_lines(package, lines, file)


def required_modules(root: Path) -> set[str]:
    """Name the modules that a project cannot be installed without, going by the names of their packages."""
    lines: list[object] = []
    with suppress(OSError, TypeError):
        lines += text_of(root / "requirements.txt").splitlines()
        lines += [line for _, each in _wheels_requirements(root) for line in each]
        lines += within(_toml(text_of(root / "pyproject.toml")), "project", "dependencies")
    names = (
        re.match(r"(?:python-|py(?=yaml|jwt))?([\w-]*)", line.lower()) for line in map(str, lines) if ";" not in line
    )
    return {name[1].replace("-", "_") for name in names if name}
