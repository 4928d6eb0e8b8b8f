"""Reading a folder, a file or a text as the project that it is or belongs to."""

import os
from pathlib import Path

from engine.libraries.catalogue import UnknownLibrary, get_library
from engine.python_text import UnreadablePython
from engine.source.folders import PYTHON, TYPESCRIPT, Settings, UnusableSettings, files_in, project_root, settings_of
from engine.source.python.project import File, Project, decoded
from engine.source.python.relevance import imports_by_name
from engine.source.python_servers import PythonReader
from engine.source.reading import Reading
from engine.source.requirements import required_modules


def _library(asked: str | None, settings: Settings) -> str | None:
    try:
        return asked or (settings.library and get_library(settings.library).name)
    except UnknownLibrary as error:
        raise UnusableSettings(f"{os.path.join(settings.folder, 'pyproject.toml')}: {error}.") from None


def _search_path(folder: Path, root: Path | None) -> list[Path]:
    """List where an absolute import may start, beside the importer's own package."""
    between = [each for each in (folder, *folder.parents) if root and each.is_relative_to(root)] or [folder]
    return [each for base in between for each in (base, base / "src") if not (each / "__init__.py").exists()]


def _typescript(paths: list[str], root: Path, library: str | None) -> Reading:
    from engine.source.typescript.servers import read_typescript  # tree-sitter is native, and seldom needed.

    return read_typescript(paths, root, library)


def read_folder(folder: Path, library: str | None = None) -> Reading:
    """Read every server below a folder. `library` overrides what its imports, requirements and settings say."""
    folder = Path(os.path.abspath(folder))
    root = project_root(folder)
    settings = settings_of(root)
    library = _library(library, settings)
    paths = list(files_in(folder, settings, PYTHON + TYPESCRIPT))
    project = Project(map(str, _search_path(folder, root)), required_modules(root or folder))
    project.load(path for path in paths if path.endswith(PYTHON))
    reading = PythonReader(project, str(folder), library, settings.scripts).read()
    # A folder's time of change tells of a new file.
    reading = reading._replace(
        files=[*reading.files, *dict.fromkeys([folder, *(each.parent for each in reading.files)])]
    )
    scripts = [path for path in paths if path.endswith(TYPESCRIPT)]
    return reading.joined(_typescript(scripts, folder, library)) if scripts else reading


def _neighbours(path: Path, root: Path | None, settings: Settings) -> list[str]:
    """List the files that may belong to one program with this one: its package, and the scripts above that."""
    package = path.parent
    while (package.parent / "__init__.py").exists() and package.parent != package:
        package = package.parent
    inside = files_in(package, settings, PYTHON) if (package / "__init__.py").exists() else ()
    above = [*_search_path(package, root), *([package.parent] if (package / "__init__.py").exists() else [])]
    return [*inside, *(each for folder in above for each in files_in(folder, settings, PYTHON, deep=False))]


def read_source(source: str | bytes, path: Path | None = None, library: str | None = None) -> Reading:
    """Read the servers that a file has a part in, or raise `UnreadablePython`. Without a path, it is read alone."""
    name = os.path.abspath(path) if path else ""
    root = project_root(Path(name).parent) if path else None
    settings = settings_of(root)
    library = _library(library, settings)
    if name.lower().endswith(TYPESCRIPT):
        around = files_in(root or Path(name).parent, settings, TYPESCRIPT, deep=root is not None)
        return _typescript(list(dict.fromkeys([name, *around])), Path(name).parent, library).of_file(name)
    file = decoded(name, source) if isinstance(source, bytes) else File(name, source)
    if file.tree is None:
        raise file.problem or UnreadablePython("it cannot be read")
    if not path:
        (project := Project()).add(file)
        return PythonReader(project, "", library).read()
    folder = Path(name).parent
    project = Project(map(str, _search_path(folder, root)), required_modules(root or folder))
    project.add(file)
    project.load([name, *_neighbours(Path(name), root, settings)])
    if any(imports_by_name(project.files[each].text) for each in project.imported_by([name], nested_too=True)):
        project.load(files_in(folder, settings, PYTHON))
    project.keep(project.component(name))
    return PythonReader(project, str(folder), library, settings.scripts).read().of_file(name)
