"""Calling a user's Python function, as the system under test or as a grader."""

import asyncio
import contextlib
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ownbench.errors import InputError
from ownbench.records import Task, digest

_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class UserFunction:
    """A plain or async function of `(text)` or `(text, task)`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise InputError(
                "a generator gives no single result. Join its pieces and return them.", function.__name__
            )
        self._function = function
        self.name: str = getattr(function, "__name__", type(function).__name__).strip("<>")
        self.wants_task = _takes_a_task(function)

    def version(self) -> str:
        """A hash of the function's own code. What it calls or reads is out of sight."""
        code = getattr(self._function, "__code__", None)
        return digest(_instructions(code) if code else self.name)

    async def __call__(self, text: str, task: Task) -> Any:
        arguments = (text, task) if self.wants_task else (text,)
        if inspect.iscoroutinefunction(self._function):
            return await self._function(*arguments)
        result = await _in_thread(lambda: self._function(*arguments))
        return await result if inspect.isawaitable(result) else result


def _takes_a_task(function: Callable[..., Any]) -> bool:
    with contextlib.suppress(ValueError):  # some built-ins have no signature
        parameters = inspect.signature(function).parameters.values()
        second = [each for each in parameters if each.kind in _POSITIONAL][1:2]
        return any(each.default is each.empty or each.name == "task" for each in second)
    return False


def _instructions(value: object) -> object:
    if inspect.iscode(value):
        return [value.co_code, value.co_names, [_instructions(constant) for constant in value.co_consts]]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def _in_thread(call: Callable[[], Any]) -> "asyncio.Future[Any]":
    """Unlike `asyncio.to_thread`, a call that never returns cannot hold up a timeout or Ctrl-C."""
    future: Future[Any] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)
            except BaseException as error:
                future.set_exception(RuntimeError(repr(error)))

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(future)
