"""A read of a terminal is an inotify event, so nothing is polled."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from andon.system.exits import Stop
from andon.system.linux import inotify
from andon.system.visits import InputJudge, OnInput, Visits, size_of

assert sys.platform == "linux"

TERMINALS_FOLDER = "/dev/pts"


class LinuxVisits(Visits):
    """If the user's inotify watches are used up, terminals are polled after all."""

    def __init__(self) -> None:
        super().__init__()
        self._sessions = inotify.Inotify()
        self._everyone = inotify.Inotify()

    def watch(self, device: str, on_input: OnInput) -> Stop:
        judge = InputJudge(size_of(device), time.monotonic())

        def on_event(mask: int, _name: str) -> None:
            now = time.monotonic()
            judge.note_size(size_of(device), now)  # A program redraws at a resize, which is how its time is known.
            if mask & inotify.IN_MODIFY:
                judge.note_output(now)
            else:
                on_input(judge.is_from_person(now))

        try:
            return self._sessions.watch(device, inotify.IN_ACCESS | inotify.IN_MODIFY, on_event)
        except OSError:
            return super().watch(device, on_input)

    def may_hold_any(self, pid: int, devices: set[str]) -> bool:
        folder = f"/proc/{pid}/fd"
        try:
            return any(os.readlink(f"{folder}/{name}") in devices for name in os.listdir(folder))
        except OSError:
            return True

    def watch_all(self, on_input: Callable[[str], None]) -> Stop:
        stops: list[Stop] = []

        def on_event(device: str, *_: object) -> None:
            on_input(device)

        def watch_each_device(*_: object) -> None:
            earlier = stops.copy()
            stops.clear()
            for device in self.devices():
                with suppress(OSError):  # It is another user's.
                    stops.append(self._everyone.watch(device, inotify.IN_ACCESS, partial(on_event, device)))
            for stop_device in earlier:
                stop_device()

        try:
            stop_folder = self._everyone.watch(TERMINALS_FOLDER, inotify.IN_CREATE, watch_each_device)
        except OSError:
            return super().watch_all(on_input)
        watch_each_device()

        def stop() -> None:
            for stop_one in (*stops, stop_folder):
                stop_one()

        return stop
