"""The course format."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from engine import Router, Trace, limits
from engine.export import FORMS
from engine.model import HAZARDS, RULES, ImaginedFolder
from engine.routing import Outcome
from engine.wording import listed, quoted
from playground.workspace.files import FileProblem, read_text
from playground.workspace.model import Workspace
from playground.workspace.schema import ServerTables, Strict, parse_toml, validated
from playground.workspace.sources import is_file

BUILT_IN = Path(__file__).with_name("course.toml")


def _require_known(what: str, value: str | None, known: Collection[str]) -> None:
    if value is not None and value not in known:
        raise ValueError(f"there is no {what} {quoted(value)}; it should be {listed(known, 'or')}")


def _usable_id(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]{1,60}", text):
        raise ValueError("it should be 1 to 60 lower-case letters, digits and dashes")
    return text


class Goal(Strict):
    kind: Literal["read", "predict", "find", "clean", "export"] = "read"
    text: str = ""
    uri: str | None = None
    also: list[str] = []
    outcome: Literal[Outcome, "not_served"] = "served"
    values: list[Any] | None = None
    handler: str | None = None
    rule: str | None = None
    rules_on: list[str] = []
    hazard: str | None = None
    reaches: str | None = None
    on: Literal["starter", "solution"] = "starter"
    form: str = "server"

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        for rule in (self.rule, *self.rules_on):
            _require_known("rule", rule, RULES)
        _require_known("form", self.form, FORMS)
        _require_known("hazard", self.hazard, [kind.id for kind in HAZARDS])
        if self.kind in ("read", "predict") and self.uri is None:
            raise ValueError(f"a {self.kind} goal needs a uri")
        return self

    @property
    def is_about_the_starter(self) -> bool:
        """Whether the learner's own server plays no part in it."""
        return self.kind == "predict" or (self.kind == "find" and self.on == "starter")


class Setup(ServerTables):
    uris: list[str] = []


class Exercise(Strict):
    id: Annotated[str, AfterValidator(_usable_id)]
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

    @property
    def has_fixed_server(self) -> bool:
        """Whether the goals are about the server as it is given, so that changing it could only mislead."""
        others = [goal for goal in self.goals if goal.kind != "export"]
        return bool(others) and all(goal.is_about_the_starter for goal in others)

    @property
    def to_predict(self) -> list[str]:
        return [goal.uri for goal in self.goals if goal.kind == "predict" and goal.uri is not None]

    def starting(self) -> Workspace:
        """The starter. Its URIs are those of the goals that show theirs, and then its own."""
        shown = [goal.uri for goal in self.goals if goal.uri is not None and not goal.text]
        uris = dict.fromkeys([*shown, *self.starter.uris])
        finding = self.goals[0].kind == "find"
        return Workspace(self.starter.server(self.title, self.folder), ("", *uris) if finding else tuple(uris))

    def solved(self) -> Workspace:
        """The starter with all that the solution gives, and with every prediction right."""
        given = self.starter.model_copy(
            update={key: getattr(self.solution, key) for key in self.solution.model_fields_set}
        )
        expected = {uri: trace.outcome for uri, trace in self.quiz.items()}
        uris = tuple(dict.fromkeys(filter(None, [*self.solution.uris, *self.starting().uris])))
        return Workspace(given.server(self.title, self.folder), uris, expected)

    @cached_property
    def starter_router(self) -> Router:
        return Router.from_spec(self.starting().server)

    @cached_property
    def quiz(self) -> dict[str, Trace]:
        return {uri: self.starter_router.explain(uri) for uri in self.to_predict}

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
        return is_file(source) and "exercises" in parse_toml(source, read_text(Path(source), limits.SOURCE_BYTES))
    except FileProblem:
        return False


def load_pack(path: Path | None) -> Course:
    """Load a teacher's pack, or the built-in course."""
    path = path or BUILT_IN
    text = read_text(path, limits.SOURCE_BYTES)
    return validated(Course, str(path), parse_toml(str(path), text), text)
