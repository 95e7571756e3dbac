"""Leaving the loop for a call that may block, such as a name look-up or a locked keyring, and coming back to it."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Work = tuple[Callable[..., Any], tuple[Any, ...]]
"""A function and its arguments."""


class OwnThread(Executor):
    """A thread for each call. In the loop's own pool, a few stalled calls would hold up all others, and the exit."""

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        call = Future[T]()
        call.set_running_or_notify_cancel()
        work = partial(function, *arguments, **keywords)
        threading.Thread(target=_settle, args=([call], work), daemon=True).start()
        return call


class KeptThread(Executor):
    """One thread, for calls that cannot wait for a new one. Equal calls that are queued together are made once."""

    def __init__(self) -> None:
        self._queue = SimpleQueue[tuple[Work, Future[Any]] | None]()
        self._is_running = False

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        """The arguments must be hashable and positional, as `run_in_executor` passes them."""
        assert not keywords
        hash(arguments)  # This raises here, rather than ending the thread.
        if not self._is_running:
            threading.Thread(target=self._run, daemon=True).start()
            self._is_running = True
        call = Future[T]()
        call.set_running_or_notify_cancel()
        self._queue.put(((function, arguments), call))
        return call

    def close(self) -> None:
        """End the thread, once it has made the calls that are queued."""
        if self._is_running:
            self._is_running = False
            self._queue.put(None)

    def _run(self) -> None:
        is_closed = False
        while not is_closed:
            calls = defaultdict[Work, list[Future[Any]]](list)
            while not is_closed and not (calls and self._queue.empty()):
                queued = self._queue.get()
                if queued is None:
                    is_closed = True
                else:
                    work, call = queued
                    calls[work].append(call)
            for (function, arguments), sharing in calls.items():
                _settle(sharing, partial(function, *arguments))


def _settle(calls: list[Future[T]], work: Callable[[], T]) -> None:
    try:
        result = work()
    except BaseException as error:  # Even `SystemExit`, or the caller would wait for ever.
        for call in calls:
            call.set_exception(error)
    else:
        for call in calls:
            call.set_result(result)


async def on_own_thread(function: Callable[..., T], *arguments: object) -> T:
    """Call the function on a new thread. If the caller is cancelled, that thread is left to finish by itself."""
    return await asyncio.get_running_loop().run_in_executor(OwnThread(), function, *arguments)


def call_on_loop(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *arguments: object) -> None:
    """From any thread, have the loop make a call. A loop that has closed meanwhile makes none."""
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(callback, *arguments)
