"""Which library a server is written for, by its imports, and which release, by the files around it."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from engine.libraries.catalogue import LIBRARIES, OTHER, family_of, modelled_releases, name_of, release_key
from engine.libraries.library import Library
from engine.model.spec import DEFAULT_LIBRARY
from engine.source.requirements import Claim, claims

_PACKAGES = sorted({each.package for each in LIBRARIES.values() if each.language == "python"})
"""FastMCP comes first, since its servers import the SDK's types too."""


class Choice(NamedTuple):
    library: str
    assumption: str = ""
    """What had to be assumed, as a sentence."""
    files: Sequence[Path] = ()
    """Those that had a say."""
    conflict: str = ""
    """How the release that the project pins is at odds with the imports."""


def _root(name: str) -> str:
    return name.partition(".")[0]


def _is_imported(library: Library, names: Collection[str]) -> bool:
    api = library.api
    starts = (f"{api.module}.", *(f"{module}.{api.server}." for module in api.also_in))
    return any(f"{name}.".startswith(starts) for name in names)


def implied_imports(text: str) -> set[str]:
    """Name the module of each library whose low-level decorators the text uses, since no import tells those apart."""
    used = set(re.findall(r"@[\w.]+\.(\w+)\(\)", text))
    return {each.api.module for each in LIBRARIES.values() if used.intersection(each.api.lowlevel_decorators)}


def choose_library(maker: str, imported: Collection[str], source: Path | None) -> Choice:
    """`maker` is the full name of the class or function that makes the server, if that is in sight."""
    module, _, name = maker.rpartition(".")
    if _root(module) not in (*_PACKAGES, "mcp_types", "") and re.fullmatch(r"(?=[A-Z])\w*(?:MCP|Mcp)\w*", name):
        return Choice(OTHER + module)
    roots = {_root(each) for each in imported}
    package = _root(module) if _root(module) in _PACKAGES else next((p for p in _PACKAGES if p in roots), None)
    if package is None:
        return _without_imports(name, source)
    family = family_of(package)
    # Where two versions are imported, one as a fallback, the release decides.
    return _of_package([each for each in family if _is_imported(each, imported)] or family, source)


def _without_imports(server_class: str, source: Path | None) -> Choice:
    named = [each for each in LIBRARIES.values() if each.language == "python" and each.api.server == server_class]
    for package in _PACKAGES if source else ():
        family = [each for each in family_of(package) if each in named or not named]
        if family and source and next(claims(package, source), None):
            choice = _of_package(family, source)
            said = f"No import names the library; {package} is assumed, since the project depends on it."
            return choice._replace(assumption=f"{said} {choice.assumption}".strip())
    if named and LIBRARIES[DEFAULT_LIBRARY] not in named:
        return Choice(f"{OTHER}a {server_class} that no import names")
    return Choice(DEFAULT_LIBRARY)


def _of_package(candidates: list[Library], source: Path | None) -> Choice:
    package = candidates[0].package
    ranges: list[Claim] = []
    for claim in claims(package, source) if source else ():
        if (pin := claim.pin) is None:
            ranges.append(claim)
        elif ranges and not ranges[0].allowed.contains(pin, prereleases=True):
            continue
        elif _fits(pin, candidates):
            return Choice(name_of(package, pin), files=[claim.file])
        elif claim.file.is_file():  # An environment nearby may well be for something else.
            meant, wanted = candidates[0], f"{package}=={release_key(candidates[0].release)[0]}.*"
            conflict = f"{_shown(claim.file, source)} pins {package} {pin}, which has no {meant.api.module}"
            return Choice(meant.name, files=[claim.file], conflict=f"{conflict}, so the import fails; ask for {wanted}")
    allowed = ranges[0].allowed if ranges else SpecifierSet()
    files = [claim.file for claim in ranges[:1]]
    releases = (release for library in candidates for release in modelled_releases(library))
    if (newest := next(allowed.filter(releases), None)) is None:
        return Choice(f"{OTHER}{package}{allowed}", files=files)
    bound = f"the imports and {package}{allowed} in {_shown(files[0], source)}" if allowed else "the imports"
    said = f"No release is pinned; the verdicts are for {package} {newest}, the newest that {bound} allow."
    return Choice(name_of(package, newest), said, files)


def _fits(release: str, candidates: list[Library]) -> bool:
    """Tell whether the imports could work on it. Of a major version that is not modelled, they may."""
    major = release_key(release)[0]
    ruled_out = (each for each in family_of(candidates[0].package) if each not in candidates)
    return all(release_key(each.release)[0] != major for each in ruled_out)


def _shown(file: Path, source: Path | None) -> str:
    return os.path.relpath(file, source.absolute().parent) if source else file.name
