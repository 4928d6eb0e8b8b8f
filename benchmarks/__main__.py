"""Prints the table. Name some of the parts to run only those."""

import compileall
import os
import platform
import sys

import engine
import playground
from benchmarks import app, command_line, extremes, libraries, library, projects, room, site

PARTS = (
    library.matching,
    library.reading,
    library.first_reads,
    libraries.verdicts,
    app.starting,
    app.typing,
    app.comparing,
    command_line.one_match,
    command_line.streaming,
    command_line.checking,
    command_line.diffing,
    command_line.diffing_varied,
    projects.projects,
    extremes.extremes,
    room.room,
    site.site,
)

# An install compiles the baselines, so a checkout is given the same start.
for folder in (*engine.__path__, *playground.__path__):
    compileall.compile_dir(folder, quiet=1)

print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores\n")
print("| Work | uri-playground | Baseline | Result | Target |\n|---|---|---|---|---|")
for part in PARTS:
    if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
        for *cells, target, met in part():
            print(f"| {' | '.join(map(str, cells))} | {target}{'' if met else ' **missed**'} |", flush=True)
