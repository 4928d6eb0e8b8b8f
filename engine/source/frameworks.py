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
_SERVER_CLASSES = tuple(f".{each.api.server}" for each in LIBRARIES.values())


class Choice(NamedTuple):
    library: str
    assumption: str = ""
    """What had to be assumed, as a sentence."""
    files: Sequence[Path] = ()
    """Those that had a say."""
    conflict: str = ""
    """How the release that the project pins is at odds with the imports."""
    doubt: str = ""
    """Why it may well be another."""
    declared: str = ""
    """Where an environment decides, the library that the project's own files ask for."""


class Evidence(NamedTuple):
    """What a server's code tells of its library."""

    maker: str
    """The full name of the class or function that makes the server, if that is in sight."""
    imported: Collection[str]
    fallbacks: Collection[str]
    """Those of the imported names that an `except` imports."""
    refusing: Collection[Library]
    """The libraries that would refuse one of its calls."""


def _root(name: str) -> str:
    return name.partition(".")[0]


def _is_imported(library: Library, names: Collection[str]) -> bool:
    api = library.api
    starts = (f"{api.module}.", *(f"{module}.{api.server}." for module in api.also_in))
    return any(f"{name}.".startswith(starts) for name in names)


def failing_imports(library: Library, attempted: Collection[str], fallbacks: Collection[str]) -> set[str]:
    """Name what a `try` imports of another library, where its `except` falls back on this one."""
    if not _is_imported(library, fallbacks):
        return set()
    others = [each for each in LIBRARIES.values() if each.language == "python"]
    foreign = (name for name in attempted if not _is_imported(library, [name]))
    return {name for name in foreign if any(_is_imported(each, [name]) for each in others)}


def implied_imports(text: str) -> set[str]:
    """Name the module of each library whose low-level decorators the text uses, since no import tells those apart."""
    used = set(re.findall(r"@[\w.]+\.(\w+)\(\)", text))
    return {each.api.module for each in LIBRARIES.values() if used.intersection(each.api.lowlevel_decorators)}


def choose_library(evidence: Evidence, source: Path | None) -> Choice:
    maker, imported, fallbacks, _ = evidence
    module, _, name = maker.rpartition(".")
    if _root(module) not in (*_PACKAGES, "mcp_types", "") and re.fullmatch(r"(?=[A-Z])\w*(?:MCP|Mcp)\w*", name):
        return Choice(OTHER + module)
    roots = {_root(each) for each in imported}
    package = _root(module) if _root(module) in _PACKAGES else next((p for p in _PACKAGES if p in roots), None)
    if package is None:
        return _without_imports(name, source)
    makers = [each for each in fallbacks if each.endswith(_SERVER_CLASSES)]
    fallback = next((_root(each) for each in makers if _root(each) in _PACKAGES and _root(each) != package), None)
    if fallback is None or _depends_on(package, source):
        return _as_imported(package, evidence, source)
    if _depends_on(fallback, source) and package == _PACKAGES[0]:
        return _as_imported(fallback, evidence, source)
    doubt = f"it takes {package} or else {fallback}, and the project does not say which is installed"
    return _as_imported(package, evidence, source)._replace(doubt=doubt)


def _depends_on(package: str, source: Path | None) -> bool:
    return source is not None and next(claims(package, source), None) is not None


def _as_imported(package: str, evidence: Evidence, source: Path | None) -> Choice:
    """Where two versions are imported, one as a fallback, the release decides."""
    family = family_of(package)
    candidates = [each for each in family if _is_imported(each, evidence.imported)] or family
    choice = _of_package(candidates, source)
    accepting = [each for each in candidates if each not in evidence.refusing]
    if choice.assumption and accepting and accepting != candidates:
        older = _of_package(accepting, source)
        return older if older.assumption else choice
    return choice


def _without_imports(server_class: str, source: Path | None) -> Choice:
    named = [each for each in LIBRARIES.values() if each.language == "python" and each.api.server == server_class]
    for package in _PACKAGES if source else ():
        family = [each for each in family_of(package) if each in named or not named]
        if family and _depends_on(package, source):
            choice = _of_package(family, source)
            said = f"No import names the library; {package} is assumed, since the project depends on it."
            return choice._replace(assumption=f"{said} {choice.assumption}".strip())
    if named and LIBRARIES[DEFAULT_LIBRARY] not in named:
        return Choice(f"{OTHER}a {server_class} that no import names")
    return Choice(DEFAULT_LIBRARY)


def _of_package(candidates: list[Library], source: Path | None) -> Choice:
    found = list(claims(candidates[0].package, source)) if source else []
    choice = _by_claims(candidates, found, source)
    declared = [each for each in found if not each.is_an_environment]
    without_environments = choice if declared == found else _by_claims(candidates, declared, source)
    return choice._replace(declared=without_environments.library)


def _by_claims(candidates: list[Library], found: Sequence[Claim], source: Path | None) -> Choice:
    package = candidates[0].package
    ranges: list[Claim] = []
    for claim in found:
        if claim.is_unreadable:
            doubt = f"{_shown(claim.file, source)} names {package}, and cannot be read; save it as UTF-8"
            return Choice(candidates[0].name, files=[claim.file], doubt=doubt)
        if (pin := claim.pin) is None:
            ranges.append(claim)
        elif ranges and not ranges[0].allowed.contains(pin, prereleases=True):
            continue
        elif _fits(pin, candidates):
            return Choice(name_of(package, pin), files=[claim.file])
        elif not claim.is_an_environment:  # An environment nearby may well be for something else.
            return _in_conflict(candidates[0], f"pins {package} {pin}", claim, source)
    allowed = ranges[0].allowed if ranges else SpecifierSet()
    files = [claim.file for claim in ranges[:1]]
    releases = (release for library in candidates for release in modelled_releases(library))
    if (newest := next(allowed.filter(releases), None)) is None:
        if _allows_only_others(allowed, candidates):
            return _in_conflict(candidates[0], f"asks for {package}{allowed}", ranges[0], source)
        return Choice(f"{OTHER}{package}{allowed}", files=files)
    bound = f"the code and {package}{allowed} in {_shown(files[0], source)} allow" if allowed else "the code allows"
    said = f"No release is pinned; the verdicts are for {package} {newest}, the newest that {bound}."
    return Choice(name_of(package, newest), said, files)


def _in_conflict(meant: Library, wish: str, claim: Claim, source: Path | None) -> Choice:
    cause = f"{_shown(claim.file, source)} {wish}, which has no {meant.api.module}"
    advice = f"ask for {meant.package}=={release_key(meant.release)[0]}.*"
    return Choice(meant.name, files=[claim.file], conflict=f"{cause}, so the import fails; {advice}")


def _allows_only_others(allowed: SpecifierSet, candidates: list[Library]) -> bool:
    others = (each for each in family_of(candidates[0].package) if each not in candidates)
    allows_an_early_one = any(allowed.contains(f"{release_key(each.release)[0]}.0.0") for each in candidates)
    return not allows_an_early_one and any(allowed.contains(each.release) for each in others)


def _fits(release: str, candidates: list[Library]) -> bool:
    """Tell whether the imports could work on it. Of a major version that is not modelled, they may."""
    major = release_key(release)[0]
    ruled_out = (each for each in family_of(candidates[0].package) if each not in candidates)
    return all(release_key(each.release)[0] != major for each in ruled_out)


def _shown(file: Path, source: Path | None) -> str:
    return os.path.relpath(file, source.absolute().parent) if source else file.name
