"""The course format."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from engine import Router, limits
from engine.export import FORMS
from engine.routing.trace import Outcome
from engine.security.hazards import HAZARDS
from engine.security.rules import RULES
from engine.security.sandbox import ImaginedFolder
from engine.wording import listed
from playground.workspace.files import FileProblem, read_text
from playground.workspace.model import Workspace
from playground.workspace.schema import ServerTables, Strict, parse_toml, validated
from playground.workspace.sources import is_file

BUILT_IN = Path(__file__).with_name("course.toml")


class Goal(Strict):
    kind: Literal["read", "predict", "find", "clean", "export"] = "read"
    text: str = ""
    uri: str | None = None
    also: list[str] = []
    outcome: Outcome | Literal["not_served"] = "served"
    values: list[Any] | None = None
    handler: str | None = None
    rule: str | None = None
    hazard: str | None = None
    on: Literal["starter", "solution"] = "starter"
    form: str = "server"

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        for value, known in ((self.rule, RULES), (self.form, FORMS), (self.hazard, [kind.id for kind in HAZARDS])):
            if value is not None and value not in known:
                raise ValueError(f"{value} should be {listed(known, 'or')}")
        if self.kind in ("read", "predict") and self.uri is None:
            raise ValueError(f"a {self.kind} goal needs a uri")
        return self


class Setup(ServerTables):
    uris: list[str] = []


class Exercise(Strict):
    id: Annotated[str, Field(pattern=r"^[a-z0-9-]{1,60}$")]
    title: str
    text: str
    hints: list[str] = []
    explanation: str = ""
    links: dict[str, str] = {}
    starter: Setup
    solution: Setup = Setup.model_construct()
    goals: Annotated[list[Goal], Field(min_length=1, max_length=50)]

    @property
    def folder(self) -> ImaginedFolder:
        return ImaginedFolder(tuple(self.links.items()))

    def starting(self) -> Workspace:
        """The starter. Its URIs are those of the goals that show theirs, and then its own."""
        shown = [goal.uri for goal in self.goals if goal.uri is not None and not goal.text]
        uris = dict.fromkeys([*shown, *self.starter.uris])
        finding = self.goals[0].kind == "find"
        return Workspace(self.starter.server(self.title, self.folder), ("",) * finding + tuple(uris))

    def solved(self) -> Workspace:
        """The starter with all that the solution gives, and with every prediction right."""
        given = self.starter.model_copy(
            update={key: getattr(self.solution, key) for key in self.solution.model_fields_set}
        )
        predicted = [goal.uri for goal in self.goals if goal.kind == "predict" and goal.uri is not None]
        expected = {uri: self.starter_router.explain(uri).outcome for uri in predicted}
        uris = tuple(dict.fromkeys(filter(None, [*self.solution.uris, *self.starting().uris])))
        return Workspace(given.server(self.title, self.folder), uris, expected)

    @cached_property
    def starter_router(self) -> Router:
        return Router.from_spec(self.starting().server)

    @cached_property
    def solution_router(self) -> Router:
        return Router.from_spec(self.solved().server)


class Course(Strict):
    format: Literal[1]
    title: str
    exercises: Annotated[list[Exercise], Field(min_length=1, max_length=500)]

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        ids = [exercise.id for exercise in self.exercises]
        if repeated := next((each for each in ids if ids.count(each) > 1), None):
            raise ValueError(f"two exercises have the id {repeated}")
        return self


def is_pack(source: str) -> bool:
    try:
        text = read_text(Path(source), limits.SOURCE_BYTES) if is_file(source) else ""
        return bool(re.search(r"(?m)^\s*\[\[\s*exercises\s*\]\]", text))
    except FileProblem:
        return False


def load_pack(path: Path | None) -> Course:
    """Load a teacher's pack, or the built-in course."""
    path = path or BUILT_IN
    text = read_text(path, limits.SOURCE_BYTES)
    return validated(Course, str(path), parse_toml(str(path), text), text)
