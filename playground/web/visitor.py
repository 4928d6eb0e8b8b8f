"""One visitor's process. It starts in the visitor's own folder, and is given the handout, the site and its seat."""

import sys
from pathlib import Path

from playground.app.run import run
from playground.web.confine import confine, end_with_parent
from playground.web.handout import unpack
from playground.workspace.state import read_state


def main() -> None:
    handout, site, seat = sys.argv[1:]
    start = unpack(read_state(Path(handout)))._replace(state=Path(), site=site, seat=int(seat))
    end_with_parent()
    confine(Path.cwd())
    sys.exit(run(start))


if __name__ == "__main__":
    main()
