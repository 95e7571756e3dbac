"""The files in a folder that match a pattern, as they appear, change and go."""

import glob
import os
import re
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import translate
from typing import NamedTuple

from andon.agents.signals import Removed, Written
from andon.agents.wants import Watch
from andon.runtime.timer import Timer
from andon.sensing.watcher import Watcher
from andon.system.watches import Interest

MAX_CONTENT = 1024 * 1024
CLOCK_GRAIN = 2.0  # Two writes this close can share a modification time on some file systems.
GROWTH = 4096  # A file may grow between the look at its size and the read.
POLL_SHARE = 0.02  # A large folder is polled less often, so that polling takes at most this much of a core.
FILES_RECHECKED_PER_SECOND = 50  # That is about a two-thousandth of a core.


class Stamp(NamedTuple):
    """What was last seen of a file. The file has changed when its stamp has."""

    modified: float
    size: int
    inode: int
    content: bytes


class Target(NamedTuple):
    """The folder that a watch is on. Another inode means that it was replaced, or that a link leads elsewhere."""

    path: str
    inode: int


class Folder:
    """Uses the watcher where it can, and needs `poll` to be called where it cannot.

    `on_unwatched` is called when `needs_polling` or `is_away` may have become true.
    """

    def __init__(
        self,
        want: Watch,
        watcher: Watcher,
        tell: Callable[[Written | Removed], None],
        complain: Callable[[str], None],
        on_unwatched: Callable[[], None] = lambda: None,
    ) -> None:
        self.path = _without_last_separator(want.folder)
        self._want = want
        self._watcher = watcher
        self._tell = tell
        self._complain = complain
        self._on_unwatched = on_unwatched
        self._levels = [_compile(level) for level in want.pattern.split("/")]
        self._stamps: dict[str, Stamp] = {}
        self._watched: Target | None = None
        self._stop_watching: Callable[[], None] | None = None
        self._has_been_there = False
        self._scan_timer = Timer(self._check_and_scan)
        self._next_poll = 0.0
        self._next_recheck = 0.0
        self._link_targets: dict[str, Folder] = {}
        """A watch hears nothing through a link, so each file that is one has a watch on what it leads to."""
        self.has_failed = False
        """A read has failed since the last scan began. No event will tell of that file again, so `poll` must."""

    @property
    def needs_polling(self) -> bool:
        """Whether no watch covers this folder."""
        return self._stop_watching is None or any(each.needs_polling for each in self._link_targets.values())

    @property
    def is_away(self) -> bool:
        """Whether it has gone, or a link leads nowhere. No watch may hear it come back, as when a disk is mounted."""
        if self._watched is None:
            return False
        if self._watched.path == self.path:
            return any(each.is_away for each in self._link_targets.values())
        next_name = os.path.relpath(self.path, self._watched.path).partition(os.sep)[0]
        return self._has_been_there or os.path.islink(os.path.join(self._watched.path, next_name))

    def is_at(self, path: str) -> bool:
        """Whether the reader meant this folder by that path."""
        return self.path == _without_last_separator(path)

    def check(self) -> bool:
        """Move the watch if the folder has come, gone or been replaced, and then scan. Returns whether it moved."""
        for link_target in list(self._link_targets.values()):
            link_target.check()
        moved = False
        # The next folder on the way may be made while the watch is being set, so look again until nothing changes.
        while (target := _nearest_folder(self.path)) != self._watched:
            self.close()
            self._watched = target
            self._stop_watching = self._watch(target.path)
            moved = True
        if moved:
            self._has_been_there |= target.path == self.path
            self.scan()
            self._tell_if_unwatched()
        return moved

    def poll(self) -> None:
        """Look at everything, unless that would take more than the folder's share of a core."""
        started = time.monotonic()
        if started >= self._next_poll:
            self._check_and_scan()
            self._next_poll = started + (time.monotonic() - started) / POLL_SHARE

    def paths(self) -> Iterator[str]:
        """The files that match now."""
        return self._walk(self.path, 0)

    def scan(self) -> None:
        """Tell of every file that has appeared, changed or gone."""
        self.has_failed = False
        paths = {*self.paths(), *self._stamps}
        self._next_recheck = time.monotonic() + len(paths) / FILES_RECHECKED_PER_SECOND
        for path in paths:
            self._look_at(path)

    def read_again(self) -> None:
        """After a failed read. A subfolder that could not be read could not be watched either."""
        self.scan()
        if not self.has_failed:
            self._watch_afresh()

    def recheck(self) -> None:
        """Scan for what a watcher has lost without a word. A large folder waits longer for its turn."""
        if time.monotonic() >= self._next_recheck:
            self.scan()

    def rescan(self, last_signal: float) -> bool:
        """Look for what the watch cannot report, given when the agent was last at work. Here that is nothing.

        Returns whether a look is still owed.
        """
        return False

    def close(self) -> None:
        """End the watch. `check` sets it again."""
        if self._stop_watching:
            self._stop_watching()
        self._stop_watching = None
        self._watched = None
        self._scan_timer.cancel()
        while self._link_targets:
            self._link_targets.popitem()[1].close()

    def _fail(self, what: str, error: OSError) -> None:
        self.has_failed = True
        self._complain(f"one of its {what} cannot be read ({error.strerror})")

    def _tell_if_unwatched(self) -> None:
        if self.needs_polling or self.is_away:
            self._on_unwatched()

    def _check_and_scan(self) -> None:
        if not self.check():
            self.scan()

    def _watch(self, path: str) -> Callable[[], None] | None:
        if path == self.path:
            return self._watch_folder()
        if self._watcher.is_exact:
            on_name = self._name_changed_on_the_way  # The missing folder may come as a link, which counts as a file.
            return self._watcher.watch(Interest(path, on_name, on_name, self._watch_afresh))
        if self._watcher.is_on:
            return lambda: None  # Such a watcher is costly on a whole home folder, so calls of `check` must do.
        return None

    def _watch_folder(self) -> Callable[[], None] | None:
        callbacks = (self._file_changed, self._folder_changed, self._watch_afresh)
        return self._watcher.watch(Interest(self.path, *callbacks, depth=len(self._levels) - 1, writes=True))

    def _name_changed_on_the_way(self, path: str) -> None:
        if self._watched and (self.path + os.sep).startswith(os.path.normpath(path) + os.sep):
            self.check()
            self._tell_if_unwatched()  # It may be a link that leads nowhere yet.

    def _file_changed(self, path: str) -> None:
        names = path[len(self.path) + 1 :].split(os.sep)
        if self._watched and len(names) == len(self._levels) and all(map(re.match, self._levels, names)):
            self._look_at(path)

    def _folder_changed(self, path: str) -> None:
        if path == self.path:
            # A folder that was deleted and made again can get its old inode back, but never its old watch.
            self._watch_afresh()
        elif self._watched and not self._scan_timer.is_set:
            self._scan_timer.after(0)  # One scan serves all the subfolders of a clean-up.

    def _watch_afresh(self) -> None:
        if self._watched:
            self.close()
            self.check()

    def _walk(self, folder: str, depth: int) -> Iterator[str]:
        try:
            names = os.listdir(folder)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self._fail("folders", error)
            return
        for name in filter(self._levels[depth].match, names):
            if depth + 1 == len(self._levels):
                yield f"{folder}{os.sep}{name}"
            else:
                yield from self._walk(f"{folder}{os.sep}{name}", depth + 1)

    def _look_at(self, path: str) -> None:
        try:
            stamp = self._stamp_of(path)
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.islink(path):
                self._unfollow_link(path)
            if self._stamps.pop(path, None):
                self._tell(Removed(path))
        except OSError as error:
            self._fail("files", error)
        else:
            if stamp and stamp != self._stamps.get(path):
                self._stamps[path] = stamp
                self._tell(Written(path, stamp.content, stamp.modified))

    def _stamp_of(self, path: str) -> Stamp | None:
        """`None` for a file that is of no interest, or is known not to have changed."""
        status = os.lstat(path)
        if not stat.S_ISLNK(status.st_mode):
            self._unfollow_link(path)
        elif self._want.read or os.path.isfile(path):  # A lock or a socket that is a link is of interest as it is.
            self._follow_link(path)
            status = os.stat(path)
        if status.st_mtime < self._want.newer_than:
            return None
        stamp = Stamp(status.st_mtime, status.st_size, status.st_ino, b"")
        if not self._want.read:
            return stamp
        before = self._stamps.get(path)
        looks_the_same = before is not None and before._replace(content=b"") == stamp
        if looks_the_same and time.time() > stamp.modified + CLOCK_GRAIN:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        # A buffered file reads on to its end, and would join the tail of a longer version to the one before.
        with open(path, "rb", buffering=0) as file:
            return stamp._replace(content=file.read(min(status.st_size + GROWTH, MAX_CONTENT)))

    def _follow_link(self, path: str) -> None:
        """One step only. If that leads to another link, the new watch takes the next step."""
        with suppress(FileNotFoundError):
            os.stat(path)  # This raises for links that lead round in a circle.
        folder, name = os.path.split(os.path.join(os.path.dirname(path), os.readlink(path)))
        want = Watch(os.path.realpath(folder), glob.escape(name), read=self._want.read)
        known = self._link_targets.get(path)
        if self._watched is None or (known and known._want == want):
            return
        self._unfollow_link(path)
        link_target = Folder(want, self._watcher, lambda _: self._look_at(path), self._complain, self._on_unwatched)
        link_target._has_been_there = True  # The link says that it should be.
        self._link_targets[path] = link_target
        link_target.check()

    def _unfollow_link(self, path: str) -> None:
        if path in self._link_targets:
            self._link_targets.pop(path).close()


def _without_last_separator(path: str) -> str:
    return path.rstrip("/" + os.sep) or path


def _compile(level: str) -> re.Pattern[str]:
    """One level of a glob, in which `|` stands between names."""
    return re.compile("|".join(translate(name) for name in level.split("|")))


def _nearest_folder(path: str) -> Target:
    """The folder itself or, while it does not exist, the one in which it will be made."""
    while True:
        with suppress(OSError):
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                return Target(path, status.st_ino)
        parent = os.path.dirname(path)
        if parent == path:
            return Target(path, 0)
        path = parent
