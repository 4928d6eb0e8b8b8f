"""An exercise's Markdown as styled rows."""

from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from engine.render.text import Line, Row

_PARSER = MarkdownIt("commonmark", {"html": False})


def _inline(token: Token, role: str) -> Line:
    line: Line = []
    strong = 0
    for child in token.children or ():
        if child.tag in ("strong", "em"):
            strong += child.nesting
        elif child.type.endswith("break"):
            line.append((" ", ""))
        else:
            line.append((child.content, "var0" if child.type == "code_inline" else "bold" if strong else role))
    return line


@lru_cache(maxsize=32)
def markdown_rows(text: str) -> list[Row]:
    """Render paragraphs, headings, lists, code and emphasis."""
    rows: list[Row] = []
    bullet = role = ""
    for token in _PARSER.parse(text):
        if rows and token.level == 0 and token.nesting >= 0:
            rows.append(Row([], []))
        if token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "· "
        elif token.type.startswith("heading"):
            role = "bold" * (token.nesting > 0)
        elif token.type == "inline":
            rows.append(Row([(bullet, "dim")], _inline(token, role)))
            bullet = ""
        elif token.type in ("fence", "code_block"):
            rows += [Row([("  ", "")], [(line, "var0")]) for line in token.content.splitlines()]
    return rows
