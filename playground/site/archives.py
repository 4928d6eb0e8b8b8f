"""The two archives that the page unpacks. The same files always give the same bytes."""

import gzip
import io
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

_UNUSED = (".pyi", ".typed", ".md", ".scm")


def files_below(folder: Path) -> Iterator[tuple[str, Path]]:
    return ((file.relative_to(folder).as_posix(), file) for file in sorted(folder.rglob("*")) if file.is_file())


def standard_library(folder: Path) -> bytes:
    """The zip is not compressed within, since the browser inflates much faster than Python on it would."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, file in files_below(folder):
            archive.writestr(zipfile.ZipInfo(name), file.read_bytes())
    return gzip.compress(buffer.getvalue(), 6, mtime=0)


def application(*folders: Path) -> bytes:
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, file in (each for folder in folders for each in files_below(folder)):
            if ".dist-info/" not in name and file.suffix not in _UNUSED:
                entry = tarfile.TarInfo(f"app/{name}")
                entry.size = len(content := file.read_bytes())
                archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), 6, mtime=0)
