"""The look for new processes that comes every few seconds, and is all that a daemon at rest does."""

import asyncio
import threading
import time

from andon.runtime.threads import call_on_loop
from andon.runtime.timer import Timer
from andon.sensing.finder import Finder

LOOK_SECONDS = 5.0  # Only an agent with a folder that andon has not heard of waits for this.


class Lookout:
    """While no process starts, a thread waits for one. It wakes for less than half of what the loop's waking costs.

    The thread is kept, because a new one would take a pid, and so look like news to this and any other andon.
    """

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._loop = asyncio.get_running_loop()
        self._timer = Timer(self._look)
        self._is_still = threading.Semaphore(0)
        self._is_closed = False

    def start(self) -> None:
        """Look now, and from now on."""
        threading.Thread(target=self._keep_watch, name="lookout", daemon=True).start()
        self._timer.after(LOOK_SECONDS)
        self._finder.look()

    def close(self) -> None:
        """Look no more."""
        self._is_closed = True
        self._timer.cancel()
        self._is_still.release()

    def _look(self) -> None:
        if self._finder.has_news():
            self._timer.after(LOOK_SECONDS)  # This comes first, so that a look which raises is not the last.
            self._finder.look()
        else:
            self._is_still.release()

    def _keep_watch(self) -> None:
        while not self._is_closed:
            self._is_still.acquire()
            while not self._is_closed and not self._finder.has_news():
                time.sleep(LOOK_SECONDS)
            call_on_loop(self._loop, self._resume)

    def _resume(self) -> None:
        if not self._is_closed:
            self._timer.after(0)
