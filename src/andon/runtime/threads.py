"""Leaving the loop for a call that may block, such as a name look-up or a locked keyring, and coming back to it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class OwnThread(Executor):
    """A thread for each call. In the loop's own pool, a few stalled calls would hold up all others, and the exit."""

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        call = Future[T]()
        call.set_running_or_notify_cancel()
        work = partial(function, *arguments, **keywords)
        threading.Thread(target=_settle, args=(call, work), daemon=True).start()
        return call


class KeptThread(Executor):
    """One thread makes the calls in order. Unlike a pool's, it does not hold up the exit while a call hangs."""

    def __init__(self) -> None:
        self._queue = SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]()
        self._is_running = False

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        """A call that is cancelled before it has begun is never made."""
        if not self._is_running:
            threading.Thread(target=self._run, daemon=True).start()
            self._is_running = True
        call = Future[T]()
        self._queue.put((call, partial(function, *arguments, **keywords)))
        return call

    def close(self) -> None:
        """End the thread, once it has made the calls that are queued."""
        if self._is_running:
            self._is_running = False
            self._queue.put(None)

    def _run(self) -> None:
        for call, work in iter(self._queue.get, None):
            if call.set_running_or_notify_cancel():
                _settle(call, work)


def _settle(call: Future[T], work: Callable[[], T]) -> None:
    try:
        call.set_result(work())
    except BaseException as error:  # Even `SystemExit`, or the caller would wait for ever.
        call.set_exception(error)


async def on_own_thread(function: Callable[..., T], *arguments: object) -> T:
    """Call the function on a new thread. If the caller is cancelled, that thread is left to finish by itself."""
    return await asyncio.get_running_loop().run_in_executor(OwnThread(), function, *arguments)


def call_on_loop(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *arguments: object) -> None:
    """From any thread, have the loop make a call. A loop that has closed meanwhile makes none."""
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(callback, *arguments)
