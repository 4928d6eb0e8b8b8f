"""Which URIs a server answers otherwise after a change of its library or its code, each with a witness."""

from engine.diff.difference import Difference, difference_of
from engine.diff.json_lines import records
from engine.diff.text import paragraphs
from engine.diff.witnesses import differing_uris

__all__ = ["Difference", "difference_of", "differing_uris", "paragraphs", "records"]
