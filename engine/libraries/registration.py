"""What the Python libraries refuse when their decorator runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from engine.handlers.context import is_dependency, possible_context
from engine.handlers.handler import Handler
from engine.handlers.parameter import EMPTY, Kind, Parameter
from engine.handlers.types import may_take_a_list
from engine.model.problems import Problem
from engine.template.syntax import Slot, Tree
from engine.wording import clip, listed


@dataclass(frozen=True, kw_only=True)
class Registration:
    exact_names: bool
    """The parameters are exactly the variables. Otherwise extra ones may have defaults, and `**` takes any variable."""
    injects_context: bool = True
    static_context: Literal["refused", "never matches", "injected", "injected if written plainly"]
    """What becomes of a resource with no variable whose handler takes a Context."""
    injects_dependencies: bool = False
    """A parameter whose default is `Depends(…)` or the like is filled in by the library."""
    refuses_positional_only: bool = False
    refuses_self: bool = False
    reads_all_annotations: bool = False
    """It is known to fail on any annotation that names something undefined."""

    def injected(self, tree: Tree, handler: Handler) -> list[Parameter]:
        """List the parameters that the library fills in, or that it may."""
        found = [p for p in handler.parameters if self.injects_dependencies and is_dependency(p)]
        if context := handler.by_name.get(handler.context or "") or self.possible_context(tree, handler):
            found += [context] if self.injects_context and context not in found else []
        return found

    def possible_context(self, tree: Tree, handler: Handler) -> Parameter | None:
        usable = self.injects_context and (tree.slots or self.static_context != "refused")
        return possible_context(tree, handler) if usable else None

    def is_static(self, tree: Tree, handler: Handler) -> bool:
        if "{" in tree.text and "}" in tree.text:
            return False
        return not handler.parameters or self.static_context != "never matches"

    def refusals(self, tree: Tree, handler: Handler) -> list[Problem]:
        injected = self.injected(tree, handler)
        taken = [parameter for parameter in handler.parameters if parameter not in injected]
        declared = [slot for slot in tree.slots if slot.declared is not None]
        if not declared and (problem := self._without_variables(tree, handler, taken)):
            return [problem]
        problems = [*self._of_variables(declared, taken), *self._of_parameters(declared, taken)]
        problems += self._of_signature(handler, injected, is_template=bool(declared))
        return problems

    def _without_variables(self, tree: Tree, handler: Handler, taken: list[Parameter]) -> Problem | None:
        if not self.exact_names and "{" in tree.text and "}" in tree.text:
            return Problem("empty-expression", "A URI with braces needs a variable in them.", (0, len(tree.text)))
        refused = taken or [each for each in handler.parameters if not self._static_may_take(each)]
        if not refused:
            return None
        what = f"but this one takes {listed(p.name for p in taken)}" if taken else "not even a Context"
        message = f"A URI with no {{variables}} is a static resource, whose handler takes nothing, {what}."
        return Problem("static-with-parameters", message, refused[0].span, "handler")

    def _static_may_take(self, injected: Parameter) -> bool:
        if self.static_context == "injected if written plainly":
            return injected.annotation_text.endswith("Context")
        return self.static_context != "refused"

    def _of_variables(self, declared: list[Slot], taken: list[Parameter]) -> Iterator[Problem]:
        takes_any = not self.exact_names and any(parameter.kind is Kind.VAR_KEYWORD for parameter in taken)
        names = {parameter.name for parameter in taken}
        for slot in declared:
            missing = slot.declared not in names and not (takes_any and slot.key is None)
            if slot.unnameable and (missing or self.exact_names):
                message = f"A template may name {clip(slot.declared or '')}, but no handler can: {slot.unnameable}."
                yield Problem("impossible-name", message, slot.span)
            elif missing:
                message = f"The handler has no parameter for {slot.variable}; the names must match exactly."
                yield Problem("parameter-mismatch", message, slot.span)

    def _of_parameters(self, declared: list[Slot], taken: list[Parameter]) -> Iterator[Problem]:
        names = {slot.declared for slot in declared}
        keys = {slot.declared: slot for slot in declared if slot.key is not None}
        for parameter in taken:
            name, span = parameter.name, parameter.span
            if name in keys and parameter.default is EMPTY:
                message = f"A client may leave out the query key {name}, so its parameter needs a default."
                yield Problem("query-needs-default", message, span, "handler")
            elif name in keys and keys[name].is_list and not may_take_a_list(parameter.annotation):
                yield Problem(
                    "list-refused", f"{keys[name].variable} gives a list, which {name} must take.", span, "handler"
                )
            elif name not in names and self.exact_names:
                message = f"The template has no variable {name}; a default or ** does not excuse a parameter."
                yield Problem("parameter-mismatch", message, span, "handler")
            elif name not in names and parameter.default is EMPTY and parameter.kind is not Kind.VAR_KEYWORD:
                message = f"The template has no variable {name}, so that parameter needs a default."
                yield Problem("parameter-mismatch", message, span, "handler")

    def _of_signature(self, handler: Handler, injected: list[Parameter], *, is_template: bool) -> Iterator[Problem]:
        # FastMCP asks pydantic for the call's JSON schema, and there is none if it needs both positions and names.
        needs_names = any(each.kind >= Kind.KEYWORD_ONLY for each in handler.parameters if each not in injected)
        refuses_positional = is_template and (self.refuses_positional_only or (needs_names and not self.exact_names))
        for index, parameter in enumerate(handler.parameters):
            name, kind, span = parameter.name, parameter.kind, parameter.span
            if self.exact_names and parameter in injected and name.startswith("_"):
                message = f'The SDK refuses parameters that start with "_", {name} included.'
                yield Problem("impossible-name", message, span, "handler")
            if (kind is Kind.VAR_POSITIONAL and not self.exact_names) or (
                kind is Kind.POSITIONAL_ONLY and refuses_positional
            ):
                yield Problem(
                    "positional-only", f"Values are passed by name, which {name} does not allow.", span, "handler"
                )
            if self.refuses_self and index == 0 and name in ("self", "cls"):
                yield Problem("parameter-mismatch", f"A handler's first parameter cannot be {name}.", span, "handler")
        if handler.name == "<lambda>":
            yield Problem("bad-handler", "A lambda needs a name= to be a handler.", None, "handler")
        if error := handler.schema_error():
            yield Problem("bad-handler", f"pydantic refuses the signature: {error}", None, "handler")
