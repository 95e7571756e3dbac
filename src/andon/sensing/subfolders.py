"""Files in any of a great many subfolders, with one watch and no memory of each."""

import os
import time
from collections.abc import Callable

import psutil

from andon.agents.signals import Written
from andon.runtime.timer import Timer
from andon.sensing.folders import CLOCK_GRAIN, Folder
from andon.system.watches import Interest

FILLING = (0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)  # A new subfolder is looked at until it has its files.
# No watch reports a file in an old subfolder. Scans for one take these shares of a core.
SHARE_AT_WORK = 0.0005
SHARE_AT_REST = 0.000005


class Subfolders(Folder):
    """Adding a file changes its folder's time, so only the subfolders that changed since the last look are listed."""

    _scanned = 0.0
    """When the last scan began."""
    _cost = 0.0
    """The processor time that the last scan took."""

    def scan(self) -> None:
        is_first = not self._scanned
        since = self._scanned or psutil.boot_time()
        self._scanned = time.time()
        self.has_failed = False
        started = time.process_time()
        just_made = []
        try:
            with os.scandir(self.path) as entries:
                for entry in entries:
                    modified = _modified(entry)
                    if modified >= since - CLOCK_GRAIN:
                        self._look_in(entry.path)
                    # A subfolder that was made along with the folder is older than the watch, so no hint names it.
                    if is_first and modified >= self._scanned - FILLING[-1]:
                        just_made.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            self._scanned = 0
        except OSError as error:
            self._fail("folders", error)
        if just_made:
            self._look_as_they_fill(just_made)
        if self.has_failed:
            self._scanned = since
        self._cost = time.process_time() - started

    def recheck(self) -> None:
        """`rescan` does that, at a pace that suits so many subfolders."""

    def rescan(self, last_signal: float) -> bool:
        share = SHARE_AT_WORK if self._may_have_changed(last_signal) else SHARE_AT_REST
        if abs(time.time() - self._scanned) >= self._cost / share:
            self.scan()
        return bool(self._scanned) and self._may_have_changed(last_signal)

    def _may_have_changed(self, last_signal: float) -> bool:
        return last_signal + CLOCK_GRAIN >= self._scanned or not self._watcher.is_exact

    def _watch_folder(self) -> Callable[[], None] | None:
        return self._watcher.watch(Interest(self.path, lambda _: None, self._folder_changed, self._watch_afresh))

    def _folder_changed(self, path: str) -> None:
        if path == self.path:
            self._watch_afresh()
        elif self._watched:
            self._look_as_they_fill([path])

    def _look_as_they_fill(self, subfolders: list[str]) -> None:
        def look() -> None:
            for subfolder in subfolders:
                self._look_in(subfolder)

        for delay in FILLING:
            Timer(look).after(delay)

    def _look_in(self, subfolder: str) -> None:
        for path in self._walk(subfolder, 0):
            modified = _modified(path)
            if modified:
                self._tell(Written(path, b"", modified))


def _modified(path: os.DirEntry[str] | str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0
