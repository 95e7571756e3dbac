"""Bringing a file to the disk without holding up the loop."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue

from andon.system import native
from andon.system.files import Files

Request = tuple[str, Future[None]]


class Flusher:
    """One kept thread, since a light waits for it. All who ask at the same time share one flush."""

    def __init__(self) -> None:
        self._requests = SimpleQueue[Request | None]()
        self._is_running = False

    async def flush(self, path: str) -> None:
        """Wait until what the file holds now would survive a power cut. Raises `OSError`."""
        if not self._is_running:
            threading.Thread(target=self._run, name="flusher", daemon=True).start()
            self._is_running = True
        done = Future[None]()
        done.set_running_or_notify_cancel()
        self._requests.put((path, done))
        await asyncio.wrap_future(done)

    def close(self) -> None:
        """End the thread, once it has done what was asked."""
        self._requests.put(None)

    def _run(self) -> None:
        while True:
            requests = [self._requests.get()]
            with suppress(Empty):
                while True:
                    requests.append(self._requests.get_nowait())
            _flush_each_file_once([request for request in requests if request])
            if None in requests:
                return


def _flush_each_file_once(requests: list[Request]) -> None:
    flushed = set()
    for path, done in requests:
        try:
            if path not in flushed:
                native(Files)().flush(path)
        except OSError as error:
            done.set_exception(error)
        else:
            flushed.add(path)
            done.set_result(None)
