"""Which server of one source is which of another. A variable's name, such as `mcp`, says little."""

from typing import NamedTuple

from engine import ServerSpec
from engine.model import Doubt
from playground.workspace.files import FileProblem, shown_path
from playground.workspace.sources import Opened


class Servers(NamedTuple):
    name: str
    """Empty where there is only one."""
    before: ServerSpec
    after: ServerSpec

    @property
    def label(self) -> str:
        origins = (each.origin for each in (*self.after.resources, *self.before.resources) if each.origin)
        file = next((origin.file for origin in origins), "")
        return f"{self.name} of {shown_path(file)}" if self.name and file else self.name


def _likeness(old: ServerSpec, new: ServerSpec) -> tuple[int, int]:
    """Count the templates that they have in common, and the handlers."""
    templates = {each.template for each in old.resources} & {each.template for each in new.resources}
    handlers = {each.handler for each in old.resources} & {each.handler for each in new.resources}
    return len(templates), len(handlers - {None})


def _is_there(server: ServerSpec) -> bool:
    return bool(server.resources or server.doubts)


def _or_absent(server: ServerSpec | None, other: ServerSpec | None, source: Opened) -> ServerSpec:
    """A server that is not there has no library of its own. It may be in a file that cannot be read."""
    if server and _is_there(server):
        return server
    if not (other and _is_there(other)):
        return ServerSpec()
    doubts = (Doubt("the server may be in a file that cannot be read", all_reads=True),) if source.unreadable else ()
    return ServerSpec(library=other.library, doubts=doubts)


def _earlier_names(then: dict[str, ServerSpec], now: dict[str, ServerSpec]) -> dict[str, str]:
    """Those with most in common belong together; then those of one name, or the last two."""
    likeness = {(old, new): (*_likeness(then[old], now[new]), old == new) for old in then for new in now}
    earlier: dict[str, str] = {}
    for old, new in sorted(likeness, key=likeness.__getitem__, reverse=True):
        are_the_last = len(then) == len(now) == len(earlier) + 1
        if new not in earlier and old not in earlier.values() and (any(likeness[old, new]) or are_the_last):
            earlier[new] = old
    return earlier


def paired(before: Opened, after: Opened, *, only_the_chosen: bool) -> list[Servers]:
    then, now = (dict(each.servers) or {"": each.workspace.server} for each in (before, after))
    earlier = _earlier_names(then, now)
    pairs = [(name, then[earlier[name]] if name in earlier else None, now[name]) for name in now]
    gone = [(name, then[name], None) for name in then if name not in earlier.values()]
    wanted = [pair for pair in pairs if pair[0] == after.chosen] if only_the_chosen else [*pairs, *gone]
    both = (Servers(name, _or_absent(old, new, before), _or_absent(new, old, after)) for name, old, new in wanted)
    found = [each for each in both if _is_there(each.before) or _is_there(each.after)]
    if not found:
        raise FileProblem(f"{after.label}: no resource was found in it.")
    return found if len(found) > 1 else [found[0]._replace(name="")]
