"""What must hold for a call in TypeScript or JavaScript to run."""

import os
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from engine.source.typescript.constants import Script, Term, text_of
from engine.wording import clip

MAKES = re.compile(rb"new McpServer\(")
FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_BRANCHES = ("if_statement", "ternary_expression", "switch_statement", "while_statement", "binary_expression")
_LOOPS = ("for_statement", "for_in_statement", "catch_clause")
_ANY_IMPORT = re.compile(rb"(?:from|import|require)\s*\(?[\"'](\.[^\"']*)")
_CONNECTS = re.compile(rb"\.connect\(\s*(?:new )?\w*[tT]ransport")
_ENDS = re.compile(r"process\.exit\(|throw\b")
_MAY_FAIL = re.compile(rb"\b(?:await|throw|require|JSON\.parse|new (?!ResourceTemplate))\b|Sync\(|(?<![.\w])\w+\(")
_ONLY_REGISTERS = re.compile(rb"(?:[\w.]+\.)?(?:register\w+|resource|tool)\(")
_DEEPEST_CALL = 5


def _certain_imports(script: Script) -> list[str]:
    statements = (each for each in script.nodes[0].named_children if not text_of(each).startswith("import type"))
    sources = (text_of(each.child_by_field_name("source"))[1:-1] for each in statements)
    awaited = re.findall(rb"(?m)^(?:const .* = )?(?:await import|require)\([\"'](\.[^\"']*)", script.data)
    return [*filter(None, sources), *(each.decode(errors="replace") for each in awaited)]


def _possible_imports(script: Script) -> list[str]:
    return [each.decode(errors="replace") for each in _ANY_IMPORT.findall(script.data)]


def reached(start: Script, *, for_certain: bool = False) -> list[Script]:
    found = [start]
    for script in found:
        others = map(script.imported, _certain_imports(script) if for_certain else _possible_imports(script))
        found += dict.fromkeys(each for each in others if each and each not in found)
    return found


def _is_always_imported(script: Script, scripts: Sequence[Script]) -> bool:
    """The program starts where a server is connected or, if that is out of sight, where it is made."""
    makers = [each for each in reached(script) if MAKES.search(each.data)]
    if script in makers or not makers:
        return True
    connecting = (each for each in scripts if _CONNECTS.search(each.data))
    starts = [each for each in connecting if not set(makers).isdisjoint(reached(each))] or makers
    return all(script in reached(start, for_certain=True) for start in starts)


def _names_for(name: str, home: Script, script: Script) -> set[str]:
    """Give the names by which a script may call a function of `home`."""
    names = {name} if script is home or not _defines(script, name) else set()
    is_default = re.search(rf"export default (?:async )?(?:function )?{re.escape(name)}\b".encode(), home.data)
    for alias, (module, original) in script.imports.items() if is_default or name.encode() in script.data else ():
        if original == name or (is_default and original == "default" and script.imported(module) is home):
            names.add(alias)
    return names


def _calls_of(name: str, home: Script, scripts: Sequence[Script]) -> Iterator[Term]:
    for script in scripts:
        names = _names_for(name, home, script)
        if any(f"{each}(".encode() in script.data for each in (name, *names)):
            for call in script.of_type("call_expression"):
                callee = text_of(call.child_by_field_name("function"))
                if callee in names or callee.endswith(f".{name}"):
                    yield Term(call, script)


def _defines(script: Script, name: str) -> bool:
    return re.search(rf"(?:function|const) +{re.escape(name)}\b".encode(), script.data) is not None


def _function_name(node: Node) -> str:
    holder = node if node.child_by_field_name("name") else node.parent
    return text_of(holder.child_by_field_name("name")) if holder else ""


def _guard_before(statement: Node, since: re.Pattern[bytes] | None = None) -> str:
    """Find the test of an earlier `if` in the same block that may leave it."""
    earlier = statement.prev_named_sibling
    while earlier and not (since and since.search(earlier.text or b"")):
        if earlier.type == "if_statement" and re.search(rb"\b(?:return|continue|break)\b", earlier.text or b""):
            return text_of(earlier.child_by_field_name("condition"))
        earlier = earlier.prev_named_sibling
    return ""


def goes_on_after_an_error(node: Node) -> bool:
    handler = node.child_by_field_name("handler") if node.type == "try_statement" else None
    if (body := handler and handler.child_by_field_name("body")) is None or _CONNECTS.search(node.text or b""):
        return False
    statements = [each for each in body.named_children if each.type != "comment"]
    return not (statements and _ENDS.match(text_of(statements[-1])))


def _follows_a_risk(statement: Node) -> bool:
    """Tell whether an earlier statement of its block, other than a registration, may throw."""
    earlier = statement.prev_named_sibling if statement.parent and statement.parent.type == "statement_block" else None
    while earlier:
        text = earlier.text or b""
        if earlier.type != "comment" and not _ONLY_REGISTERS.match(text) and _MAY_FAIL.search(text):
            return True
        earlier = earlier.prev_named_sibling
    return False


def assumption_of(term: Term, scripts: Sequence[Script], depth: int = 0, *, is_at_risk: bool = False) -> str:
    """Say what must hold for a call to run. What holds wherever the server is made does not count."""
    node = term.node
    while (around := node.parent) and not MAKES.search(around.text or b""):
        if around.type in _BRANCHES:
            test = around.child_by_field_name("condition") or around.named_children[0]
            return f"the test {clip(text_of(test), 60)} leads here"
        if around.type in _LOOPS:
            return f"the block at line {around.start_point.row + 1} runs"
        is_at_risk = is_at_risk or _follows_a_risk(node)
        if is_at_risk and goes_on_after_an_error(around):
            return f"the try at line {around.start_point.row + 1} succeeds"
        if guard := _guard_before(node):
            return f"the test {clip(guard, 60)} lets it go on"
        if around.type in FUNCTIONS:
            name = _function_name(around)
            calls = _calls_of(name, term.script, scripts) if name and depth < _DEEPEST_CALL else ()
            callers = [assumption_of(call, scripts, depth + 1, is_at_risk=is_at_risk) for call in calls]
            return min(callers, key=len, default=f"{name or 'the callback'}() is called")
        node = around
    if guard := _guard_before(node, since=MAKES):
        return f"the test {clip(guard, 60)} lets it go on"
    return "" if _is_always_imported(term.script, scripts) else f"{os.path.basename(term.script.path)} is imported"
