"""Handler signatures that suit a template, and that follow it as it is edited."""

import re
from collections.abc import Iterable

from engine.handlers.handler import Handler, Kind, Parameter, signature_text
from engine.handlers.registration import why_impossible
from engine.template.syntax import Tree


def default_parameters(tree: Tree) -> dict[str, Parameter]:
    """Give each variable's plainest parameter. Of a name that is used twice, the first use counts."""
    parameters: dict[str, Parameter] = {}
    for index, variable in enumerate(tree.variables):
        parameter = Parameter(variable.name, annotation_text="list[str]" if variable.explode else "str")
        parameters.setdefault(variable.name, parameter if index < len(tree.path_slots) else with_default(parameter))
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
    """Write the plainest handler that the SDK accepts for this template."""
    possible = [parameter for name, parameter in default_parameters(tree).items() if not why_impossible(name)]
    return signature_text(default_name(tree), possible)


def rewrite(handler: Handler, parameters: Iterable[Parameter]) -> str:
    """Write the handler with other parameters, in an order that Python accepts."""
    ordered = sorted(parameters, key=lambda p: (p.kind, bool(p.default_text) and p.kind is not Kind.KEYWORD_ONLY))
    return signature_text(handler.name, ordered, is_async=handler.is_async)
