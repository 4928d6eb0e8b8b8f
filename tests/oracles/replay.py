"""Replays generated cases on real releases, and prints where they differ from what is modelled.

With no argument, on the newest release of each library that the registries have, against the newest that is modelled.
With `--older`, on every release that the table of changes covers. Or name libraries, such as fastmcp==4.0.4.
`--record` rewrites the answers that the tests replay where the real libraries are not installed.
"""

import argparse
import json
import random
import re
import subprocess
import sys

from engine.libraries.catalogue import LIBRARIES, get_library, release_key
from tests.oracles import cases
from tests.oracles.environments import TESTED, Oracle, build


def published(library):
    """List the final releases of a library's major version, from the oldest."""
    if library.language == "typescript":
        found = json.loads(subprocess.check_output(["npm", "view", library.package, "versions", "--json"]))
    else:
        listing = subprocess.check_output(
            [sys.executable, "-m", "pip", "index", "versions", library.package], text=True, stderr=subprocess.DEVNULL
        )
        found = re.search("versions: (.*)", listing)[1].split(", ")
    major = release_key(library.release)[0]
    return sorted((each for each in found if re.fullmatch(rf"{major}(\.\d+)+", each)), key=release_key)


def replay(name, release, pairs, seed):
    """Hold one release to the model of this name, and give the number of cases that differ."""
    library, rng = get_library(name), random.Random(seed)
    build(library.package, release)
    asked = unknown = differing = 0
    with Oracle(library.package, release) as oracle:
        while asked < pairs:
            made = cases.case(rng, name)
            found = cases.disagreements(made, cases.ask(oracle, made), name, words=name in LIBRARIES)
            asked, unknown = asked + len(made["uris"]), unknown + found.count(None)
            if differences := [each for each in found if each]:
                differing += 1
                if differing <= 5:
                    print(f"  {made['resources']}\n    (URI, ours, theirs): {differences[0]}")
    print(f"{library.package} {release}: {asked:,} reads, {unknown:,} unknown; {differing} cases differ", flush=True)
    return differing


def record(name):
    library, rng = get_library(name), random.Random(name)
    build(library.package, library.release)
    with Oracle.of(name) as oracle:
        made = [cases.case(rng, name, uris=8) for _ in range(70)]
        lines = [json.dumps([each, cases.ask(oracle, each)]) + "\n" for each in made]
    cases.recorded_file(name).write_text("".join(lines))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--older", action="store_true")
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--pairs", type=int, default=6_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.record:
        for name in TESTED:
            record(name)
        return
    runs = [(name, get_library(name).release) for name in options.names]
    for library in () if runs else LIBRARIES.values():
        releases = published(library)
        covered = [each for each in releases[:-1] if release_key(each) >= release_key(library.oldest)]
        runs += (
            [(f"{library.package}=={each}", each) for each in covered]
            if options.older
            else [(library.name, releases[-1])]
        )
    sys.exit(1 if sum(replay(name, release, options.pairs, options.seed) for name, release in runs) else 0)


if __name__ == "__main__":
    main()
