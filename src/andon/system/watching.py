"""The system's folder watcher, and what it can be trusted with."""

from andon.system.watches import Watches


class Watching:
    """The least that a folder watcher does, which is what it does on Windows."""

    is_exact = False
    """Whether every write is reported, even to a file that is kept open, and so is a folder that moves away.

    A watch on a large folder is then cheap too.
    """
    is_always_recursive = False
    """Whether every watch must be asked for as a recursive one."""

    def new_watches(self) -> Watches:
        """An empty set."""
        from andon.system.watchdog_watches import WatchdogWatches

        return WatchdogWatches(self.is_always_recursive)
