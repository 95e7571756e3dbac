"""The watches that one reader has on the terminals of its agent's processes."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import psutil

from andon.agents.signals import Redrew, Signal, Typed
from andon.agents.wants import WatchInput, WatchRedraws
from andon.system import native
from andon.system.exits import Stop
from andon.system.keystrokes import Keystrokes, Redraw
from andon.system.terminals import Terminals

REPEAT_SECONDS = 0.5
"""Input to one terminal is told no more often, so that a recording does not hold the rhythm of the keys."""


class Inputs:
    """A process that has no terminal, or whose terminal cannot be watched, gives no signal."""

    def __init__(self, tell: Callable[[Signal], None]) -> None:
        self._tell = tell
        self._keystrokes = native(Keystrokes)()
        self._stops: dict[tuple[type, int], Stop] = {}
        self._last_pid = 0
        self._last_told = 0.0

    def fulfil(self, want: WatchInput | WatchRedraws) -> None:
        """Begin or end one watch."""
        key = (type(want), want.pid)
        if key in self._stops:
            self._stops.pop(key)()
        if want.on:
            with suppress(psutil.Error, OSError):
                self._stops[key] = self._watch(want)

    def close(self) -> None:
        """End every watch."""
        while self._stops:
            _, stop = self._stops.popitem()
            stop()

    def _watch(self, want: WatchInput | WatchRedraws) -> Stop:
        device = native(Terminals)().device_of(psutil.Process(want.pid))
        if isinstance(want, WatchInput):
            return self._keystrokes.watch(device, partial(self._typed, want.pid))
        return self._keystrokes.watch_redraws(device, want.pid, want.thread, partial(self._redrew, want.pid))

    def _typed(self, pid: int) -> None:
        now = time.monotonic()
        if pid != self._last_pid or now > self._last_told + REPEAT_SECONDS:
            self._last_pid = pid
            self._last_told = now
            self._tell(Typed(pid))

    def _redrew(self, pid: int, redraw: Redraw) -> None:
        self._tell(Redrew(pid, redraw.size, redraw.answers, redraw.columns))
