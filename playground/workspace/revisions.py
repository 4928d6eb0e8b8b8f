"""A SOURCE as it was at a git revision. The work tree and the index are only read."""

import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from engine import ServerSpec, limits
from playground.workspace.files import FileProblem
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened, open_file

_READ = (".py", ".ts", ".mts", ".js", ".mjs", ".toml", ".txt", ".lock", ".json", ".yaml", ".gitignore", "METADATA")
"""The endings of all files that a reader may look at."""
_LINK = b"120000"


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", "-C", str(folder), *arguments], input=given, capture_output=True, check=False)
    except OSError as error:
        raise FileProblem(f"--against needs git, which cannot be run: {error.strerror}.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise FileProblem(f"--against: git says: {said}")
    return done.stdout


def _copy_revision(root: Path, revision: str, into: Path) -> None:
    names: list[tuple[bytes, Path]] = []
    links: dict[Path, bytes] = {}
    for entry in _git(root, "ls-tree", "-r", "-z", "--long", "--end-of-options", revision).split(b"\0")[:-1]:
        facts, _, name = entry.partition(b"\t")
        mode, _, blob, size = facts.split()
        path = Path(os.fsdecode(name))
        is_read = mode.startswith(b"100") and path.name.endswith(_READ) and int(size) <= limits.WORKSPACE_BYTES
        if (is_read or mode == _LINK) and ".." not in path.parts:
            names.append((blob, into / path))
            if mode == _LINK:
                links[into / path] = b""
    contents, at = _git(root, "cat-file", "--batch", given=b"".join(blob + b"\n" for blob, _ in names)), 0
    for _, path in names:  # Each comes as "<blob> blob <size>\n<content>\n".
        start = contents.index(b"\n", at) + 1
        end = start + int(contents[at:start].split()[2])
        path.parent.mkdir(parents=True, exist_ok=True)
        if path in links:
            links[path] = contents[start:end]
        else:
            path.write_bytes(contents[start:end])
        at = end + 1
    (into / ".git").mkdir()
    for path, target in links.items():  # Last, so that nothing is written through one.
        with suppress(OSError, ValueError):
            path.symlink_to(os.fsdecode(target))


def _copy_ignored_locks(root: Path, now: Opened, into: Path) -> None:
    """A lock file that git ignores is in no revision, so it holds for both."""
    locks = [file.resolve() for file in now.files if "lock" in file.name and file.suffix in (".lock", ".json", ".yaml")]
    for lock in (each.relative_to(root) for each in locks if each.is_relative_to(root)):
        if _git(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--", str(lock)):
            with suppress(OSError):
                (into / lock).write_bytes((root / lock).read_bytes())


def opened_at(revision: str, now: Opened, library: str | None) -> Opened:
    """Open the same file or folder at a revision. If it did not exist then, it has no resources."""
    assert now.path is not None
    path = now.path.resolve()
    folder = path if path.is_dir() else path.parent
    root = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").rstrip(b"\r\n"))).resolve()
    with tempfile.TemporaryDirectory() as temporary:
        copy = Path(temporary).resolve()
        _copy_revision(root, revision, copy)
        _copy_ignored_locks(root, now, copy)
        if not (earlier := copy / path.relative_to(root)).exists():
            return Opened(Workspace(ServerSpec(library=library or now.workspace.server.library)))
        try:
            then = open_file(earlier, library)
            if not library and now.declared and then.declared == now.declared != now.workspace.server.library:
                # An environment is in no revision. Where both ask for the same, it holds for both.
                then = open_file(earlier, now.workspace.server.library)
        except FileProblem as problem:
            raise FileProblem(str(problem).replace(f"{copy}{os.sep}", f"{revision}:")) from None

    def in_place(server: ServerSpec) -> ServerSpec:
        resources = [
            each._replace(origin=each.origin._replace(file=each.origin.file.replace(f"{copy}{os.sep}", f"{revision}:")))
            if each.origin
            else each
            for each in server.resources
        ]
        return server._replace(resources=tuple(resources), folder=now.workspace.server.folder)

    workspace = then.workspace._replace(server=in_place(then.workspace.server))
    return then._replace(workspace=workspace, servers=[(name, in_place(each)) for name, each in then.servers])
