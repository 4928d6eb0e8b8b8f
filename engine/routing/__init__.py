"""Servers, their resources, and the way of one URI through them."""

from engine.routing.resource import Resource
from engine.routing.trace import Outcome
from engine.template.pattern import Values
from engine.template.syntax import Slot

__all__ = ["Outcome", "Resource", "Slot", "Values"]
