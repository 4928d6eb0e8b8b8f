"""Looking into a server object of one of the Python libraries. None of them is imported."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from engine.libraries.catalogue import LIBRARIES, name_of
from engine.model.policy import STRICT, UNCHECKED, ResourceSecurity
from engine.model.spec import Doubt, ServerSpec

_PACKAGES = {library.package for library in LIBRARIES.values()}
_READ_METHODS = ("read_resource", "_read_resource", "_read_resource_mcp", "get_resource", "get_resource_template")
_EXTRAS = ("_mounted_servers", "_resource_providers", "_transforms", "include_tags", "exclude_tags")
_READ_HOOKS = ("on_read_resource", "on_request", "on_message")


class Registered(NamedTuple):
    uri: str
    function: Callable[..., Any]
    is_static: bool
    security: ResourceSecurity | None = None
    assumption: str = ""


def _is_the_librarys(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in _PACKAGES


def _policy(given: object) -> ResourceSecurity | None:
    """Copy a library's policy. None there means no rules, and anything else stands for the server's."""
    if not hasattr(given, "exempt_params"):
        return UNCHECKED if given is None else None
    return ResourceSecurity(**{each.name: getattr(given, each.name) for each in fields(ResourceSecurity)})


def _doubts(server: Any) -> Iterator[str]:
    own = [kind for kind in type(server).__mro__ if not _is_the_librarys(kind)]
    for name in (name for name in _READ_METHODS if any(name in vars(each) for each in (server, *own))):
        yield f"the server overrides {name}()"
    providers = [
        each for each in getattr(server, "providers", ()) if each is not getattr(server, "_local_provider", None)
    ]
    if providers or any(getattr(server, name, None) for name in _EXTRAS):
        yield "the server has mounts, providers, transforms or tag filters"
    for each in getattr(server, "middleware", ()):
        hooks = (
            kind
            for kind in type(each).__mro__
            if kind.__name__ != "Middleware"
            for name in _READ_HOOKS
            if name in vars(kind)
        )
        if any(hooks) or (not _is_the_librarys(type(each)) and not hasattr(each, "on_read_resource")):
            yield f"the middleware {type(each).__name__} may change reads"


def spec_of(server: Any) -> ServerSpec:
    """Describe a server without its resources, or raise `TypeError`."""
    from importlib.metadata import version  # Slow to import, and only needed here.

    base = next((kind for kind in type(server).__mro__ if _is_the_librarys(kind)), None)
    if base is None or not hasattr(server, "resource"):
        raise TypeError(f"{type(server).__name__} is no MCPServer or FastMCP.")
    package = base.__module__.partition(".")[0]
    return ServerSpec(
        name=str(server.name),
        security=_policy(getattr(server, "_resource_security", STRICT)) or STRICT,
        doubts=tuple(Doubt(reason, all_reads=True) for reason in _doubts(server)),
        library=name_of(package, version(package)),
        masks_errors=bool(
            getattr(server, "_mask_error_details", False)
            or getattr(getattr(server, "_resource_manager", None), "mask_error_details", False)
        ),
    )


def registered(server: Any) -> Iterator[Registered]:
    if manager := getattr(server, "_resource_manager", None):
        components = [*manager._resources.values(), *manager._templates.values()]
    else:
        components = list(server._local_provider._components.values())
    for each in components:
        security = getattr(each, "security", STRICT)
        is_plain = (
            getattr(each, "enabled", True) and not getattr(each, "auth", None) and not getattr(each, "version", None)
        )
        is_plain = is_plain and (security in (STRICT, None) or _is_the_librarys(type(security)))
        assumption = "" if is_plain else "its own settings let it be read"
        if hasattr(each, "uri_template"):
            function = getattr(each, "fn", None) or each.read
            assumption = assumption or (
                "" if inspect.isroutine(getattr(each, "fn", None)) else "its class takes the values"
            )
            policy = _policy(security) if hasattr(each, "security") else None
            yield Registered(each.uri_template, function, is_static=False, security=policy, assumption=assumption)
        elif hasattr(each, "uri"):
            yield Registered(str(each.uri), each.read, is_static=True, assumption=assumption)
