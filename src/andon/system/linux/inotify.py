"""inotify on the event loop, for folders and for terminals."""

import asyncio
import ctypes
import os
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from andon.system.exits import Stop

assert sys.platform == "linux"

IN_ACCESS = 0x1
IN_MODIFY = 0x2
IN_MOVED_FROM = 0x40
IN_MOVED_TO = 0x80
IN_CREATE = 0x100
IN_DELETE = 0x200
IN_DELETE_SELF = 0x400
IN_MOVE_SELF = 0x800
IN_UNMOUNT = 0x2000
IN_Q_OVERFLOW = 0x4000
IN_DONT_FOLLOW = 0x2000000
IN_ISDIR = 0x40000000
EVENT_HEADER = struct.Struct("iIII")
READ_BYTES = 16 * 1024

_libc = ctypes.CDLL(None, use_errno=True)

OnEvent = Callable[[int, str], None]
"""Takes an event's mask and, in a folder, the name that it concerns."""


@dataclass(eq=False, slots=True)
class _Listener:
    mask: int
    on_event: OnEvent
    is_listening: bool = True


class Inotify:
    """One instance, which is open only while something is watched. All who watch one file must give the same mask."""

    def __init__(self) -> None:
        self._descriptor = -1
        self._listeners: dict[int, list[_Listener]] = {}

    def watch(self, path: str, mask: int, on_event: OnEvent) -> Stop:
        """Call back with each event. Returns how to stop. Raises `OSError`, as when no watches are left."""
        if self._descriptor < 0:
            self._descriptor = _checked(_libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))
            asyncio.get_running_loop().add_reader(self._descriptor, self._read)
        try:
            number = _checked(_libc.inotify_add_watch(self._descriptor, os.fsencode(path), mask))
        except OSError:
            self._close_if_unused()
            raise
        listener = _Listener(mask, on_event)
        self._listeners.setdefault(number, []).append(listener)

        def stop() -> None:
            listener.is_listening = False
            self._listeners[number].remove(listener)
            if not self._listeners[number]:
                del self._listeners[number]
                _libc.inotify_rm_watch(self._descriptor, number)
                self._close_if_unused()

        return stop

    def _close_if_unused(self) -> None:
        if self._listeners:
            return
        loop = asyncio.get_running_loop()
        loop.remove_reader(self._descriptor)
        # Closing an instance waits for the kernel for many milliseconds, which a light should not.
        loop.run_in_executor(None, os.close, self._descriptor)
        self._descriptor = -1

    def _read(self) -> None:
        events = b""
        with suppress(BlockingIOError):
            events = os.read(self._descriptor, READ_BYTES)
        offset = 0
        while offset < len(events):
            number, mask, _, name_length = EVENT_HEADER.unpack_from(events, offset)
            name_start = offset + EVENT_HEADER.size
            offset = name_start + name_length
            name = os.fsdecode(events[name_start:offset].rstrip(b"\0"))
            for listener in self._audience(number, mask):
                if mask & listener.mask and listener.is_listening:
                    listener.on_event(mask, name)

    def _audience(self, number: int, mask: int) -> list[_Listener]:
        if mask & IN_Q_OVERFLOW:
            return list(chain.from_iterable(self._listeners.values()))
        return list(self._listeners.get(number, ()))


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result
