"""Which conditions hold whenever a server is read, and so are no assumptions about it."""

from engine.source.python.program import Program
from engine.source.python.values import Condition
from engine.source.servers import Event, Server


def holding_for(server: Server) -> frozenset[Condition]:
    """What holds wherever the server is made, or wherever it is run, holds for each of its reads."""
    at_runs = [set(run.moment.conditions) for run in server.runs]
    at_making = (each for each in server.made.moment.conditions if each.is_entry or not server.has_a_rival)
    return frozenset(at_making).union(set.intersection(*at_runs) if at_runs else ())


class Starts:
    """The ways to start a server. It was made under the first, and the others may leave out some of what that does."""

    def __init__(self, program: Program, server: Server) -> None:
        self._first = next(iter(server.made.moment.in_force), None)
        self._made_in = server.made.moment.importing[-1:]
        self._imported_by_others: list[set[str]] = []
        if self._first not in program.started:
            return
        others = [run.files for run in server.runs if run.moment.in_force[0] is not self._first]
        if not server.runs:
            imported = {each.file for file in program.project.files.values() for each in file.imports}
            roots = (path for entry, path in program.started.items() if entry is not self._first)
            others = [frozenset([path]) for path in roots if path not in imported]
        closures = (program.project.imported_by(files, nested_too=True) for files in others)
        self._imported_by_others = [each for each in closures if server.made.place.file in each]

    def needed_for(self, event: Event) -> set[Condition]:
        """Give the first way to start, if another would not lead to this."""
        module = event.moment.importing[-1:]
        if not (self._first and self._imported_by_others and module) or module == self._made_in:
            return set()
        return set() if all(module[0].file in each for each in self._imported_by_others) else {self._first}
