"""The system's folder watcher, as far as the settings and the system's limits allow it."""

import logging

from andon.system.exits import Stop
from andon.system.watches import Interest
from andon.system.watching import Watching

log = logging.getLogger(__name__)


class Watcher:
    """One is shared by all folders. While `is_on` is false, it refuses every watch."""

    def __init__(self, watching: Watching) -> None:
        self.is_on = True
        self._watching = watching
        self._watches = watching.new_watches()
        self._has_warned = False

    @property
    def is_exact(self) -> bool:
        """Whether a write is reported even while the writer keeps the file open, and a folder that moves away too."""
        return self.is_on and self._watching.is_exact

    def watch(self, interest: Interest) -> Stop | None:
        """Returns how to stop, or `None` if this folder must be polled instead."""
        if not self.is_on:
            return None
        try:
            return self._watches.add(interest)
        except OSError as error:
            if not self._has_warned and not isinstance(error, FileNotFoundError):
                self._has_warned = True
                log.warning("A folder cannot be watched (%s), so it is polled.", error.strerror)
            return None

    def close(self) -> None:
        """Call it once every watch has stopped."""
        self._watches.close()
