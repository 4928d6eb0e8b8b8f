"""Handler signatures that suit a template, and that follow it as it is edited."""

import re
from collections.abc import Iterable

from engine.handlers.handler import Handler, signature_text
from engine.handlers.parameter import Kind, Parameter
from engine.template.syntax import Tree


def default_parameters(tree: Tree) -> dict[str, Parameter]:
    """Give each variable's plainest parameter. Of a name that is used twice, the first use counts."""
    parameters: dict[str, Parameter] = {}
    for slot in tree.slots:
        name = slot.variable.name
        if not slot.unnameable:
            parameter = Parameter(name, annotation_text="list[str]" if slot.is_list else "str")
            parameters.setdefault(name, parameter if slot.key is None else with_default(parameter))
    return parameters


def with_default(parameter: Parameter) -> Parameter:
    if parameter.default_text:
        return parameter
    annotation = parameter.annotation_text
    if annotation and "None" not in annotation and "Optional" not in annotation:
        annotation = f"{annotation.strip(chr(34))} | None"
    return parameter._replace(annotation_text=annotation, default_text="None")


def default_name(tree: Tree) -> str:
    words = re.findall(r"[A-Za-z][A-Za-z0-9]*", " ".join(tree.literals))
    return "_".join(["read", *(word.lower()[:20] for word in words[:3])])


def derive(tree: Tree) -> str:
    """Write the plainest handler that has a parameter for each variable."""
    return signature_text(default_name(tree), list(default_parameters(tree).values()))


def rewrite(handler: Handler, parameters: Iterable[Parameter]) -> str:
    """Write the handler with other parameters, in an order that Python accepts."""
    ordered = sorted(parameters, key=lambda p: (p.kind, bool(p.default_text) and p.kind is not Kind.KEYWORD_ONLY))
    return signature_text(handler.name, ordered, is_async=handler.is_async)
