"""A finding about one piece of text, before it is tied to a resource."""

from typing import Literal, NamedTuple

Span = tuple[int, int]
Field = Literal["template", "handler", "security", "uri"]


class Problem(NamedTuple):
    """`code` is a row of `engine.model.codes`; `span` lies in the text that `field` names."""

    code: str
    message: str
    span: Span | None = None
    field: Field = "template"
