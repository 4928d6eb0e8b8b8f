"""Which release of an npm package a file is for."""

import json
import re
from contextlib import suppress
from pathlib import Path

from engine.libraries.catalogue import name_of, release_key
from engine.libraries.library import Library
from engine.source.frameworks import Choice
from engine.source.requirements import text_of, within


def _data(file: Path) -> object:
    with suppress(ValueError, OSError, RecursionError):
        return json.loads(text_of(file))
    return None


def _locked(package: str, folder: Path) -> tuple[object, Path] | None:
    installed, lock = folder / "node_modules" / package / "package.json", folder / "package-lock.json"
    if release := within(_data(lock), "packages", f"node_modules/{package}", "version"):
        return release, lock
    for lock in (folder / "pnpm-lock.yaml", folder / "yarn.lock", folder / "bun.lock"):
        if found := re.search(rf'{re.escape(package)}@(?:[^\n]*\n\s+version:? "?)?(\d+\.\d+\.\d+)', text_of(lock)):
            return found[1], lock
    return (release, installed) if (release := within(_data(installed), "version")) else None


def choose_release(library: Library, source: Path) -> Choice:
    package, wanted, manifest = library.package, "", source
    for folder in source.parents:
        if not wanted:
            manifest = folder / "package.json"
            tables = ("dependencies", "devDependencies", "peerDependencies")
            wanted = str(next(filter(None, (within(_data(manifest), each, package) for each in tables)), ""))
        pin = (wanted, manifest) if re.fullmatch(r"\d+\.\d+\.\d+", wanted) else _locked(package, folder)
        if pin and re.fullmatch(r"\d+\.\d+\.\d+(?:-[a-z0-9.]+)?", str(pin[0])):
            return Choice(name_of(package, str(pin[0])), files=[pin[1]])
        if (folder / ".git").exists():
            break
    least = release_key(wanted.lstrip("^~>= "))
    is_allowed = (
        wanted in ("", "*", "latest")
        or wanted.startswith(">")
        or (wanted[0] == "^" and least[0] == release_key(library.release)[0])
    )
    if not (is_allowed or least[:2] == release_key(library.release)[:2]):
        return Choice(name_of(package, ".".join(map(str, least))), files=[manifest])
    return Choice(library.name, f"No release is pinned; the verdicts are for {package} {library.release}, the newest.")
