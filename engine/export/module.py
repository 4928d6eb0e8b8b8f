"""A Python file under construction: its imports, its names and its layout."""

import builtins
import keyword
import sys
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

_WIDTH = 88


def bracketed(opening: str, items: Sequence[str], closing: str, indent: str = "", *, split: bool = False) -> str:
    """Write items on one line if they fit, and otherwise one a line. An item may end in a comment."""
    line = f"{indent}{opening}{', '.join(items)}{closing}"
    if not items or (len(line) <= _WIDTH and "\n" not in line and not split):
        return line
    lines = []
    for item in items:
        code, _, comment = item.partition("\n#")
        lines.append(f"{indent}    {code},  #{comment}" if comment else f"{indent}    {code},")
    return "\n".join([indent + opening, *lines, indent + closing])


class Module:
    def __init__(self, reserved: Iterable[str]) -> None:
        self._taken = {*dir(builtins), *keyword.kwlist, *reserved}
        self._imports: dict[str, dict[str, str]] = defaultdict(dict)
        self.constants: list[str] = []

    def claim(self, wanted: str, avoid: Container[str] = ()) -> str:
        """Give a name that nothing else in the file has."""
        name, number = wanted, 1
        while name in self._taken or name in avoid:
            number += 1
            name = f"{wanted}_{number}"
        self._taken.add(name)
        return name

    def use(self, module: str, name: str = "", avoid: Container[str] = ()) -> str:
        """Import a name, or the module itself, and give what to call it."""
        if module == "builtins":
            return name
        if name not in self._imports[module]:
            self._imports[module][name] = self.claim(name or module, avoid)
        return self._imports[module][name]

    def text(self, docstring: str, blocks: Iterable[str]) -> str:
        """Lay the file out. The blocks must already be written, so that their imports are known."""
        blocks = [block for block in ("\n".join(self.constants), *blocks) if block]
        standard = [module for module in sorted(self._imports) if module.partition(".")[0] in sys.stdlib_module_names]
        others = [module for module in sorted(self._imports) if module not in standard]
        head = "\n\n".join(filter(None, [docstring, self._import_lines(standard), self._import_lines(others)]))
        gap = "\n\n\n" if blocks[0].startswith(("@", "def ", "async ", "class ")) else "\n\n"
        return (head + gap if head else "") + "\n\n\n".join(blocks) + "\n"

    def _import_lines(self, modules: list[str]) -> str:
        whole, partial = [], []
        for module in modules:
            names = dict(self._imports[module])
            if local := names.pop("", None):
                whole.append(f"import {module}" if local == module else f"import {module} as {local}")
            # isort puts constants, then classes, then functions; each alias has its own statement.
            ordered = sorted(names, key=lambda name: (not name.isupper(), name[0].islower(), name.lower()))
            statements = [[name for name in ordered if names[name] == name]]
            statements += [[f"{name} as {names[name]}"] for name in ordered if names[name] != name]
            for items in sorted(filter(None, statements), key=lambda items: ordered.index(items[0].split()[0])):
                line = f"from {module} import {', '.join(items)}"
                partial.append(
                    line if len(line) <= _WIDTH else bracketed(f"from {module} import (", items, ")", split=True)
                )
        return "\n".join(whole + partial)
