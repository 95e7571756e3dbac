"""Probes of files, and of the folder watcher."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from andon.install.assumptions.hearing import is_heard
from andon.sensing.watcher import Watcher
from andon.system import native
from andon.system.locks import Locks
from andon.system.watches import Interest
from andon.system.watching import Watching

SETTLING_SECONDS = 1
"""A watcher may still tell of what happened just before its watch began."""
BETWEEN_WRITES_SECONDS = 0.05


async def watcher_hears_new_file(folder: Path) -> bool:
    """This is how a new session is found at once."""
    file = folder / "status.json"
    with _watching(file) as changed:
        file.write_bytes(b"{}")
        return await is_heard(changed)


async def watcher_hears_append(folder: Path) -> bool:
    """Agents keep their logs open. Where the watcher is deaf to that, the logs must be polled."""
    file = folder / "log.jsonl"
    with file.open("ab", buffering=0) as log, _watching(file) as changed:
        await asyncio.sleep(SETTLING_SECONDS)
        changed.clear()
        log.write(b"{}\n")
        return await is_heard(changed)


async def times_are_fine(folder: Path) -> bool:
    """Of three quick writes, at least two fall within the same second."""
    file = folder / "status.json"
    times = []
    for _ in range(3):
        file.write_bytes(b"{}")
        times.append(file.stat().st_mtime_ns)
        await asyncio.sleep(BETWEEN_WRITES_SECONDS)
    return len(set(times)) == len(times)


async def open_file_can_be_replaced(folder: Path) -> bool:
    """Where it cannot, saving the store has to wait for its readers."""
    old = folder / "old"
    new = folder / "new"
    old.write_bytes(b"old")
    new.write_bytes(b"new")
    with old.open("rb"):
        new.replace(old)
    return old.read_bytes() == b"new"


async def lock_excludes(folder: Path) -> bool:
    """This is what keeps a second daemon from starting."""
    locks = native(Locks)()
    file = folder / "lock"
    with file.open("ab") as first, file.open("ab") as second:
        return locks.try_lock(first.fileno()) and not locks.try_lock(second.fileno())


@contextmanager
def _watching(file: Path) -> Iterator[asyncio.Event]:
    changed = asyncio.Event()

    def on_file(path: str) -> None:
        if path == str(file):
            changed.set()

    interest = Interest(str(file.parent), on_file, on_folder=lambda _: None, on_lost=lambda: None, writes=True)
    with closing(Watcher(native(Watching)())) as watcher, ExitStack() as stack:
        stop = watcher.watch(interest)
        if stop:
            stack.callback(stop)
        yield changed
