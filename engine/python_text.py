"""Reading and writing Python text. Nothing is ever run."""

import ast
import warnings


class UnreadablePython(ValueError):
    def __init__(self, reason: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(reason)
        self.line = line
        self.column = column


def parse_python(source: str | bytes, *, thorough: bool = False) -> ast.Module:
    """Parse source; bytes are decoded as Python decodes a file.

    Some faults, such as a repeated argument, only the compiler finds. `thorough` asks it, and drops what it makes.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
            if thorough:
                compile(module, "", "exec", dont_inherit=True)
            return module
    except SyntaxError as error:
        raise UnreadablePython(error.msg, error.lineno, error.offset) from None
    except (RecursionError, MemoryError):
        raise UnreadablePython("it is nested too deeply") from None
    except ValueError as error:
        raise UnreadablePython(str(error)) from None


def deeper_than(node: ast.AST, limit: int) -> bool:
    level = [node]
    for _ in range(limit):
        level = [child for parent in level for child in ast.iter_child_nodes(parent)]
    return bool(level)


def unparse(node: ast.AST) -> str:
    try:
        return ast.unparse(node)
    except ValueError:  # Python 3.11 cannot write every f-string.
        return "an_f_string"


def dotted_name(node: ast.expr) -> str:
    """Give "a.b.c" for that expression, and "" for any other kind."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def unquoted(node: ast.expr) -> ast.expr | None:
    """Give the expression that a string annotation holds, or None if the node is no such thing."""
    if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        return None
    try:
        body = parse_python(node.value.strip()).body
    except UnreadablePython:
        return None
    return body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None


def subscripts(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def literal(value: object) -> str:
    """Write a value so that any text in it stays text, with double quotes where they need no escape."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(key)}: {literal(item)}' for key, item in value.items())}}}"
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text
