"""An exercise's Markdown as styled rows."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from engine.render import Line, Row, plain

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_WIDEST_TABLE = 30
"""What fits the narrowest lesson pane."""


@lru_cache(maxsize=32)
def markdown_rows(text: str) -> list[Row]:
    rows: list[Row] = []
    for block in SyntaxTreeNode(_PARSER.parse(text)).children:
        if rows:
            rows.append(Row([], []))
        rows += _block(block)
    return rows


def _block(node: SyntaxTreeNode) -> Iterator[Row]:
    match node.type:
        case "paragraph" | "heading":
            yield Row([], _inline(node, "bold" if node.type == "heading" else ""))
        case "fence" | "code_block":
            yield from (Row([("  ", "")], [(line, "var0")]) for line in node.content.splitlines())
        case "bullet_list":
            for item in node.children:
                yield from _indented(item, "· ", "  ")
        case "ordered_list":
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                yield from _indented(item, f"{number}. ", " " * len(f"{number}. "))
        case "blockquote":
            yield from _indented(node, "│ ", "│ ")
        case "table":
            yield from _table(
                [[_inline(cell, "") for cell in row.children] for part in node.children for row in part.children]
            )
        case "hr":
            yield Row([], [("─" * 12, "dim")])


def _indented(node: SyntaxTreeNode, first: str, others: str) -> Iterator[Row]:
    rows = (row for child in node.children for row in _block(child))
    for index, row in enumerate(rows):
        yield Row([(others if index else first, "dim"), *row.lead], row.body)


def _table(cells: Sequence[Sequence[Line]]) -> Iterator[Row]:
    """Set a small table in columns, and a wider one as a list of its rows, each cell after its heading."""
    headings, *body = cells
    widths = [max(len(plain(cell)) for cell in column) + 2 for column in zip(*cells, strict=True)]
    if sum(widths) <= _WIDEST_TABLE or not body:
        for row in ([[(plain(heading), "bold")] for heading in headings], *body):
            padded = ([*cell, (" " * (width - len(plain(cell))), "")] for cell, width in zip(row, widths, strict=True))
            yield Row([], [piece for cell in padded for piece in cell])
        return
    for row in body:
        for index, (heading, cell) in enumerate(zip(headings, row, strict=True)):
            yield Row([("  " if index else "· ", "dim")], [(f"{plain(heading)}: ", "dim"), *cell])


def _inline(node: SyntaxTreeNode, role: str) -> Line:
    if node.type == "code_inline":
        return [(node.content, "var0")]
    if node.type in ("softbreak", "hardbreak"):
        return [(" ", "")]
    if node.type == "text":
        return [(node.content, role)]
    inner = "bold" if node.type in ("strong", "em") else role
    line = [piece for child in node.children for piece in _inline(child, inner)]
    address = node.attrs.get("href" if node.type == "link" else "src") if node.type in ("link", "image") else None
    return line if address in (None, plain(line)) else [*line, (f" ({address})", "dim")]
