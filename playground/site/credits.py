"""The licences of all that a site holds."""

from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from playground.site.runtime import PYODIDE, Runtime

_TEXTS = Path(__file__).with_name("licences")
_WITHOUT_THEIR_OWN = {
    f"Pyodide {PYODIDE}, unchanged but for bytecode. Its source: https://github.com/pyodide/pyodide": "MPL-2.0.txt",
    "Python 3.14, within Pyodide": "python.txt",
    "Emscripten's runtime and the C libraries within Pyodide": "runtime.txt",
    "xterm.js, within textual.js": "xterm.txt",
    "Roboto Mono. Copyright 2015 The Roboto Mono Project Authors": "Apache-2.0.txt",
}


def _of(distribution: metadata.Distribution) -> tuple[str, str]:
    files = [each for each in distribution.files or () if ".dist-info/" in str(each) and "LICENSE" in each.name.upper()]
    return f"{distribution.name} {distribution.version}", "\n".join(each.read_text("utf-8") for each in files)


def _sections(runtime: Runtime) -> Iterator[tuple[str, str]]:
    yield from (_of(metadata.distribution(name)) for name in ("uri-playground", "textual-serve"))
    yield from ((title, (_TEXTS / name).read_text("utf-8")) for title, name in _WITHOUT_THEIR_OWN.items())
    yield from sorted(map(_of, metadata.distributions(path=[str(runtime.packages)])))


def licences(runtime: Runtime) -> str:
    return "\n\n".join(f"{'=' * 100}\n{title}\n{'=' * 100}\n\n{text.strip()}\n" for title, text in _sections(runtime))
