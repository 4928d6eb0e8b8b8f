"""`ResourceSecurity(…)` in a server's source."""

from contextlib import suppress
from dataclasses import fields
from typing import Any

from engine.libraries.library import Library
from engine.model.policy import STRICT, UNCHECKED, ResourceSecurity
from engine.source.python.natives import Natives
from engine.source.python.values import Arguments, External, Instance, Made, Value, is_plain, name_of
from engine.wording import clip


class UnknownPolicy(Exception):
    pass


class OwnPolicy(UnknownPolicy):
    """A subclass, which may refuse any value."""


def policy_of(machine: Natives, arguments: Arguments, keyword: str, library: Library) -> ResourceSecurity | None:
    """Read the policy that a call passes under this keyword, if it passes one."""
    if not library.has_rules or (keyword not in arguments.keywords and not arguments.is_open):
        return None
    if keyword not in arguments.keywords:
        raise UnknownPolicy(f"the ** arguments may hold {keyword}=")
    match given := machine.force(arguments.keywords[keyword]):
        case None if library.api.none_is_no_policy:
            return UNCHECKED
        case None if keyword == "security":
            return None
        case None:
            raise UnknownPolicy("resource_security=None is no policy, and the SDK refuses a template under it")
        case External(name) if name.endswith(("DEFAULT_RESOURCE_SECURITY", "INHERIT_SECURITY")):
            return None if name.endswith("INHERIT_SECURITY") else STRICT
        case Made(maker, settings, is_changed=False) if maker.endswith("ResourceSecurity") and not settings.is_open:
            named = dict(zip((each.name for each in fields(ResourceSecurity)), settings.args, strict=False))
            with suppress(TypeError):
                return ResourceSecurity(**{k: _setting(machine, k, v) for k, v in (named | settings.keywords).items()})
        case Instance():
            raise OwnPolicy(f"the policy {name_of(given)} decides by its own code")
    raise UnknownPolicy(f"{keyword}={clip(name_of(given).rpartition('.')[2], 80)} is only known when the code runs")


def _setting(machine: Natives, name: str, value: Value) -> Any:
    value = machine.force(value)
    if name != "exempt_params" and is_plain(value):
        return bool(value)
    names = None if isinstance(value, str) else machine.state.certain(machine.as_items(value))
    if name != "exempt_params" or names is None or not all(isinstance(each, str) for each in names):
        raise TypeError
    return set(map(str, names))
