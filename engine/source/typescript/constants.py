"""The text that an expression stands for, through constants of its own file and of those that it imports."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from engine import limits

_PARSER = Parser(Language(tree_sitter_typescript.language_typescript()))
_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
_SIMPLE_ESCAPE = re.compile(r"\\[\\/\"'`$]")
_DEEPEST = 24


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(current.named_children)


class Script:
    def __init__(self, path: str, scripts: "dict[str, Script]") -> None:
        self.path, self._scripts = path, scripts
        with open(path, "rb") as file:
            self.data = file.read(limits.SOURCE_BYTES).removeprefix(b"\xef\xbb\xbf")

    @cached_property
    def nodes(self) -> list[Node]:
        return list(descendants(_PARSER.parse(self.data).root_node))

    def of_type(self, kind: str) -> list[Node]:
        return [node for node in self.nodes if node.type == kind]

    @cached_property
    def imports(self) -> dict[str, tuple[str, str]]:
        """By the name that it has here, each import's module and its name there."""
        found = {}
        for statement in self.of_type("import_statement"):
            module = text_of(statement.child_by_field_name("source"))[1:-1]
            for node in (each for each in descendants(statement) if each.type == "identifier" and each.parent):
                original = node.parent.child_by_field_name("name") if node.parent else None
                found[text_of(node)] = module, text_of(original or node)
        return found

    def imported(self, module: str) -> "Script | None":
        stem = os.path.normpath(os.path.join(os.path.dirname(self.path), re.sub(r"\.m?js$", "", module)))
        paths = (stem + ending for ending in ("", ".ts", ".mts", ".js", ".mjs", "/index.ts", "/index.js"))
        return (
            next((self._scripts[path] for path in paths if path in self._scripts), None) if module[:1] == "." else None
        )

    @cached_property
    def constants(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for node in self.nodes:
            is_parameter = node.type in ("required_parameter", "optional_parameter")
            if is_parameter or node.type in ("variable_declarator", "enum_declaration", "for_in_statement"):
                name = (
                    node.child_by_field_name("pattern")
                    or node.child_by_field_name("name")
                    or node.child_by_field_name("left")
                )
                for word in re.findall(r"[\w$]+", text_of(name)):
                    found.setdefault(word, []).append(node)
        return found


class Term(NamedTuple):
    node: Node
    script: Script

    def field(self, name: str) -> "Term | None":
        return Term(child, self.script) if (child := self.node.child_by_field_name(name)) else None

    @property
    def arguments(self) -> list["Term"]:
        given = self.node.child_by_field_name("arguments")
        return [Term(each, self.script) for each in (given.named_children if given else ()) if each.type != "comment"]


def _constant(name: str, script: Script, use: Node | None) -> Term | None:
    """Find the innermost declaration that a use can see, if that is a constant."""
    visible = []
    for node in script.constants.get(name, ()):
        block = node if node.type == "for_in_statement" else node.parent and node.parent.parent
        block = block.parent if block and block.type == "export_statement" else block
        if block and (block.start_byte <= use.start_byte < block.end_byte if use else block.type == "program"):
            visible.append((block.start_byte, node))
        elif node.type == "enum_declaration":
            visible.append((0, node))
    if visible:
        node = max(visible, key=lambda each: each[0])[1]
        is_constant = text_of(node.parent).startswith("const") and text_of(node.child_by_field_name("name")) == name
        return (
            Term(node, script).field("body" if node.type == "enum_declaration" else "value")
            if is_constant or node.type == "enum_declaration"
            else None
        )
    module, original = script.imports.get(name, ("", ""))
    return _constant(original, other, None) if (other := script.imported(module)) and use else None


def resolved(term: Term, depth: int = 0) -> Term:
    node, found = term.node, None
    if depth > _DEEPEST:
        return term
    if node.type in _TRANSPARENT:
        found = Term(node.named_children[0], term.script)
    elif node.type == "identifier":
        found = _constant(text_of(node), term.script, node)
    elif node.type == "member_expression" and (owner := term.field("object")):
        whole, key = resolved(owner, depth + 1), text_of(node.child_by_field_name("property"))
        is_assigned = re.search(rf"{re.escape(text_of(node))} *\+?=[^=]".encode(), term.script.data)
        is_passed_on = re.search(rf"[(,]\s*{re.escape(text_of(owner.node))}\s*[,)]".encode(), term.script.data)
        has_a_spread = any(each.type == "spread_element" for each in whole.node.named_children)
        is_fixed = whole.node.type in ("object", "enum_body") and not (is_assigned or is_passed_on or has_a_spread)
        for member in whole.node.named_children if is_fixed else ():
            if text_of(member.child_by_field_name("key") or member.child_by_field_name("name")).strip("\"'") == key:
                found = Term(member, whole.script).field("value")
    return resolved(found, depth + 1) if found else term


def pieces(term: Term, depth: int = 0) -> Iterator[str | None]:
    """Give the pieces of a text in order, with None for each that is not known."""
    node, script = resolved(term)
    if depth > _DEEPEST // 3:
        yield None
    elif node.type == "string_fragment":
        yield text_of(node)
    elif node.type == "escape_sequence":
        yield text_of(node)[1] if _SIMPLE_ESCAPE.fullmatch(text_of(node)) else None
    elif (
        node.type in ("string", "template_string", "template_substitution")
        or text_of(node.child_by_field_name("operator")) == "+"
    ):
        for child in node.named_children:
            yield from pieces(Term(child, script), depth + (node.type != "binary_expression"))
    else:
        yield None
