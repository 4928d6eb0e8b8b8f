"""`UriTemplate`, called as in SDK v2."""

from typing import Self

from engine import limits
from engine.libraries.grammars.rfc import parse
from engine.render.html import template_html
from engine.template.nearest_cut import NearestCut
from engine.template.syntax import Expression, Tree, Variable

_ABOUT_THE_WHOLE = {
    "template-too-large",
    "repeated-variable",
    "second-query",
    "adjacent-variables",
    "two-multi-segment",
}


class InvalidUriTemplate(ValueError):
    """The SDK refuses this template. `position` is the faulty expression's brace, if one expression is at fault."""

    def __init__(self, message: str, *, template: str, position: int | None = None) -> None:
        super().__init__(message)
        self.template = template
        self.position = position


class UriTemplate(NearestCut):
    """A template that the SDK accepts."""

    __slots__ = ("template",)

    def __init__(self, tree: Tree) -> None:
        require_accepted(tree)
        self.template = tree.text
        super().__init__(tree)

    @classmethod
    def parse(
        cls, template: str, *, max_length: int = limits.TEMPLATE_LENGTH, max_variables: int = limits.VARIABLES
    ) -> Self:
        return cls(parse(template, max_length, max_variables))

    @staticmethod
    def is_template(value: str) -> bool:
        """Tell whether the text has a pair of braces; it may still be invalid."""
        return "}" in value.partition("{")[2]

    @property
    def variables(self) -> list[Variable]:
        return self.tree.variables

    @property
    def variable_names(self) -> list[str]:
        return self.tree.names

    @property
    def query_variable_names(self) -> frozenset[str]:
        return frozenset(self.tree.query_names)

    def __str__(self) -> str:
        return self.template

    def __repr__(self) -> str:
        return f"UriTemplate({self.template!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UriTemplate) and other.template == self.template

    def __hash__(self) -> int:
        return hash(self.template)

    def _repr_html_(self) -> str:
        return template_html(self.tree)


def require_accepted(tree: Tree) -> None:
    if tree.problems:
        raise InvalidUriTemplate(tree.problems[0].message, template=tree.text, position=_position(tree))


def _position(tree: Tree) -> int | None:
    problem = tree.problems[0]
    if problem.span is None or problem.code in _ABOUT_THE_WHOLE:
        return None
    return max(part.span[0] for part in tree.parts if isinstance(part, Expression) and part.span[0] <= problem.span[0])
