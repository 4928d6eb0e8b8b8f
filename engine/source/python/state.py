"""The conditions in force, and what has been written under each, so that branches can be undone and merged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from engine.source.python.values import Condition, Items, Module, Names, Table, Unknown, Value, clock, either, name_of

Jump = Literal["return", "continue", "break", "raise"]
Writes = dict[tuple[Names, object], Value]
_ABSENT = object()


@dataclass(eq=False)
class Branch:
    condition: Condition
    past: Jump | None = None
    """For the rest of a block, the jump that may have skipped it."""
    born: int = field(default_factory=clock.__next__)
    overwritten: Writes = field(default_factory=dict)
    is_dormant: bool = False
    """It is a statement within a `try`, which is certain to go on until it does something that may fail."""
    imports_under_way: int = 0


class Moment(NamedTuple):
    """When something happened."""

    in_force: tuple[Condition, ...]
    importing: tuple[Module, ...]

    @property
    def conditions(self) -> list[Condition]:
        return [each for each in self.in_force if not any(each in module.lifted for module in self.importing)]


def _text(name: object) -> str:
    return name if isinstance(name, str) else name_of(name)


class State:
    def __init__(self) -> None:
        self.branches: list[Branch] = []
        self.importing: list[Module] = []

    @property
    def now(self) -> Moment:
        return Moment(self.conditions_since(-1), tuple(self.importing))

    def conditions_since(self, born: int) -> tuple[Condition, ...]:
        return tuple(branch.condition for branch in self.branches if branch.born > born and not branch.is_dormant)

    def attempt(self, condition: Condition) -> Branch:
        self.branches.append(branch := Branch(condition, is_dormant=True, imports_under_way=len(self.importing)))
        return branch

    def may_fail(self, *, fails_an_import: bool = True) -> None:
        """From here on, whatever happens within a `try` depends on there being no error."""
        for branch in self.branches:
            if fails_an_import or branch.imports_under_way == len(self.importing):
                branch.is_dormant = False

    def certain(self, items: Items) -> list[Value] | None:
        """Give the items, if just these are in it."""
        in_force = self.now.in_force
        if items.is_open or any(each not in in_force for _, conditions in items.entries for each in conditions):
            return None
        return [value for value, _ in items.entries]

    def write(self, holder: Names, name: object, value: Value) -> None:
        if self.branches and holder.born < self.branches[-1].born:
            self.branches[-1].overwritten.setdefault((holder, name), holder.names.get(name, _ABSENT))
        holder.names[name] = value

    def open(self, condition: Condition, past: Jump | None = None) -> None:
        self.branches.append(Branch(condition, past))

    def undo(self) -> Writes:
        """Leave the innermost branch as if it had not run, and give what it wrote."""
        written: Writes = {}
        for (holder, name), old in self.branches.pop().overwritten.items():
            written[holder, name] = holder.names.get(name, _ABSENT)
            if old is _ABSENT:
                holder.names.pop(name, None)
            else:
                holder.names[name] = old
        return written

    def merge(self, outcomes: Sequence[Writes]) -> None:
        """Go on after one of these. A name that only some of them bind has that value wherever it can be used."""
        for holder, name in {key: None for outcome in outcomes for key in outcome}:
            old = holder.names.get(name, _ABSENT)
            values = [outcome.get((holder, name), old) for outcome in outcomes]
            bound = [value for value in values if value is not _ABSENT]
            if isinstance(holder, Table) and len(bound) < len(values):
                holder.perhaps.add(name)
                bound.append(Unknown(_text(name)))
            if bound:
                self.write(holder, name, either(_text(name), bound))

    def close(self, depth: int, ending: Sequence[Jump] = ()) -> list[Branch]:
        """Leave each branch past `depth`, which may or may not have run. Give those that skip more than `ending`."""
        lasting: list[Branch] = []
        while len(self.branches) > depth:
            if (branch := self.branches[-1]).past and branch.past not in ending:
                lasting.insert(0, branch)
            self.merge([self.undo(), {}])
        return lasting

    def reopen(self, branches: Sequence[Branch]) -> None:
        for branch in branches:
            self.open(branch.condition, branch.past)
