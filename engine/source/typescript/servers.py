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
from engine.source.typescript.constants import Script, Term, pieces, resolved, text_of
from engine.source.typescript.releases import choose_release
from engine.wording import clip

_REGISTERS = re.compile(rb"\.(?:registerResource\b|resource\s*\()")
_REGISTERS_INDIRECTLY = re.compile(rb"\.registerResource\b(?!\s*\()")
_TAKES_READS = re.compile(rb"setRequestHandler\(\s*(?:ReadResourceRequestSchema|[\"']resources/read)")
_MAKES = re.compile(rb"new McpServer\(")
_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_BRANCHES = ("if_statement", "ternary_expression", "switch_statement", "while_statement", "binary_expression")
_LOOPS = ("for_statement", "for_in_statement", "catch_clause")


def _line(script: Script, found: re.Match[bytes]) -> int:
    return script.data.count(b"\n", 0, found.start()) + 1


def _function_name(node: Node) -> str:
    holder = node if node.child_by_field_name("name") else node.parent
    return text_of(holder.child_by_field_name("name")) if holder else ""


class _Reader:
    def __init__(self, scripts: list[Script], root: Path) -> None:
        self._scripts, self._root = scripts, root
        self.resources: list[ResourceSpec] = []
        self.doubts: list[Doubt] = []
        self.notes: list[Diagnostic] = []

    def doubt(self, script: Script, line: int, doubt: Doubt) -> None:
        self.notes.append(
            Diagnostic("unresolved", f"Not every read is known: {doubt.message}.", line=line, file=script.path)
        )
        self.doubts.append(doubt._replace(message=f"{doubt.message} ({os.path.basename(script.path)}:{line})"))

    def _calls_of(self, name: str) -> Iterator[Term]:
        for script in (each for each in self._scripts if f"{name}(".encode() in each.data):
            for call in script.of_type("call_expression"):
                if text_of(call.child_by_field_name("function")).rpartition(".")[2] == name:
                    yield Term(call, script)

    def _assumption(self, term: Term, depth: int = 0) -> str:
        """Say what must hold for a call to run. What holds wherever the server is made does not count."""
        node = term.node
        while (around := node.parent) and not _MAKES.search(around.text or b""):
            if around.type in _BRANCHES:
                test = around.child_by_field_name("condition") or around.named_children[0]
                return f"the test {clip(text_of(test), 60)} leads here"
            if around.type in _LOOPS:
                return f"the block at line {around.start_point.row + 1} runs"
            if guard := _guard_before(node):
                return f"the test {clip(guard, 60)} lets it go on"
            if around.type in _FUNCTIONS:
                name = _function_name(around)
                callers = (
                    [self._assumption(call, depth + 1) for call in self._calls_of(name)] if name and depth < 5 else []
                )
                return min(callers, key=len, default=f"{name or 'the callback'}() is called")
            node = around
        guard = _guard_before(node, since=_MAKES)
        return f"the test {clip(guard, 60)} lets it go on" if guard else ""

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
        assumption = self._assumption(call)
        if not assumption and len(_MAKES.findall(script.data)) > 1:
            assumption = (
                f"{text_of(node.child_by_field_name('function')).rpartition('.')[0]} is the server that is asked"
            )
        if not assumption and node.parent and node.parent.type != "expression_statement":
            assumption = "it is not disabled or removed afterwards"
        (row, column), (end_row, end_column) = uri.node.start_point, uri.node.end_point
        literal = (
            Place(uri.script.path, row + 1, column, end_row + 1, end_column)
            if uri.node.type in ("string", "template_string")
            else None
        )
        function = next((each for each in _around(node) if each.type in _FUNCTIONS), None)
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


def _guard_before(statement: Node, since: re.Pattern[bytes] | None = None) -> str:
    """Find the test of an earlier `if` in the same block that may leave it."""
    earlier = statement.prev_named_sibling
    while earlier and not (since and since.search(earlier.text or b"")):
        if earlier.type == "if_statement" and re.search(rb"\b(?:return|continue|break)\b", earlier.text or b""):
            return text_of(earlier.child_by_field_name("condition"))
        earlier = earlier.prev_named_sibling
    return ""


def _is_a_server(term: Term) -> bool:
    return bool(_MAKES.match(resolved(term).node.text or b""))


def _choice(scripts: list[Script], source: Path) -> Choice:
    for library in (each for each in LIBRARIES.values() if each.language == "typescript"):
        if any(re.search(rf"[\"']{library.package}[\"'/]".encode(), each.data) for each in scripts):
            return choose_release(library, source)
    return Choice("other:a JavaScript framework")


def _server(own: list[Script], everything: list[Script], root: Path, library: str | None) -> Found:
    reader = _Reader(everything, root)
    for script in own:
        reader.take(script)
    maker = next((each for each in own if _MAKES.search(each.data)), None)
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


def _reached(start: Script) -> list[Script]:
    found = [start]
    for script in found:
        modules = re.findall(rb"(?:from|import|require)\s*\(?[\"'](\.[^\"']*)", script.data)
        others = (script.imported(module.decode(errors="replace")) for module in modules)
        found += dict.fromkeys(each for each in others if each and each not in found)
    return found


def read_typescript(paths: list[str], root: Path, library: str | None) -> Reading:
    scripts: dict[str, Script] = {}
    for path in (each for each in paths if not each.endswith(".d.ts")):
        with suppress(OSError):
            scripts[path] = Script(path, scripts)
    makers = [each for each in scripts.values() if _MAKES.search(each.data)]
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
                if each not in makers and (len(makers) == 1 or each in _reached(maker) or maker in _reached(each))
            ),
        ]
        for maker in makers
    ]
    families += [[each] for each in declaring if not any(each in family for family in families)]
    found = [_server(family, list(scripts.values()), root, library) for family in families]
    found = [
        each for each in found if each.spec.resources or any(file in {s.path for s in declaring} for file in each.files)
    ]
    read = {each for family in families for script in family for each in _reached(script)}
    return Reading(
        found,
        [],
        sorted(Path(each.path) for each in read),
        {each.path: each.data.decode(errors="replace").replace("\r\n", "\n") for each in read},
    )
