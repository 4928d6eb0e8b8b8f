"""One visitor's process. It starts in the visitor's own folder, and is given the handout's path."""

import sys
from pathlib import Path

from playground.app.run import run
from playground.app.start import Start
from playground.web.confine import confine, end_with_parent
from playground.web.handout import unpack
from playground.workspace.state import read_state


def main() -> None:
    opened, course, in_course = unpack(read_state(Path(sys.argv[1])))
    end_with_parent()
    confine(Path.cwd())
    sys.exit(run(Start(handout=opened, course=course, in_course=in_course, state=Path())))


if __name__ == "__main__":
    main()
