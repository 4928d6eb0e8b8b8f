"""The workspace format, and its checks."""

import re
import tomllib
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from engine import ResourceSecurity, ResourceSpec, ServerSpec, limits
from engine.handlers.enums import read_enums
from engine.routing.trace import Outcome
from engine.security.sandbox import Folder
from engine.wording import clip
from playground.workspace.data import FORMAT
from playground.workspace.files import FileProblem
from playground.workspace.model import Workspace


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


Model = TypeVar("Model", bound=Strict)


class SecurityTable(Strict):
    reject_null_bytes: bool = True
    reject_path_traversal: bool = True
    reject_absolute_paths: bool = True
    exempt_params: list[str] = []

    def policy(self) -> ResourceSecurity:
        return ResourceSecurity(**self.model_dump())


class ResourceTable(Strict):
    template: str
    handler: str | None = None
    security: SecurityTable | None = None
    root: str | None = None
    lowlevel: bool = False

    def spec(self) -> ResourceSpec:
        return ResourceSpec(
            self.template, self.handler, self.security.policy() if self.security else None, self.root, self.lowlevel
        )


class UriTable(Strict):
    uri: Annotated[str, Field(max_length=limits.LINE_LENGTH)]
    expect: Outcome | None = None


def _readable_enums(text: str) -> str:
    read_enums(text)
    return text


class ServerTables(Strict):
    security: SecurityTable | None = None
    enums: Annotated[str, Field(max_length=limits.SOURCE_BYTES), AfterValidator(_readable_enums)] = ""
    resources: Annotated[list[ResourceTable], Field(max_length=limits.RESOURCES)] = []

    def server(self, name: str, folder: Folder) -> ServerSpec:
        security = (self.security or SecurityTable()).policy()
        return ServerSpec(tuple(table.spec() for table in self.resources), name, security, self.enums, folder)


class WorkspaceFile(ServerTables):
    format: Literal[1]
    name: str = "playground"
    uris: Annotated[list[UriTable], Field(max_length=limits.URIS)] = []


def header_lines(text: str, table: str) -> list[int]:
    """Find the line of each `[[table]]`."""
    header = re.compile(rf"\s*\[\[\s*{re.escape(table)}\s*\]\]")
    return [number for number, line in enumerate(text.split("\n"), 1) if header.match(line)]


def parse_toml(name: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise FileProblem(f"{name}: it is not valid TOML: {cause}.") from None


def validated(model: type[Model], name: str, data: dict[str, Any], text: str = "") -> Model:
    """Check data against a model; `text` is its TOML, for line numbers."""
    if type(found := data.get("format")) is int and FORMAT < found < 2**63:
        raise FileProblem(
            f"{name}: it has format {found}, and this version reads format {FORMAT}; upgrade uri-playground."
        )
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        causes = {
            "extra_forbidden": "there is no such key",
            "missing": "it is missing",
            "model_type": "it should be a table",
        }
        cause = causes.get(
            first["type"], first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        )
        raise FileProblem(f"{name}{_line(text, first['loc'])}: {_place(first['loc'])}: {cause}.") from None


def _place(location: Sequence[int | str]) -> str:
    return "".join(f" #{part + 1}" if isinstance(part, int) else f", {clip(part)}" for part in location).lstrip(", ")


def _line(text: str, location: Sequence[int | str]) -> str:
    start = 0
    if len(location) > 1 and isinstance(index := location[1], int):
        start = next(iter(header_lines(text, str(location[0]))[index:]), 0)
    key = re.compile(rf"(?:^|[{{,])\s*{re.escape(str(location[-1])) if location else '$^'}\s*=")
    for number, line in enumerate(text.split("\n")[start:], start + 1):
        if start and line.lstrip().startswith(f"[[{location[0]}]]"):
            break
        if key.search(line):
            return f":{number}"
    return f":{start}" if start else ""


def from_data(name: str, data: dict[str, Any], folder: Folder, text: str = "") -> Workspace:
    file = validated(WorkspaceFile, name, data, text)
    expected: dict[str, str] = {}
    for table in file.uris:
        if table.expect and expected.setdefault(table.uri, table.expect) != table.expect:
            raise FileProblem(f"{name}: {clip(table.uri, 80)} is listed twice, with different expectations.")
    return Workspace(file.server(file.name, folder), tuple(table.uri for table in file.uris), expected)
