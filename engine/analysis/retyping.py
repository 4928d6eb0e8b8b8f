"""One run of keys in a template.

Each text is worked out from the server as it was before the first key, so a half-typed state leaves nothing behind.
"""

from collections.abc import Mapping
from dataclasses import replace

from engine.handlers.following import Origins, carried, places, renames
from engine.model.spec import ResourceSpec, ServerSpec
from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.template.syntax import Tree


def _is_related(old: Tree, new: Tree) -> bool:
    """Tell whether a text that took a template's place is a version of it."""
    same_start = old.literals[0].rstrip("/") == new.literals[0].rstrip("/")
    shares_a_name = not old.names or not set(old.names).isdisjoint(new.names)
    return not old.text or (same_start and shares_a_name)


def _first_origins(resource: Resource) -> Origins:
    """Name the places. One that was left empty, as "{}", stands for a parameter that no variable has."""
    names = places(resource.tree)
    parameters = resource.handler.parameters if resource.handler else ()
    spare = (each.name for each in parameters if each.name not in names and not each.context)
    return [name or next(spare, "") for name in names]


class TemplateEdit:
    def __init__(self, router: Router, position: int) -> None:
        self.position = position
        self.result = router.spec
        """The server after the latest key."""
        self._router = router
        self._resource = router.resources[position] if router.resources else router.compiled(ResourceSpec(""))
        self._tree = self._resource.tree
        self._origins = _first_origins(self._resource)
        self._retyped = False

    def typed(self, text: str, *, replaced_all: bool) -> ServerSpec:
        first, tree = self._resource.tree, self._router.library.grammar.parse(text)
        self._retyped = self._retyped or replaced_all or not text
        if self._retyped:
            self._origins = [""] * len(places(tree))
        else:
            self._origins = carried(self._origins, self._tree, tree)
        self._tree = tree

        if self._retyped and not _is_related(first, tree):
            self.result = self._router.spec.with_resource(self.position, self._started_over(text))
        elif any(origin and not name for origin, name in zip(self._origins, places(tree), strict=True)):
            # A name has been erased to type another. Its parameter waits, so that a draft or an undo has it too.
            self.result = self._router.spec.with_resource(self.position, self._resource.spec._replace(template=text))
        else:
            renamed = renames(self._origins, first, tree)
            self.result = self._with_exemptions_renamed(self._resource.with_template(text, renamed), renamed)
        return self.result

    def _started_over(self, text: str) -> ResourceSpec:
        """Drop what belongs to the old variables: the handler, its root, and the resource's own exemptions."""
        spec = self._resource.spec
        policy = spec.security and replace(spec.security, exempt_params=frozenset())
        return spec._replace(template=text, handler=None, security=policy, root=None)

    def _with_exemptions_renamed(self, spec: ResourceSpec, renamed: Mapping[str, str]) -> ServerSpec:
        """Let an exemption follow its variable, unless another resource would feel that."""
        server = self._router.spec
        policy = server.policy_of(spec)
        for name, old_name in renamed.items():
            if old_name in policy.exempt_params and (spec.security or not self._others_use({name, old_name})):
                policy = policy.with_exemption(old_name, False).with_exemption(name, True)
        if spec.security:
            return server.with_resource(self.position, spec._replace(security=policy))
        return server.with_resource(self.position, spec)._replace(security=policy)

    def _others_use(self, names: set[str]) -> bool:
        return any(
            position != self.position and not other.spec.security and not names.isdisjoint(other.tree.names)
            for position, other in enumerate(self._router.resources)
        )
