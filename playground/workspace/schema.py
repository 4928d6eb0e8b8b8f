"""The workspace format, and its checks."""

import re
import tomllib
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from engine import ResourceSecurity, ResourceSpec, ServerSpec, limits
from engine.handlers import read_enums
from engine.libraries import get_library
from engine.model import DEFAULT_LIBRARY, Details, Doubt, Folder, ImaginedFolder
from engine.routing import Outcome
from engine.wording import clip
from playground.workspace.data import FORMAT
from playground.workspace.files import FileProblem
from playground.workspace.model import Link, Workspace

_CAUSES = {
    "extra_forbidden": "there is no such key",
    "missing": "it is missing",
    "model_type": "it should be a table",
    "dict_type": "it should be a table",
    "list_type": "it should be an array, in [brackets]",
    "string_type": "it should be text, in quotes",
    "bool_type": "it should be true or false",
    "int_type": "it should be a whole number",
    "too_short": "it is empty, and needs at least one entry",
    "too_long": "it has {actual_length:,} entries; the limit is {max_length:,}",
    "string_too_long": "it is longer than the limit of {max_length:,} characters",
    "value_error": "{error}",
}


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
    assumption: str = ""
    group: str = ""
    mounted: bool = False

    def spec(self) -> ResourceSpec:
        security = self.security.policy() if self.security else None
        return ResourceSpec(**self.model_dump(exclude={"security"}), security=security)


class UriTable(Strict):
    uri: Annotated[str, Field(max_length=limits.LINE_LENGTH)]
    expect: Outcome | None = None
    handler: str | None = None
    arguments: dict[str, Any] | None = None

    @property
    def details(self) -> Details | None:
        return None if self.handler is None and self.arguments is None else Details(self.handler, self.arguments)


class UnresolvedTable(Strict):
    reason: str
    starts_with: str = ""
    after: Annotated[int, Field(ge=0)] = 0
    policy: bool = False
    template: str | None = None
    all_reads: bool = False

    def doubt(self) -> Doubt:
        return Doubt(self.reason, self.starts_with, self.after, self.policy, self.template, self.all_reads)


def _readable_enums(text: str) -> str:
    read_enums(text)
    return text


def _known_library(name: str) -> str:
    return get_library(name).name


class ServerTables(Strict):
    library: Annotated[str, Field(max_length=200), AfterValidator(_known_library)] = DEFAULT_LIBRARY
    mask_error_details: bool = False
    security: SecurityTable | None = None
    enums: Annotated[str, Field(max_length=limits.SOURCE_BYTES), AfterValidator(_readable_enums)] = ""
    resources: Annotated[list[ResourceTable], Field(max_length=limits.RESOURCES)] = []

    def server(self, name: str, folder: Folder) -> ServerSpec:
        return ServerSpec(
            resources=tuple(table.spec() for table in self.resources),
            name=name,
            security=(self.security or SecurityTable()).policy(),
            enums=self.enums,
            folder=folder,
            library=self.library,
            masks_errors=self.mask_error_details,
        )


class WorkspaceFile(ServerTables):
    format: Literal[1]
    name: str = "playground"
    source: str | None = None
    source_server: Annotated[str | None, Field(alias="server")] = None
    unresolved: list[UnresolvedTable] = []
    uris: Annotated[list[UriTable], Field(max_length=limits.URIS)] = []


def header_lines(text: str, table: str) -> list[int]:
    """Find the line of each `[[table]]`."""
    header = re.compile(rf"\s*\[\[\s*{re.escape(table)}\s*\]\]")
    return [number for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1) if header.match(line)]


def parse_toml(name: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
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
        raise FileProblem(f"{name}{_line(text, first['loc'])}: {_place(first['loc'])}{_cause(first)}.") from None


def _cause(error: ErrorDetails) -> str:
    """Say in the format's words what pydantic says in its own."""
    if wording := _CAUSES.get(error["type"]):
        return wording.format_map(error.get("ctx", {})).rstrip(".")
    return error["msg"].replace("Input should", "it should")


def _place(location: Sequence[int | str]) -> str:
    place = "".join(f" #{part + 1}" if isinstance(part, int) else f", {clip(part)}" for part in location).lstrip(", ")
    return f"{place}: " if place else ""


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
    details: dict[str, Details] = {}
    for table in file.uris:
        outcome = table.expect or ("served" if table.details else None)
        is_the_same = not table.details or details.setdefault(table.uri, table.details) == table.details
        if outcome and not (expected.setdefault(table.uri, outcome) == outcome and is_the_same):
            raise FileProblem(f"{name}: {clip(table.uri, 80)} is listed twice, with different expectations.")
    server = file.server(file.name, folder)._replace(doubts=tuple(table.doubt() for table in file.unresolved))
    return Workspace(server, tuple(table.uri for table in file.uris), expected, details, _link(name, file))


def _link(name: str, file: WorkspaceFile) -> Link | None:
    given = file.model_fields_set
    if file.source is None:
        if file.source_server is not None:
            raise FileProblem(f"{name}: server goes with source.")
        return None
    if own := sorted(given & {"resources", "security", "enums", "unresolved", "mask_error_details"}):
        raise FileProblem(f"{name}: with source, the server comes from there; remove {own[0]}.")
    return Link(file.source, file.source_server, file.library if "library" in given else None)


def read_workspace(name: str, text: str, folder: Folder | None = None) -> Workspace:
    return from_data(name, parse_toml(name, text), folder or ImaginedFolder(), text)
