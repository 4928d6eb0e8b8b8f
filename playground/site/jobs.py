"""Slow work in a second interpreter, since a browser's Python has no threads. A router travels as its spec."""

import asyncio
import base64
import io
import pickle
from collections.abc import Callable
from types import MappingProxyType
from typing import Any

from engine import Router, ServerSpec, Trace
from playground.app.background import Given, Result
from playground.site.page_link import Page

_latest = [Router()]


def _router(spec: ServerSpec) -> Router:
    """Compile only what has changed since the last job."""
    if _latest[0].spec != spec:
        _latest[0] = _latest[0].edited(spec)
    return _latest[0]


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Router):
            return _router, (value.spec,)
        if isinstance(value, Trace):
            return Router.explain, (value.router, value.uri)
        if isinstance(value, MappingProxyType):
            return dict, (dict(value),)
        return NotImplemented


def _packed(value: object) -> str:
    _Pickler(buffer := io.BytesIO()).dump(value)
    return base64.b64encode(buffer.getvalue()).decode()


def _unpacked(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


def answer(job: str) -> str:
    """Do a job. `helper.js` calls this."""
    work, args, kwargs = _unpacked(job)
    return _packed(work(*args, **kwargs))


class SecondInterpreter:
    def __init__(self, page: Page) -> None:
        self._page, self._turn = page, asyncio.Lock()

    async def __call__(self, work: Callable[Given, Result], /, *args: Given.args, **kwargs: Given.kwargs) -> Result:
        """A job that is cancelled while it waits is never sent. One that has been sent keeps its turn to its end."""
        job = _packed((work, args, kwargs))
        await self._turn.acquire()
        answering = asyncio.ensure_future(self._page.analyse(job))
        answering.add_done_callback(lambda _: self._turn.release())
        result: Result = _unpacked(await asyncio.shield(answering))
        return result
