"""Folder watches through inotify, read on the loop itself.

watchdog would pass each event through three threads, keep one for every folder, and never tell of a folder that moves.
"""

import asyncio
import errno
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from andon.system.exits import Stop
from andon.system.linux import inotify
from andon.system.watches import Interest, Watches
from andon.system.watching import Watching

assert sys.platform == "linux"

ARRIVALS = inotify.IN_CREATE | inotify.IN_MOVED_TO
NAMES = ARRIVALS | inotify.IN_DELETE | inotify.IN_MOVED_FROM | inotify.IN_Q_OVERFLOW
WRITES = NAMES | inotify.IN_MODIFY
DEPARTURES = inotify.IN_MOVE_SELF | inotify.IN_DELETE_SELF | inotify.IN_UNMOUNT | inotify.IN_DONT_FOLLOW
GONE_OR_CLOSED = (FileNotFoundError, NotADirectoryError, PermissionError)
MOST_LINKS = 40


class LinuxWatching(Watching):
    """Every write is reported as it happens."""

    is_exact = True

    def new_watches(self) -> Watches:
        return InotifyWatches()


class InotifyWatches:
    """inotify keeps one mask for a folder, so each mask has its own instance."""

    def __init__(self) -> None:
        self._instances = {mask: inotify.Inotify() for mask in (NAMES, WRITES, DEPARTURES)}

    def add(self, interest: Interest) -> Stop:
        """Returns how to stop. Raises `OSError`."""
        watch = _Watch(interest, self._instances)
        try:
            watch.start()
        except OSError:
            watch.stop()
            raise
        return watch.stop

    def close(self) -> None:
        """An instance closes with its last watch."""


class _Watch:
    """One folder, its subfolders, and the way to it."""

    def __init__(self, interest: Interest, instances: dict[int, inotify.Inotify]) -> None:
        self._interest = interest
        self._instances = instances
        self._mask = WRITES if interest.writes else NAMES
        self._loop = asyncio.get_running_loop()
        self._way: list[Stop] = []
        self._folders: dict[str, Stop] = {}
        self._is_lost = False

    def start(self) -> None:
        for step in _steps_to(self._interest.folder):
            with suppress(PermissionError):  # Some homes lie in a folder that may be entered but not read.
                self._way.append(self._instances[DEPARTURES].watch(step, DEPARTURES, lambda *_: self._lose()))
        self._enter(self._interest.folder, self._interest.depth)

    def stop(self) -> None:
        for stop in (*self._way, *self._folders.values()):
            stop()
        self._way.clear()
        self._folders.clear()

    def _enter(self, folder: str, depth: int) -> None:
        """The watch comes before the listing, so that no subfolder falls between them."""
        on_event = partial(self._take, folder, depth)
        self._folders[folder] = self._instances[self._mask].watch(folder, self._mask, on_event)
        if depth == 0:
            return
        with os.scandir(folder) as entries:
            subfolders = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
        for subfolder in subfolders:
            with suppress(*GONE_OR_CLOSED):
                self._enter(subfolder, depth - 1)

    def _leave(self, folder: str, depth: int) -> None:
        if folder not in self._folders:
            return
        self._folders.pop(folder)()
        if depth > 0:
            for inner in [path for path in self._folders if path.startswith(folder + os.sep)]:
                self._folders.pop(inner)()

    def _take(self, folder: str, depth: int, mask: int, name: str) -> None:
        path = os.path.join(folder, name)
        if mask & inotify.IN_Q_OVERFLOW:
            self._lose()
        elif mask & inotify.IN_ISDIR:
            if depth > 0:
                self._follow_subfolder(path, depth - 1, has_arrived=bool(mask & ARRIVALS))
            self._loop.call_soon(self._interest.on_folder, path)
        else:
            self._loop.call_soon(self._interest.on_file, path)

    def _follow_subfolder(self, subfolder: str, depth: int, *, has_arrived: bool) -> None:
        self._leave(subfolder, depth)
        if not has_arrived:
            return
        try:
            self._enter(subfolder, depth)
        except GONE_OR_CLOSED:
            pass
        except OSError:
            self._lose()  # No watches are left, so the next try fails whole, and the folder is polled.

    def _lose(self) -> None:
        if not self._is_lost:
            self._is_lost = True
            self._loop.call_soon(self._interest.on_lost)


def _steps_to(path: str) -> Iterator[str]:
    """Each folder and link on the way to a path. If any of them moves or goes, the path leads somewhere else."""
    paths = [Path(path).absolute()]
    for _ in range(MOST_LINKS):
        if not paths:
            return
        end = paths.pop()
        for step in (*reversed(end.parents), end):
            yield str(step)
            if step.is_symlink():
                paths.append(step.parent.resolve() / step.readlink())
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
