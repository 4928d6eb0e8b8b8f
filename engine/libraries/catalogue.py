"""The libraries by name, and each of their releases."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any

from engine.libraries.fastmcp2 import FASTMCP2
from engine.libraries.fastmcp3 import FASTMCP3
from engine.libraries.fastmcp4 import FASTMCP4
from engine.libraries.library import Library
from engine.libraries.mcp1 import MCP1
from engine.libraries.mcp2 import MCP2
from engine.libraries.ts1 import TS1
from engine.libraries.ts2 import TS2
from engine.wording import listed, quoted

LIBRARIES = {library.name: library for library in (MCP2, MCP1, FASTMCP2, FASTMCP3, FASTMCP4, TS1, TS2)}
OTHER = "other:"
"""Starts the name of a framework that is not modelled, as in "other:zeromcp"."""
# PEP 440's releases, and npm's.
_RELEASE = re.compile(r"\d{1,9}(?:\.\d{1,9})*(?:(?:a|b|rc)\d+)?(?:\.post\d+)?(?:\.dev\d+)?(?:[+-][a-z0-9.]+)?")


class UnknownLibrary(ValueError):
    pass


def release_key(release: str) -> tuple[int, ...]:
    """Give the numbers of a release, in an order that compares rightly."""
    numbers = re.match(r"\d+(?:\.\d+)*", release)
    key = tuple(map(int, numbers[0].split("."))) if numbers else ()
    return key + (0,) * (3 - len(key))


def family_of(package: str) -> list[Library]:
    """List a package's major versions, the newest first."""
    family = [library for library in LIBRARIES.values() if library.package == package]
    return sorted(family, key=lambda library: release_key(library.release), reverse=True)


def modelled_releases(library: Library) -> list[str]:
    """List a library's releases, the newest first."""
    lasts = map(release_key, (library.release, *reversed(library.last_patches)))
    return [f"{major}.{minor}.{patch}" for major, minor, last in lasts for patch in range(last, -1, -1)]


def name_of(package: str, release: str) -> str:
    newest = (library.name for library in family_of(package) if library.release == release)
    return next(newest, f"{package}=={release}")


@lru_cache(maxsize=128)
def get_library(name: str) -> Library:
    """Look up a name such as "fastmcp3", or a release such as "fastmcp==4.0.4"."""
    if name in LIBRARIES:
        return LIBRARIES[name]
    if name.startswith(OTHER):
        framework = name.removeprefix(OTHER)
        doubt = f"the server is written for {framework}, which is not modelled"
        # Its likely way is that of the package's oldest library, or else the default's.
        alike = family_of(re.split(r"[<>=!~]", framework)[0])[-1:] or [MCP2]
        return replace(alike[0], name=name, title=framework, doubt=doubt)
    package, _, release = name.partition("==")
    family = family_of(package)
    if not family or not _RELEASE.fullmatch(release):
        choices = listed(LIBRARIES, "or", limit=10)
        raise UnknownLibrary(f"there is no library {quoted(name)}; name {choices}, or a release such as fastmcp==4.0.4")
    major = release_key(release)[0]
    return _at_release(min(family, key=lambda each: abs(release_key(each.release)[0] - major)), name, release)


def _at_release(newest: Library, name: str, release: str) -> Library:
    key, label = release_key(release), f"{newest.package} {release}"
    doubt = ""
    if not re.fullmatch(r"[\d.]+", release):
        doubt = f"{label} is a pre-release or a local build, which is not modelled"
    elif key < release_key(newest.oldest):
        doubt = f"{label} is older than {newest.oldest}, the first release that is modelled"
    elif key > release_key(newest.release):
        doubt = f"{label} is newer than {newest.release}, the last release that is modelled"
    to_come = tuple(change for change in newest.changes if release_key(change.release) > key)
    library: Library = newest
    for change in reversed(to_come):
        library = _with_traits(library, change.before)
    titled: Library = _with_traits(library, {"title": label})
    return replace(
        titled,
        name=name,
        release=release,
        modelled_release=newest.release,
        subject=label,
        changes_to_come=() if doubt else to_come,
        doubt=doubt,
    )


def _with_traits(holder: Any, traits: Mapping[str, object]) -> Any:
    """Set each trait wherever it is: on the library, or on its grammar, registration, conversion or replies."""
    own = {each.name: getattr(holder, each.name) for each in fields(holder)}
    parts = {name: _with_traits(value, traits) for name, value in own.items() if is_dataclass(value)}
    return replace(holder, **parts, **{name: value for name, value in traits.items() if name in own})
