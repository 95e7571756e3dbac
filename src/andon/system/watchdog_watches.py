"""Folder watches through watchdog, whose threads pass each event to the loop."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from andon.system.exits import Stop
from andon.system.watches import Interest

FOLDER_EVENTS = [events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent, events.EventsLostEvent]
FILE_EVENTS = [events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent]


class WatchdogWatches:
    """Watches for writes have an observer of their own, since a system may keep only one filter for a folder."""

    def __init__(self, is_always_recursive: bool) -> None:
        self._is_always_recursive = is_always_recursive
        self._file_observer = Observer()
        self._folder_observer = Observer()
        self._handler_counts = Counter[ObservedWatch]()
        self._file_observer.start()
        self._folder_observer.start()

    def add(self, interest: Interest) -> Stop:
        """Returns how to stop. Raises `OSError`."""
        handler = _Handler(interest)
        wanted: list[type[events.FileSystemEvent]] = [*FOLDER_EVENTS]
        observer = self._folder_observer
        if interest.writes:
            wanted += FILE_EVENTS
            observer = self._file_observer
        recursive = interest.depth > 0 or self._is_always_recursive
        watch = observer.schedule(handler, handler.real_folder, recursive=recursive, event_filter=wanted)
        self._handler_counts[watch] += 1
        return partial(self._remove, observer, watch, handler)

    def close(self) -> None:
        """End watchdog's threads."""
        for observer in (self._file_observer, self._folder_observer):
            observer.stop()
            observer.join()

    def _remove(self, observer: BaseObserver, watch: ObservedWatch, handler: "_Handler") -> None:
        self._handler_counts[watch] -= 1
        with suppress(KeyError, OSError):
            observer.remove_handler_for_watch(handler, watch)
            if not self._handler_counts[watch]:
                del self._handler_counts[watch]
                observer.unschedule(watch)


class _Handler(events.FileSystemEventHandler):
    """Runs on watchdog's thread."""

    def __init__(self, interest: Interest) -> None:
        self.real_folder = os.path.realpath(interest.folder)
        self._interest = interest
        self._loop = asyncio.get_running_loop()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        interest = self._interest
        if isinstance(event, events.EventsLostEvent):
            self._call_on_loop(interest.on_lost)
            return
        callback = interest.on_folder if event.is_directory else interest.on_file
        for real_path in filter(None, (event.dest_path, event.src_path)):
            ending = os.fsdecode(real_path)[len(self.real_folder) :]
            if ending.count(os.sep) <= interest.depth + 1:
                self._call_on_loop(partial(callback, interest.folder + ending))

    def _call_on_loop(self, callback: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(callback)
