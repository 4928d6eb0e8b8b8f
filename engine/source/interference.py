"""Whether middleware, a transform, an extension or a subclass may change what a read gets."""

import ast
import re

from engine.source.python.objects import Objects
from engine.source.python.values import Class, Function, Instance, Items, Made, Value, name_of
from engine.source.servers import Interference

_ON_THE_WAY_OF_A_READ = re.compile(
    r"_?(?:handle_)?(?:read_resource|get_resource)\w*|middleware_layers|add_(?:resource|template)"
    r"|_setup_handlers"
)
_HOOKS = ("on_read_resource", "on_message", "on_request", "__call__")
_ONLY_WATCHES = re.compile(r"Logging|Timing|Caching|RateLimit|Ping|ResponseLimiting|Tool|Search|Prompt|Dereference")
_PLAIN_BASES = ("Middleware", "Transform", "Extension", "ServerMiddleware")


def _methods(machine: Objects, kind: Class) -> dict[str, Value]:
    classes = (each for each in reversed(machine.order_of(kind)) if isinstance(each, Class))
    return {str(name): value for each in classes for name, value in each.names.items()}


def overridden_read(machine: Objects, instance: Instance) -> str | None:
    return next((name for name in _methods(machine, instance.kind) if _ON_THE_WAY_OF_A_READ.fullmatch(name)), None)


def _only_passes_on(hook: Value) -> bool:
    """Tell whether a hook for every request hands each on as it is, and gives back what comes of that."""
    if not isinstance(hook, Function) or isinstance(hook.node, ast.Lambda):
        return False
    statements = hook.node.body[1:] if ast.get_docstring(hook.node) else hook.node.body
    if any(re.search(r"(?i)\buri\b|resource|\.copy\(|\.message =", ast.unparse(each)) for each in statements):
        return False
    for node in ast.walk(hook.node):
        result = node.value if isinstance(node, ast.Return) else None
        is_passed_on = result is None or isinstance(result, ast.Name) or "call_next(" in ast.unparse(result)
        if not is_passed_on or (isinstance(node, ast.Raise) and node.exc):
            return False
    return True


def _leaves_reads_alone(machine: Objects, thing: Value, *, has_tags: bool) -> bool:
    match thing:
        case Made(maker, arguments) if maker.endswith("Visibility") and not arguments.is_open:
            kinds = arguments.get("components")
            if isinstance(kinds, Items) and (known := machine.state.certain(kinds)):
                return {"resource", "template"}.isdisjoint(map(str, known))
            return set(arguments.keywords) == {"tags"} and not has_tags
        case Made(maker):
            return maker.startswith(("fastmcp.", "mcp.")) and bool(_ONLY_WATCHES.search(maker.rpartition(".")[2]))
        case Instance(kind):
            bases = [name_of(base).rpartition(".")[2] for base in machine.outside_bases(kind)]
            hooks = [value for name, value in _methods(machine, kind).items() if name in _HOOKS]
            has_plain_bases = all(base in _PLAIN_BASES or _ONLY_WATCHES.search(base) for base in bases)
            return has_plain_bases and not overridden_read(machine, thing) and all(map(_only_passes_on, hooks))
    return _only_passes_on(thing)


def doubt_from(machine: Objects, step: Interference, *, has_tags: bool) -> str | None:
    """Say why every read is in doubt, if it is."""
    if step.how == "anything":
        return str(step.what)
    if _leaves_reads_alone(machine, step.what, has_tags=has_tags):
        return None
    return f"the {step.how} {name_of(step.what).removesuffix('(…)').rpartition('.')[2]} may change reads"
