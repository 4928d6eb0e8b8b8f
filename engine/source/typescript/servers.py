"""The resources that TypeScript and JavaScript register, with what each rests on."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tree_sitter import Node

from engine.libraries.catalogue import LIBRARIES
from engine.model.diagnostic import Diagnostic
from engine.model.folder import DiskFolder
from engine.model.spec import Doubt, Origin, Place, ResourceSpec, ServerSpec
from engine.source.frameworks import Choice
from engine.source.reading import Found, Reading
from engine.source.typescript.conditions import FUNCTIONS, MAKES, assumption_of, goes_on_after_an_error, reached
from engine.source.typescript.constants import Script, Term, pieces, resolved, text_of
from engine.source.typescript.releases import choose_release
from engine.wording import clip, quoted

_REGISTERS = re.compile(rb"\.(?:registerResource\b|resource\s*\()")
_REGISTERS_INDIRECTLY = re.compile(rb"\.registerResource\b(?!\s*\()")
_TAKES_READS = re.compile(
    rb"setRequestHandler\(\s*(?:[\w.]*ReadResourceRequestSchema|[\"']resources/read)|ReadResourceRequestSchema\s+as\s"
)


def _line(script: Script, found: re.Match[bytes]) -> int:
    return script.data.count(b"\n", 0, found.start()) + 1


class _Reader:
    def __init__(self, scripts: list[Script], root: Path) -> None:
        self._scripts, self._root = scripts, root
        self.resources: list[ResourceSpec] = []
        self.doubts: list[Doubt] = []
        self.notes: list[Diagnostic] = []
        self._template_names: set[str] = set()

    def doubt(self, script: Script, line: int, doubt: Doubt) -> None:
        self.notes.append(
            Diagnostic("unresolved", f"Not every read is known: {doubt.message}.", line=line, file=script.path)
        )
        self.doubts.append(doubt._replace(message=f"{doubt.message} ({os.path.basename(script.path)}:{line})"))

    def take(self, script: Script) -> None:
        for found in _TAKES_READS.finditer(script.data):
            self.doubt(script, _line(script, found), Doubt("a handler of its own takes the reads", all_reads=True))
        for found in _REGISTERS_INDIRECTLY.finditer(script.data):
            self.doubt(script, _line(script, found), Doubt("this use of registerResource is not followed"))
        for node in script.of_type("call_expression"):
            call, callee = Term(node, script), text_of(node.child_by_field_name("function"))
            module = script.imports.get(callee, (".", ""))[0]
            if callee.endswith((".registerResource", ".resource")) and len(call.arguments) > 2:
                self._register(call)
            elif not module.startswith((".", "node:", "@modelcontextprotocol/")) and any(
                map(_is_a_server, call.arguments)
            ):
                self.doubt(
                    script,
                    node.start_point.row + 1,
                    Doubt(f"the server is passed to {callee}(), which was not read", all_reads=True),
                )

    def _claim_name(self, call: Term, line: int) -> None:
        parts = list(pieces(call.arguments[0]))
        if None in parts:
            return
        if (name := "".join(map(str, parts))) in self._template_names:
            if any(map(goes_on_after_an_error, _around(call.node))):
                self.doubt(call.script, line, Doubt(f"two templates have the name {quoted(name)}", all_reads=True))
                return
            reason = f"Two templates have the name {quoted(name)}, so the server does not start"
            self.notes.append(Diagnostic("bad-call", f"{reason}.", line=line, file=call.script.path))
            self.doubts.append(Doubt(f"{reason} ({os.path.basename(call.script.path)}:{line})", all_reads=True))
        self._template_names.add(name)

    def _register(self, call: Term) -> None:
        node, script = call
        line, where = node.start_point.row + 1, resolved(call.arguments[1])
        is_template = where.node.type == "new_expression" and bool(where.arguments)
        uri = resolved(where.arguments[0]) if is_template else where
        parts = list(pieces(uri))
        known = "".join(each or "" for each in parts[: parts.index(None) if None in parts else None])
        if None in parts or ("{" in known) != is_template:
            self.doubt(script, line, Doubt("the resource is unresolved", known.partition("{")[0]))
            return
        assumption = assumption_of(call, self._scripts)
        if not assumption and len(MAKES.findall(script.data)) > 1:
            assumption = (
                f"{text_of(node.child_by_field_name('function')).rpartition('.')[0]} is the server that is asked"
            )
        if not assumption and node.parent and node.parent.type != "expression_statement":
            assumption = "it is not disabled or removed afterwards"
        if is_template and not assumption:
            self._claim_name(call, line)
        (row, column), (end_row, end_column) = uri.node.start_point, uri.node.end_point
        literal = (
            Place(uri.script.path, row + 1, column, end_row + 1, end_column)
            if uri.node.type in ("string", "template_string")
            else None
        )
        function = next((each for each in _around(node) if each.type in FUNCTIONS), None)
        group = f"{os.path.relpath(script.path, self._root)}:{function.start_point.row + 1 if function else 0}"
        origin = Origin(
            script.path, os.path.relpath(script.path, self._root) if len(self._scripts) > 1 else "", literal
        )
        self.resources.append(ResourceSpec(known, line=line, origin=origin, assumption=assumption, group=group))
        if assumption:
            self.notes.append(
                Diagnostic(
                    "assumption",
                    f"Reads of {clip(known, 80)} depend on whether {assumption}.",
                    line=line,
                    file=script.path,
                )
            )


def _around(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def _is_a_server(term: Term) -> bool:
    return bool(MAKES.match(resolved(term).node.text or b""))


def _choice(scripts: list[Script], source: Path) -> Choice:
    for library in (each for each in LIBRARIES.values() if each.language == "typescript"):
        if any(re.search(rf"[\"']{library.package}[\"'/]".encode(), each.data) for each in scripts):
            return choose_release(library, source)
    return Choice("other:a JavaScript framework")


def _server(own: list[Script], everything: list[Script], root: Path, library: str | None) -> Found:
    reader = _Reader(everything, root)
    for script in own:
        reader.take(script)
    maker = next((each for each in own if MAKES.search(each.data)), None)
    if maker is None:
        reader.doubt(own[0], 1, Doubt("how the server is made is out of sight", all_reads=True))
    choice = Choice(library) if library else _choice(own, Path((maker or own[0]).path))
    if choice.assumption:
        reader.notes.append(Diagnostic("library", choice.assumption, file=(maker or own[0]).path))
    resources = reader.resources
    if len({each.group for each in resources}) == 1:
        resources = [each._replace(group="") for each in resources]
    spec = ServerSpec(
        tuple(resources), "server", folder=DiskFolder(str(root)), doubts=tuple(reader.doubts), library=choice.library
    )
    return Found("server", spec, reader.notes, {each.path for each in own})


def read_typescript(paths: list[str], root: Path, library: str | None) -> Reading:
    scripts: dict[str, Script] = {}
    for path in (each for each in paths if not each.endswith(".d.ts")):
        with suppress(OSError):
            scripts[path] = Script(path, scripts)
    makers = [each for each in scripts.values() if MAKES.search(each.data)]
    speaks_mcp = makers or any(b"modelcontextprotocol" in each.data for each in scripts.values())
    declaring = [
        each
        for each in scripts.values()
        if speaks_mcp and (_REGISTERS.search(each.data) or _TAKES_READS.search(each.data))
    ]
    # With several servers, a file belongs to those that import it or that it imports.
    families = [
        [
            maker,
            *(
                each
                for each in declaring
                if each not in makers and (len(makers) == 1 or each in reached(maker) or maker in reached(each))
            ),
        ]
        for maker in makers
    ]
    families += [[each] for each in declaring if not any(each in family for family in families)]
    found = [_server(family, list(scripts.values()), root, library) for family in families]
    found = [
        each for each in found if each.spec.resources or any(file in {s.path for s in declaring} for file in each.files)
    ]
    read = {each for family in families for script in family for each in reached(script)}
    return Reading(
        found,
        [],
        sorted(Path(each.path) for each in read),
        {each.path: each.data.decode(errors="replace").replace("\r\n", "\n") for each in read},
    )
