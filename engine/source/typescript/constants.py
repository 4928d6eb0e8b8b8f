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
_WHOLE_IMPORTS = {"namespace_import": "*", "import_clause": "default"}
_EXPORTS_ALL = re.compile(rb"export \* from [\"']([^\"']+)")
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
            for node in descendants(statement):
                if node.type == "import_specifier":
                    name = text_of(node.child_by_field_name("name"))
                    found[text_of(node.child_by_field_name("alias")) or name] = module, name
                elif node.type == "identifier" and node.parent and node.parent.type in _WHOLE_IMPORTS:
                    found[text_of(node)] = module, _WHOLE_IMPORTS[node.parent.type]
        return found

    @cached_property
    def exports(self) -> dict[str, tuple[str, str]]:
        """For each name in an `export { … }`, the module that it is from, if another, and its name there."""
        found = {}
        for statement in self.of_type("export_statement"):
            module = text_of(statement.child_by_field_name("source"))[1:-1]
            clauses = (each for each in statement.named_children if each.type == "export_clause")
            for node in (each for clause in clauses for each in clause.named_children):
                name = text_of(node.child_by_field_name("name"))
                found[text_of(node.child_by_field_name("alias")) or name] = module, name
        return found

    def may_assign(self, key: str) -> bool:
        """Tell whether any script may change a property of this name, under whatever name it knows the object."""
        assignment = re.compile(rf"""(?<!this)(?:\.{re.escape(key)}|\[["']{re.escape(key)}["']\]) *\+?=[^=]""".encode())
        return any(assignment.search(script.data) for script in self._scripts.values())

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
    return _exported(original, script.imported(module)) if use else None


def _exported(name: str, script: Script | None, depth: int = 0) -> Term | None:
    if script is None or depth > _DEEPEST:
        return None
    if name == "default":
        values = (Term(each, script).field("value") for each in script.of_type("export_statement"))
        return next(filter(None, values), None)
    if name not in script.exports:
        is_exported = re.search(rf"export +(?:const |enum )+{re.escape(name)}\b".encode(), script.data)
        if is_exported:
            return _constant(name, script, None)
        modules = (each.decode(errors="replace") for each in _EXPORTS_ALL.findall(script.data))
        return next(
            filter(None, (_exported(name, script.imported(each), depth + _DEEPEST // 4) for each in modules)), None
        )
    module, original = script.exports[name]
    return _exported(original, script.imported(module), depth + 1) if module else _constant(original, script, None)


def _member(owner: Term, key: str, depth: int) -> Term | None:
    """Find a property's value, if nothing can have changed it."""
    whole, name = resolved(owner, depth + 1), text_of(owner.node)
    module, original = owner.script.imports.get(name, ("", ""))
    if original == "*" and name not in owner.script.constants:
        return _exported(key, owner.script.imported(module))
    passing = re.compile(rf"[(,]\s*{re.escape(name)}\s*[,)]|\b{re.escape(name)}\[.*\] *=[^=]".encode())
    is_passed_on = any(passing.search(each.script.data) for each in (owner, whole))
    has_a_spread = any(each.type == "spread_element" for each in whole.node.named_children)
    if whole.node.type not in ("object", "enum_body") or is_passed_on or has_a_spread or owner.script.may_assign(key):
        return None
    for member in reversed(whole.node.named_children):
        if text_of(member.child_by_field_name("key") or member.child_by_field_name("name")).strip("\"'") == key:
            return Term(member, whole.script).field("value")
    return None


def resolved(term: Term, depth: int = 0) -> Term:
    node, found = term.node, None
    if depth > _DEEPEST:
        return term
    if node.type in _TRANSPARENT:
        found = Term(node.named_children[0], term.script)
    elif node.type == "identifier":
        found = _constant(text_of(node), term.script, node)
    elif node.type == "member_expression" and (owner := term.field("object")):
        found = _member(owner, text_of(node.child_by_field_name("property")), depth)
    elif text_of(node.child_by_field_name("function")) == "Object.freeze" and term.arguments:
        found = term.arguments[0]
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
