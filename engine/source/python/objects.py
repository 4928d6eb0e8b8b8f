"""Attributes: of modules, classes, instances and what lies outside the project."""

from abc import abstractmethod
from pathlib import PurePath

from engine.source.python.machine import Machine
from engine.source.python.values import (
    PLAIN,
    Arguments,
    Bound,
    Class,
    External,
    Function,
    Generic,
    Instance,
    Items,
    Later,
    Made,
    Module,
    Names,
    Native,
    Part,
    Special,
    Super,
    Table,
    Unknown,
    Value,
    Wrapped,
    either,
    name_of,
)

_EMPTY_BASES = {"object", "abc.ABC", "typing.Generic", "typing.Protocol"}
_PROPERTIES = ("property", "functools.cached_property")
_CONSTANTS = {"typing.TYPE_CHECKING": False, "typing_extensions.TYPE_CHECKING": False}


def external(name: str) -> Value:
    return _CONSTANTS.get(name, External(name.removeprefix("builtins.")))


class Objects(Machine):
    @abstractmethod
    def method(self, owner: Value, name: str) -> Value:
        """Give a method of text, a path or a container."""

    def order_of(self, kind: Class) -> list[Value]:
        """Linearise as Python does, for a class that Python accepts."""
        if not kind.order:
            kind.order = [kind]
            bases = [
                self.force(base.base if isinstance(base, Generic) else base) for base in map(self.force, kind.bases)
            ]
            bases = [base for base in bases if not (isinstance(base, External) and base.name in _EMPTY_BASES)]
            lines = [*(list(self.order_of(base)) if isinstance(base, Class) else [base] for base in bases), bases]
            while lines := [line for line in lines if line]:
                heads = (line[0] for line in lines if not any(line[0] in other[1:] for other in lines))
                kind.order.append(head := next(heads, lines[0][0]))
                lines = [[each for each in line if each != head] for line in lines]
        return kind.order

    def outside_bases(self, kind: Class) -> list[Value]:
        return [each for each in self.order_of(kind) if not isinstance(each, Class)]

    def holder_of(self, kind: Class, name: str, after: Class | None = None) -> Class | None:
        order = self.order_of(kind)
        rest = order[order.index(after) + 1 :] if after in order else order
        return next((each for each in rest if isinstance(each, Class) and name in each.names), None)

    def attribute(self, owner: Value, name: str) -> Value:
        match owner:
            case External():
                return external(f"{owner.name}.{name}")
            case Special():
                return owner.attribute(name)
            case Module():
                return self.module_attribute(owner, name)
            case Later() if self.meanings.matters(f".{name}("):
                return self.attribute(self.force(owner), name)
            case Later():
                return Later(f"{owner.text}.{name}", lambda: self.attribute(self.force(owner), name))
            case Instance():
                return self._of_instance(owner, name)
            case Super(instance, after):
                return self._inherited(instance, name, after)
            case Class():
                return self._of_class(owner, name)
            case Function() if name == "__annotations__":  # Whoever asks for them may change them.
                return owner.names.setdefault(name, Unknown(name))
            case Function() if name in owner.names or name == "__name__":
                return owner.names.get(name, owner.name)
            case Wrapped(inner) | Bound(inner) if name == "__name__":
                return self.attribute(inner, name)
            case Unknown(options=options) if options:  # None has no attributes, so it is not the one.
                values = [self.attribute(each, name) for each in options if each is not None]
                return either(f"{owner.text}.{name}", values)
            case PurePath() if name in ("parent", "name", "stem", "suffix", "parents"):
                return tuple(owner.parents) if name == "parents" else getattr(owner, name)
            case tuple() if name in getattr(owner, "_fields", ()):
                return getattr(owner, name)
            case str() | PurePath() | Items() | Table():
                return self.method(owner, name)
        if special := self.meanings.of_method(owner, name):
            return special
        if isinstance(owner, Made | Part):
            return Part(owner, name) if isinstance(owner, Made) else Part(owner.whole, f"{owner.name}.{name}")
        return Unknown(f"{name_of(owner)}.{name}"[-80:])

    def _held(self, holder: Names, name: str) -> Value:
        value = holder.names[name]
        return Unknown(name) if holder.is_open and isinstance(value, (*PLAIN, tuple, Items, Table)) else value

    def _of_class(self, kind: Class, name: str) -> Value:
        if name == "__name__":
            return kind.node.name
        if (holder := self.holder_of(kind, name)) is None:
            bases = [base for base in self.outside_bases(kind) if isinstance(base, External)]
            if name == "__init__" and bases:
                return self.attribute(bases[0], name)
            return Unknown(f"{kind.node.name}.{name}")
        match value := self._held(holder, name):
            case Wrapped(inner, "classmethod"):
                return Bound(inner, Arguments((kind,)))
            case Wrapped(inner, "staticmethod"):
                return inner
        return value

    def _of_instance(self, instance: Instance, name: str) -> Value:
        if name == "__dict__":
            instance.is_open = True
        if name in instance.names:
            return self._held(instance, name)
        return instance.kind if name == "__class__" else self._inherited(instance, name, None)

    def _inherited(self, instance: Instance, name: str, after: Class | None) -> Value:
        if (holder := self.holder_of(instance.kind, name, after)) is None:
            if name == "__init__":
                return Native(lambda arguments: self.initialise_base(instance, arguments))
            if instance.base is not None:
                return self.attribute(instance.base, name)
            if fallback := self.holder_of(instance.kind, "__getattr__"):
                return self.call(fallback.names["__getattr__"], Arguments((instance, name)))
            return self.meanings.of_method(instance, name) or Unknown(f"{name_of(instance)}.{name}")
        match value := self.force(self._held(holder, name)):
            case Wrapped(inner, "classmethod"):
                return Bound(inner, Arguments((instance.kind,)))
            case Wrapped(inner, "staticmethod"):
                return inner
            case Wrapped(inner, by) if by in _PROPERTIES:
                result = self.call(inner, Arguments((instance,)))
                if by != "property":
                    self.state.write(instance, name, result)
                return result
            case Function() | Wrapped():
                return Bound(value, Arguments((instance,)))
        return Unknown(name) if instance.is_open and not isinstance(value, Special | Class) else value

    def initialise_base(self, instance: Instance, arguments: Arguments) -> None:
        for base in self.outside_bases(instance.kind)[:1]:
            name = name_of(base)
            instance.base = self.meanings.of_call(name, arguments, instance)
            if instance.base is None:  # Such a base, as one for settings, may set any attribute.
                instance.base, instance.is_open = Made(name, arguments), True
                for value in () if self.meanings.is_harmless(name) else arguments.values:
                    self.escape(value, name)

    def _intercepts(self, kind: Class, name: str) -> bool:
        holder = self.holder_of(kind, name)
        has_a_setter = (
            holder is not None and isinstance(member := holder.names[name], Wrapped) and member.by.endswith(".setter")
        )
        return has_a_setter or self.holder_of(kind, "__setattr__") is not None

    def assign_attribute(self, owner: Value, name: str, value: Value) -> None:
        match owner := self.force(owner):
            case Instance(kind) if self._intercepts(kind, name):
                owner.is_open = True
                self.state.write(owner, name, Unknown(name))
            case Instance(base=Special() as base) if name not in owner.names:
                base.assign(name)
                self.state.write(owner, name, value)
            case Names():
                self.state.write(owner, name, value)
            case Special():
                owner.assign(name)
            case _:
                self.escape(owner, f"an assignment to {name}")
