"""Where slow work runs, so that typing goes on: in a thread, or where there are none, in a second interpreter."""

from collections.abc import Awaitable, Callable
from typing import ParamSpec, Protocol, TypeVar

Given = ParamSpec("Given")
Result = TypeVar("Result")


class Background(Protocol):
    def __call__(
        self, work: Callable[Given, Result], /, *args: Given.args, **kwargs: Given.kwargs
    ) -> Awaitable[Result]:
        """The work is a function of a module. It takes routers, traces and plain data, and gives plain data."""
