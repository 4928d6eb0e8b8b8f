"""The servers of a Python project."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine import limits
from engine.libraries.catalogue import LIBRARIES, get_library
from engine.libraries.library import Library
from engine.model.diagnostic import Diagnostic
from engine.model.folder import DiskFolder, Folder, ImaginedFolder
from engine.model.spec import Place
from engine.python_text import UnreadablePython
from engine.source.declarations import Declarations
from engine.source.frameworks import Choice, Evidence, choose_library, failing_imports, implied_imports
from engine.source.misuse import misuses
from engine.source.python.program import Program
from engine.source.python.project import Project
from engine.source.python.relevance import imports_by_name
from engine.source.reading import Found, Reading
from engine.source.recognition import Recogniser, declares, matters
from engine.source.servers import Mount, Registration, Server

_MOST_PASSES = 5


def _first_followed(project: Project) -> set[str]:
    """Choose the files that may set a server up, and those that may import one with resources later on."""
    followed = {path for path, file in project.files.items() if not path or matters(file.text)}
    declaring = project.reaching(path for path in followed if declares(project.files[path].text))
    for path, file in project.files.items():
        if any(each.is_nested and each.file in declaring for each in file.imports):
            followed.add(path)
    if any(not project.importers.get(path) and "__main__" not in project.files[path].text for path in declaring):
        followed |= {path for path in project.reaching(followed) if imports_by_name(project.files[path].text)}
    return followed


def _scripts(project: Project, written: Sequence[str], root: str) -> Iterator[tuple[str, str]]:
    for module, _, function in (each.partition(":") for each in written):
        files = project.find(module.strip(), os.path.join(root, "pyproject.toml"))
        if files and files[-1] in project.files:
            yield files[-1], function.strip()


class PythonReader:
    def __init__(self, project: Project, root: str, library: str | None, scripts: Sequence[str] = ()) -> None:
        """Without a `root`, the project is one text that is in no file."""
        self._project, self._root, self._override = project, root, library
        self._folder: Folder = DiskFolder(root) if root else ImaginedFolder()
        self._choices: dict[tuple[str, str, frozenset[Library]], Choice] = {}
        followed = _first_followed(project)
        self._follow(followed, scripts, set())
        if self._found.servers and self._program.fallbacks:
            chosen = get_library(self._choice(self._found.servers[0]).library)
            if missing := failing_imports(chosen, self._program.attempted, self._program.fallbacks):
                self._follow(followed, scripts, missing)
        self._unreadable = [project.files[path] for path in sorted(followed) if project.files[path].problem]

    def _follow(self, followed: set[str], scripts: Sequence[str], missing: set[str]) -> None:
        """Add to `followed` until nothing that may matter is left out."""
        for _ in range(_MOST_PASSES):
            self._program = Program(self._project, followed, is_fragment=not self._root)
            self._program.meanings = self._found = Recogniser(self._program)
            self._program.missing = missing
            self._program.follow(list(_scripts(self._project, scripts, self._root)))
            if not (overlooked := self._program.overlooked()) or self._program.is_spent:
                break
            followed |= overlooked
        self._program.gave_up |= bool(overlooked)

    def read(self) -> Reading:
        found = list({(each.name, each.spec): each for each in self._servers()}.values())
        for each in found:
            if (count := len(each.spec.resources)) > limits.RESOURCES:
                raise UnreadablePython(f"it declares {count:,} resources; the limit is {limits.RESOURCES:,}")
        notes = [
            Diagnostic(
                "unresolved",
                f"This Python cannot read the file: {file.problem}.",
                line=file.problem.line or 1,
                file=file.path,
            )
            for file in self._unreadable
            if file.problem
        ]
        deciding = [file for choice in self._choices.values() for file in choice.files if file.is_file()]
        found.sort(key=lambda each: [(r.origin.file, r.line or 0) for r in each.spec.resources[:1] if r.origin])
        read = [path for path, module in self._program.modules.items() if path and module.is_read]
        imported = {each.file for path in self._program.followed for each in self._project.files[path].imports}
        files = [*map(Path, sorted({*read, *imported, *self._program.leading} - {""})), *deciding]
        texts = {path: self._project.files[path].text for path in read}
        return Reading(found, notes, files, texts, unreadable=notes)

    def _servers(self) -> Iterator[Found]:
        recognised = self._found
        mounted = {step.child for each in recognised.servers for step in each.steps if isinstance(step, Mount)}
        made = [each for each in recognised.servers if each not in mounted or each.runs]
        strays = [each for each in recognised.out_of_sight.values() if each.steps]
        if made:  # Code that is not followed could only pass it a server that has been handed on, which is a doubt.
            strays = [
                each
                for each in strays
                if not (any(c.is_idle for c in each.made.moment.in_force) and each.is_a_parameter)
            ]
        homeless, is_found = list(strays), bool(strays)
        for server in made:
            is_alone = len({each.made.place for each in made}) == 1
            near = self._project.component(server.made.place.file) if strays and not is_alone else None
            own = [each for each in strays if not each.maker and (near is None or each.made.place.file in near)]
            homeless = [each for each in homeless if each not in own]
            names_resources = any("esource" in name for name in (server.arguments.keywords if server.arguments else ()))
            if (
                own
                or names_resources
                or any(isinstance(step, Registration | Mount) for step in server.steps)
                or _is_handed_on(server)
            ):
                is_found = True
                yield self._described(server, own)
        for stray in homeless:
            yield self._described(stray, [])
        low_level = recognised.low_level
        if (
            len(made) == 1
            and not is_found
            and any(declares(self._project.files[each].text) for each in self._program.followed)
        ):
            yield self._described(made[0], [])  # What it would register is switched off.
        # Beside another server, a bare UriTemplate or Resource is most likely there for a link.
        if low_level and low_level.steps and (low_level.arguments is not None or not (made or strays)):
            low_level.christen("UriTemplate")
            yield self._described(low_level, [])

    def _choice(self, server: Server) -> Choice:
        if self._override:
            return Choice(self._override)
        file = server.made.place.file
        refusing = frozenset(each for each in LIBRARIES.values() if any(m.is_certain for m in misuses(server, each)))
        if (key := (server.maker, file, refusing)) not in self._choices:
            imported = self._program.imported | implied_imports(self._project.files[file].text)
            evidence = Evidence(server.maker, imported, self._program.fallbacks, refusing)
            self._choices[key] = choose_library(evidence, Path(file) if file else None)
        return self._choices[key]

    def _described(self, server: Server, strays: list[Server]) -> Found:
        choice, place = self._choice(server), server.made.place
        library = get_library(choice.library)
        declared = Declarations(self._program, server, library, self._folder, self._root)
        is_low_level = server is self._found.low_level
        if is_low_level:
            declared.doubt_all_reads("a low-level server routes by its own code", place)
        elif server.arguments is None and self._root and not library.doubt:
            declared.doubt_all_reads(f"how {server.name or 'the server'} is made is out of sight", place)
        if choice.conflict:
            declared.fail_to_start("wrong-release", choice.conflict, place)
        if choice.doubt:
            declared.doubt_all_reads(choice.doubt, place)
        if self._is_left_aside(server):
            declared.doubt_all_reads(f"{server.name or 'this server'} is neither run nor mounted", place)
        if self._program.gave_up:
            declared.doubt_all_reads("the code is too large, or nested too deeply, to be followed", place)
        for file in self._unreadable:
            if file.path in self._project.component(place.file):
                declared.doubt_all_reads(f"{os.path.basename(file.path)} cannot be read", Place(file.path, 1))
        if not is_low_level:
            self._note_misuses(server, library, declared)
        spec = declared.spec(strays, is_low_level=is_low_level)
        if choice.assumption:
            declared.notes.append(Diagnostic("library", choice.assumption, file=place.file or None))
        return Found(server.name or "server", spec, declared.notes, declared.files, choice.declared)

    def _note_misuses(self, server: Server, library: Library, declared: Declarations) -> None:
        for code, message, place, is_certain in misuses(server, library):
            error = f"On {library.subject}, {message}; the import fails"
            if not is_certain:
                declared.doubt_all_reads(f"on {library.subject}, {message}, and what comes of that is not known", place)
            elif self._override:  # The calls would be ported along with the imports.
                declared.note(code, f"{error}.", place)
            else:
                declared.fail_to_start(code, error, place)

    def _is_left_aside(self, server: Server) -> bool:
        """Tell whether its program runs another server, and nothing is seen to use this one."""
        if server.runs or server.arguments is None or server is self._found.low_level or _is_handed_on(server):
            return False
        running = [each for each in self._found.servers if each.runs]
        if any(each.made.place == server.made.place for each in running):
            return False
        return any(run.moment.in_force[:1] == server.made.moment.in_force[:1] for each in running for run in each.runs)


def _is_handed_on(server: Server) -> bool:
    return any(getattr(step, "how", "") == "anything" for step in server.steps)
