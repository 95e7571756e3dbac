"""Polling that stops by itself."""

from collections.abc import Callable

from andon.runtime.timer import Timer


class Ticker:
    """Calls `tick` every so often for as long as it returns true, so that with nothing to poll nothing wakes."""

    def __init__(self, every: float, tick: Callable[[], bool]) -> None:
        self.every = every
        self._tick = tick
        self._timer = Timer(self._run)

    def start(self) -> None:
        """Start ticking, unless it ticks already."""
        if not self._timer.is_set:
            self._timer.after(self.every)

    def stop(self) -> None:
        """Stop ticking."""
        self._timer.cancel()

    def _run(self) -> None:
        self.start()  # This comes first, so that a tick which raises is not the last.
        if not self._tick():
            self.stop()
