"""A verdict against each Python library's own read. They need `python -m tests.oracles.environments`."""

import json
import os
import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.library import LAYOUTS
from benchmarks.row import Row, faster
from engine import ResourceSpec, Router, ServerSpec
from engine.libraries import LIBRARIES, Library

_HERE = Path(__file__).parent
_ENVIRONMENTS = Path(os.environ.get("ORACLES") or _HERE.parent / ".oracles")


def _real_read(library: Library, templates: list[str], uris: list[str]) -> float:
    python = _ENVIRONMENTS / f"{library.package}-{library.release}" / "bin" / "python"
    command = [str(python), "-P", str(_HERE / "real_reads.py"), library.api.module, library.api.server]
    return float(
        subprocess.check_output(command, input=json.dumps([templates, uris]), text=True, stderr=subprocess.DEVNULL)
    )


def _verdict(router: Router, uris: list[str]) -> float:
    start = time.perf_counter()
    for uri in uris:
        router.explain(uri)
    return (time.perf_counter() - start) / len(uris)


def verdicts() -> Iterator[Row]:
    rng = random.Random(5)
    for library in (each for each in LIBRARIES.values() if each.language == "python"):
        for label, (count, layout, times) in list(LAYOUTS.items())[:2]:
            templates = [layout.format(number) for number in range(count)]
            uris = [rng.choice(templates).format(id=rng.randrange(10**6)) for _ in range(5_000)]
            resources = tuple(ResourceSpec(each, "async handler(id: int)") for each in templates)
            router = Router.from_spec(ServerSpec(resources, library=library.name))
            ours = min(_verdict(router, uris) for _ in range(3))
            theirs = _real_read(library, templates, uris if count < 100 else uris[:60])
            yield faster(f"a verdict on {library.title}, {label}", ours, theirs, times)
