"""Names that a template allows and a handler cannot have."""

import keyword

_RESERVED_BY_PYDANTIC = ("model_config", "model_dump_one_level")


def why_not_python(name: str) -> str:
    if keyword.iskeyword(name):
        return "it is a Python keyword"
    return "" if name.isidentifier() else "it is not a Python name"


def why_impossible(name: str) -> str:
    """Say why the official SDKs, which make a pydantic model of a handler's parameters, cannot have this one."""
    if name.startswith("_") and name.isidentifier():
        return 'the SDK refuses parameters that start with "_"'
    return "pydantic reserves it" if name in _RESERVED_BY_PYDANTIC else why_not_python(name)
