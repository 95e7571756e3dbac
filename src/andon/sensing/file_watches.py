"""The folders and logs that one reader has asked for. They are polled only where no watch can be trusted."""

from collections.abc import Callable, Iterator
from functools import partial

from andon.agents import signals, wants
from andon.agents.signals import Signal
from andon.agents.wants import Pace
from andon.sensing.folders import Folder
from andon.sensing.logs import Logs
from andon.sensing.ticker import Ticker
from andon.sensing.watcher import Watcher

LIVE_POLL = 0.1
RESTING_POLL = 0.5
READ_AGAIN_SECONDS = 2
AWAY_POLL = 5
MOST_FAILED_SCANS = 1_000
NO_SIGNAL = 0.0


class FileWatches:
    """Calls `tell` with each change, and `complain` with each read that fails. Such a read is tried again."""

    def __init__(self, watcher: Watcher, tell: Callable[[Signal], None], complain: Callable[[str], None]) -> None:
        self._watcher = watcher
        self._tell = tell
        self._on_complaint = complain
        self._is_closed = False
        self._folders: list[Folder] = []
        self._failed_scans: list[Folder] = []
        self._logs = Logs(tell, self._complain)
        self._live_ticker = Ticker(LIVE_POLL, self._poll_live)
        self._resting_ticker = Ticker(RESTING_POLL, partial(self._logs.poll, Pace.RESTING))
        self._away_ticker = Ticker(AWAY_POLL, self._poll_away)
        self._retry_ticker = Ticker(READ_AGAIN_SECONDS, self._read_again)

    def folders(self) -> list[str]:
        """The folders that are being watched."""
        return [folder.path for folder in self._folders]

    def paths(self) -> list[str]:
        """The folders and logs that are being read."""
        return [*self.folders(), *self._logs.by_path]

    def matches(self, want: wants.Watch) -> Iterator[str]:
        """The files that such a watch would tell of now."""
        return self._new_folder(want, Folder).paths()

    def watch(self, want: wants.Watch, kind: type[Folder]) -> None:
        """Tell of the files that match now and, unless it is wanted only once, of each change."""
        folder = self._new_folder(want, kind)
        if want.once:
            folder.scan()
            if folder.has_failed:
                self._failed_scans.append(folder)
        else:
            self._folders.append(folder)
            folder.check()

    def unwatch(self, path: str) -> None:
        """End every watch on this folder."""
        for folder in [folder for folder in self._folders if folder.is_at(path)]:
            folder.close()
            self._folders.remove(folder)

    def follow(self, want: wants.Follow) -> None:
        """Tell of a log's lines, now and as they come."""
        self._logs.follow(want)
        if want.pace is Pace.LIVE:
            self._live_ticker.start()
        elif want.pace is Pace.RESTING and not self._watcher.is_exact:
            self._resting_ticker.start()

    def unfollow(self, path: str) -> None:
        """Tell no more of this log."""
        self._logs.unfollow(path)

    def sweep(self) -> None:
        """The slow look for what no watcher reports, such as a disk that was mounted over a folder."""
        for folder in self._folders:
            if folder.check():
                continue
            if self._watcher.is_exact:
                folder.rescan(NO_SIGNAL)
            else:
                folder.recheck()
        self._logs.poll(Pace.RESTING)

    def rescan(self, last_signal: float) -> bool:
        """The quicker look, for files in old subfolders. Returns whether another is needed."""
        is_owed = False
        for folder in self._folders:
            folder.check()  # A deleted folder is not reported for as long as one of its files is held open.
            is_owed |= folder.rescan(last_signal)
        return is_owed

    def rewatch(self) -> None:
        """The watcher was switched on or off."""
        for folder in self._folders:
            folder.close()
        self.sweep()
        if not self._watcher.is_exact:
            self._resting_ticker.start()

    def close(self) -> None:
        """End every watch, and all polling."""
        self._is_closed = True
        for ticker in (self._live_ticker, self._resting_ticker, self._away_ticker, self._retry_ticker):
            ticker.stop()
        while self._folders:
            self._folders.pop().close()

    def _new_folder(self, want: wants.Watch, kind: type[Folder]) -> Folder:
        return kind(want, self._watcher, self._file_changed, self._complain, self._start_polling)

    def _file_changed(self, signal: signals.Written | signals.Removed) -> None:
        if signal.path in self._logs.by_path:
            self._logs.by_path[signal.path].read()
        self._tell(signal)

    def _start_polling(self) -> None:
        """Each ticker stops at its first tick if it is not the one that is needed."""
        self._live_ticker.start()
        self._away_ticker.start()

    def _poll_away(self) -> bool:
        for folder in [folder for folder in self._folders if folder.is_away]:
            folder.check()
        return any(folder.is_away for folder in self._folders)

    def _poll_live(self) -> bool:
        folders = [folder for folder in self._folders if folder.needs_polling]
        for folder in folders:
            folder.poll()
        return self._logs.poll(Pace.LIVE) or bool(folders)

    def _complain(self, what: str) -> None:
        self._on_complaint(what)
        if not self._is_closed:
            self._retry_ticker.start()

    def _read_again(self) -> bool:
        """Try each read that has failed, as at the limit of descriptors. Returns whether any was tried."""
        folders = [folder for folder in (*self._folders, *self._failed_scans) if folder.has_failed]
        logs = [log for log in self._logs.by_path.values() if log.has_failed]
        for folder in folders:
            folder.read_again()
        for log in logs:
            log.read()
        self._failed_scans = [folder for folder in self._failed_scans if folder.has_failed][-MOST_FAILED_SCANS:]
        return bool(folders or logs)
