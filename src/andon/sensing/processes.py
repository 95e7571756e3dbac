"""Noticing the processes that are new in the process table."""

import time
from collections.abc import Iterable, Iterator
from math import inf

import psutil

from andon.system.processes import Processes

SETTLING = 0.5
"""For this many seconds, a young process may not have become its real program yet."""
WHOLE_LISTING_SECONDS = 60
"""Pids that go all the way round between two looks leave no sign of it, so all of them are listed this often."""


class NewProcesses:
    """Each process is looked at only while it is new, so a look costs little more than listing the newest pids."""

    def __init__(self, processes: Processes, *, follow_shells: bool = True) -> None:
        self._processes = processes
        self._follow_shells = follow_shells
        self._settled: set[int] = set()
        self._young: dict[int, float] = {}
        """When each process that is still settling was first seen."""
        self._shells: dict[int, str] = {}
        """The settled shells, with their names. A shell can become another program at any age, by `exec`."""
        self._newest_pid: int | None = None
        self._listed_up_to = 0
        """The newest pid at the last look but one. A process gets its pid a moment before it can be listed."""
        self._listed_whole_at = -inf

    def has_news(self) -> bool:
        """Whether a look might find anything. Any thread may ask."""
        return self._newest_pid is None or bool(self._young) or self._newest_pid != self._processes.newest_pid()

    def look(self) -> set[int]:
        """The processes that have started since the last look, and those that were still settling then."""
        if not self.has_news():
            return set()
        floor = self._next_floor()
        pids = self._processes.pids_above(floor)
        self._settled -= {pid for pid in self._settled if pid > floor} - pids
        fresh = (pids - self._settled) | self._changed_shells()
        self._settle(fresh)
        return fresh

    def _next_floor(self) -> int:
        """The pid up to which this look need list nothing."""
        before = self._newest_pid or 0
        newest = self._processes.newest_pid()
        self._newest_pid = newest
        if newest is None:
            return 0
        floor = min([self._listed_up_to, *(pid - 1 for pid in self._young)])
        self._listed_up_to = before
        now = time.monotonic()
        if newest < before:
            # The pids have gone round, so a low one may now be another process's.
            self._settled = {pid for pid in self._settled if pid > newest}
        elif floor <= before and now < self._listed_whole_at + WHOLE_LISTING_SECONDS:
            return floor
        self._listed_whole_at = now
        return 0

    def _changed_shells(self) -> set[int]:
        changed = {pid for pid, name in self._shells.items() if self._name_of(pid) != name}
        for pid in changed:
            del self._shells[pid]
        self._settled -= changed
        return changed

    def _settle(self, fresh: set[int]) -> None:
        now = time.monotonic()
        young = {}
        for pid in fresh:
            first_seen = self._young.get(pid, now)
            if now < first_seen + SETTLING:
                young[pid] = first_seen
                continue
            self._settled.add(pid)
            if self._follow_shells:
                self._note_shell(pid)
        self._young = young

    def _note_shell(self, pid: int) -> None:
        name = self._name_of(pid)
        if name.endswith("sh"):
            self._shells[pid] = name

    def _name_of(self, pid: int) -> str:
        try:
            return self._processes.name(pid)
        except (psutil.Error, OSError):
            return ""


def existing(pids: Iterable[int], processes: Processes) -> Iterator[psutil.Process]:
    """The processes of those pids that are still in use."""
    for pid in pids:
        try:
            yield processes.find(pid)
        except (psutil.Error, OSError):
            continue
