"""inotify tells of each read and write of a terminal, and `/proc` counts the bytes that each thread writes."""

import asyncio
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from pathlib import Path

from andon.system.exits import Stop
from andon.system.keystrokes import Keystrokes, Redraw
from andon.system.linux import inotify
from andon.system.visits import ANSWER_SECONDS, size_of

assert sys.platform == "linux"

RESPONSE_SECONDS = 1.0
"""Output that begins this soon after an input is the answer to it, even on a busy computer."""
DRAWING_SECONDS = 0.1


class LinuxKeystrokes(Keystrokes):
    """A watch for input alone is not woken by a working agent's output."""

    def __init__(self) -> None:
        super().__init__()
        self._reads = inotify.Inotify()
        self._reads_and_writes = inotify.Inotify()

    def watch(self, device: str, on_input: Callable[[], None]) -> Stop:
        return self._reads.watch(device, inotify.IN_ACCESS, lambda *_: on_input())

    def watch_redraws(self, device: str, pid: int, thread: str, on_redraw: Callable[[Redraw], None]) -> Stop:
        meter = RedrawMeter(device, lambda: _bytes_written(pid, thread), on_redraw)
        stop_watching = self._reads_and_writes.watch(device, inotify.IN_ACCESS | inotify.IN_MODIFY, meter.take)
        meter.recount_soon()  # What was drawn just before the watch began is no answer.

        def stop() -> None:
            stop_watching()
            meter.cancel()

        return stop


class RedrawMeter:
    """Measures the output that follows an input, unless the program was drawing anyway or has been resized."""

    def __init__(self, device: str, bytes_written: Callable[[], int], on_redraw: Callable[[Redraw], None]) -> None:
        self._device = device
        self._bytes_written = bytes_written
        self._on_redraw = on_redraw
        self._measurement: asyncio.TimerHandle | None = None
        self._recount: asyncio.TimerHandle | None = None
        self._input_at = -inf
        self._awaits_answer = False
        self._answers = 0
        self._drew_unasked_at = time.monotonic()
        self._written = bytes_written()
        self._size = size_of(device)

    def take(self, mask: int, _name: str) -> None:
        """Take a read or a write of the terminal."""
        now = time.monotonic()
        if mask & inotify.IN_ACCESS:
            if now > self._drew_unasked_at + ANSWER_SECONDS:
                self._input_at = now
                self._awaits_answer = True
        elif now < self._input_at + RESPONSE_SECONDS:
            self._answers += self._awaits_answer
            self._awaits_answer = False
            if self._measurement is None:
                self._measurement = asyncio.get_running_loop().call_later(DRAWING_SECONDS, self._measure)
        elif self._measurement is None:
            self._drew_unasked_at = now
            self._start_afresh()
            self.recount_soon()

    def cancel(self) -> None:
        """Drop the measurement that is under way."""
        for timer in (self._measurement, self._recount):
            if timer:
                timer.cancel()
        self._measurement = None

    def recount_soon(self) -> None:
        """The kernel tells of a write just before it counts the bytes, so the last write may still be missing."""
        if self._recount:
            self._recount.cancel()
        self._recount = asyncio.get_running_loop().call_later(DRAWING_SECONDS, self._start_afresh)

    def _start_afresh(self) -> None:
        self._written = self._bytes_written()
        self._size = size_of(self._device)

    def _measure(self) -> None:
        self._measurement = None
        written = self._written
        size = self._size
        answers = max(self._answers, 1)
        self._answers = 0
        self._start_afresh()
        if self._size != size:
            self._input_at = -inf
        elif size and self._written > written:
            self._on_redraw(Redraw(self._written - written, answers, size.columns))


def _bytes_written(pid: int, thread: str) -> int:
    total = 0
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                if (task / "comm").read_bytes().strip() == thread.encode():
                    counters = dict(line.split(": ") for line in (task / "io").read_text().splitlines())
                    total += int(counters["wchar"])
    return total
