"""Finding a project's files, and its settings."""

import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from engine import limits

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

PYTHON, TYPESCRIPT = (".py",), (".ts", ".mts", ".js", ".mjs")
_MARKERS = ("pyproject.toml", "setup.py", "package.json", ".git")
_SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages", "_vendor"}
_TEST = re.compile(r"tests?|__tests__|conftest\.py|test_.*\.py|.*_test\.py|.*\.(?:test|spec)\.m?[jt]s")


class UnusableSettings(ValueError):
    pass


class Settings(NamedTuple):
    """`[tool.uri-playground]` of the nearest pyproject.toml, and the commands that the project installs."""

    folder: str = ""
    library: str | None = None
    exclude: Sequence[str] = ()
    ignore: Sequence[str] = ()
    scripts: Sequence[str] = ()


def project_root(folder: Path) -> Path | None:
    for each in (folder, *folder.parents):
        if any((each / marker).exists() for marker in _MARKERS) or len(list(each.glob("*.dist-info"))) == 1:
            return each
    return None


def _texts(file: Path, table: dict[str, Any], key: str) -> list[str]:
    if isinstance(value := table.get(key, []), list) and all(isinstance(each, str) for each in value):
        return value
    raise UnusableSettings(f"{file}: {key} in [tool.uri-playground] should be an array of strings.")


def settings_of(root: Path | None) -> Settings:
    if root is None:
        return Settings()
    listed = "".join(each.read_text("utf-8", "replace") for each in root.glob("*.dist-info/entry_points.txt"))
    scripts = re.findall(r"= *([\w.]+:\w+)", listed)
    if not (file := root / "pyproject.toml").is_file() or file.stat().st_size > limits.SOURCE_BYTES:
        return Settings(str(root), scripts=scripts)
    text = file.read_text("utf-8-sig", "replace")
    try:
        data = tomllib.loads(text)
        own = dict(data.get("tool", {}).get("uri-playground", {}))
        scripts += map(str, data.get("project", {}).get("scripts", {}).values())
    except (ValueError, AttributeError, TypeError) as error:
        if "tool.uri-playground" in text:
            raise UnusableSettings(f"{file}: it cannot be read: {error}.") from None
        return Settings(str(root))
    if unknown := sorted(set(own) - {"library", "exclude", "ignore"}):
        raise UnusableSettings(
            f"{file}: [tool.uri-playground] has no key {unknown[0]}; it has library, exclude and ignore."
        )
    library = str(own["library"]) if "library" in own else None
    return Settings(str(root), library, _texts(file, own, "exclude"), _texts(file, own, "ignore"), scripts)


class Ignores(NamedTuple):
    """Patterns as git reads them, each set with the folder that it starts from, the innermost first."""

    specs: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()

    def adding(self, folder: str, lines: Sequence[str]) -> "Ignores":
        if not lines:
            return self
        from pathspec import GitIgnoreSpec  # Only a project with patterns pays for this import.

        usable = [line for line in lines if not line.rstrip().endswith(("\\", "!"))]
        return Ignores(((folder, GitIgnoreSpec.from_lines(usable)), *self.specs))

    def entering(self, folder: str) -> "Ignores":
        file = Path(folder, ".gitignore")
        return self.adding(folder, file.read_text("utf-8-sig", "replace").splitlines()) if file.is_file() else self

    def hold(self, path: str) -> bool:
        verdicts = (spec.check_file(path[len(folder) + 1 :]).include for folder, spec in self.specs)
        return bool(next((each for each in verdicts if each is not None), False))


def files_in(folder: Path, settings: Settings, suffixes: tuple[str, ...], *, deep: bool = True) -> Iterator[str]:
    """List the files below an absolute folder, less tests, environments, and what git or the settings leave out."""
    above = [*reversed(folder.parents)]
    start = max((at for at, each in enumerate(above) if (each / ".git").exists()), default=len(above))
    ignores = Ignores()
    for each in above[start:] if not (folder / ".git").exists() else ():
        ignores = ignores.entering(str(each))
    if ignores.hold(f"{folder}/"):  # It was asked for by name.
        ignores = Ignores()
    yield from _below(str(folder), ignores, Ignores().adding(settings.folder, settings.exclude), suffixes, deep=deep)


def _below(folder: str, ignores: Ignores, excluded: Ignores, suffixes: tuple[str, ...], *, deep: bool) -> Iterator[str]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    ignores = ignores.entering(folder)
    for entry in (each for each in entries if each.name[0] != "." and not _TEST.fullmatch(each.name)):
        if entry.is_dir(follow_symlinks=False):
            is_skipped = entry.name in _SKIPPED_FOLDERS or os.path.exists(os.path.join(entry.path, "pyvenv.cfg"))
            if deep and not (is_skipped or ignores.hold(f"{entry.path}/") or excluded.hold(f"{entry.path}/")):
                yield from _below(entry.path, ignores, excluded, suffixes, deep=True)
        elif entry.name.endswith(suffixes) and not (ignores.hold(entry.path) or excluded.hold(entry.path)):
            yield entry.path
