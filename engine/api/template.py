"""`UriTemplate` as users of the library get it."""

from engine.render.html import template_html
from engine.template import uri_template


class UriTemplate(uri_template.UriTemplate):
    __slots__ = ()

    def _repr_html_(self) -> str:
        return template_html(self.tree)
