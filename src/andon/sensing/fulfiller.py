"""Doing what one reader wants, in order, and turning what comes of it into signals."""

import asyncio
import time
from collections import deque
from functools import partial
from typing import Protocol

from andon.agents import signals, wants
from andon.agents.agent import Agent
from andon.agents.signals import Signal
from andon.agents.wants import Want
from andon.runtime.timer import Timer
from andon.sensing.file_watches import FileWatches
from andon.sensing.folders import Folder
from andon.sensing.inputs import Inputs
from andon.sensing.open_files import OpenFiles
from andon.sensing.process_watches import ProcessWatches
from andon.sensing.retries import part_name
from andon.sensing.sockets import Connection
from andon.sensing.subfolders import Subfolders
from andon.sensing.surroundings import Surroundings

MAX_WANTS_IN_A_ROW = 1_000_000
"""A reader that answers each wake-up by wanting another would never let the event loop go on."""


class Listener(Protocol):
    """Whoever the wants are fulfilled for."""

    def tell(self, signal: Signal, not_before: float = 0) -> None:
        """Take a signal. The time that goes with it must be no earlier than `not_before`."""

    def own_pids(self) -> list[int]:
        """The agent's processes that use this folder."""

    def caught_up(self) -> None:
        """The reader has said `CaughtUp`, and all that it wanted until then is fulfilled."""

    def failed(self, error: BaseException) -> None:
        """A want made no sense."""


class Fulfiller:
    """Holds every watch, timer and connection of one reader, so that closing it leaves nothing of that reader."""

    def __init__(self, agent: Agent, folder: str, surroundings: Surroundings, listener: Listener) -> None:
        self._agent = agent
        self._folder = folder
        self._surroundings = surroundings
        self._listener = listener
        self._loop = asyncio.get_running_loop()
        self._is_active = True
        self._wants: deque[Want] = deque()
        self._complain = partial(surroundings.complaints.add, agent)
        self.files = FileWatches(surroundings.watcher, self._tell, self._complain)
        self.processes = ProcessWatches(agent, folder, surroundings, listener.own_pids, self._tell)
        self._inputs = Inputs(self._tell)
        self._open_files = OpenFiles(surroundings.computer.processes, listener.own_pids, self._folders, self._tell)
        self._connection: Connection | None = None
        self._wake_ups: set[Timer] = set()

    @property
    def is_busy(self) -> bool:
        """Whether any want is still to be fulfilled."""
        return bool(self._wants)

    def add(self, want: Want) -> None:
        """Wants are queued, so that a reader is never told anything while it is speaking."""
        if not self._wants:
            self._loop.call_soon(self._fulfil_all)
        self._wants.append(want)

    def rescan(self, last_signal: float) -> bool:
        """Look for files that no watch covers, and for logs that are held open. Returns whether to look again."""
        is_owed = self.files.rescan(last_signal)
        if self._surroundings.watcher.is_exact:
            return is_owed
        if self._listener.own_pids():
            self._list_open_files_if_cheap()
        return True

    def retire(self) -> None:
        """Fall silent now, and close in a moment. Unlike `close`, this may be called in the middle of a signal."""
        self._is_active = False
        self._loop.call_soon(self.close)

    def close(self) -> None:
        """Let go of everything."""
        self._is_active = False
        while self._wake_ups:
            self._wake_ups.pop().cancel()
        self.files.close()
        self.processes.close()
        self._inputs.close()
        self._open_files.close()
        if self._connection:
            self._connection.close()

    def _tell(self, signal: Signal, not_before: float = 0) -> None:
        if self._is_active:
            self._listener.tell(signal, not_before)

    def _fulfil_all(self) -> None:
        try:
            for _ in range(MAX_WANTS_IN_A_ROW):
                if not self._wants or not self._is_active:
                    return
                self._fulfil(self._wants[0])
                self._wants.popleft()  # Until now the queue was not empty, so `add` planned no second round.
            raise TimeoutError
        except Exception as error:
            if self._is_active:
                self._listener.failed(error)

    def _fulfil(self, want: Want) -> None:
        match want:
            case wants.WakeAt():
                self._wake_at(want)
            case wants.Follow():
                self.files.follow(want)
            case wants.Unfollow(path):
                self.files.unfollow(path)
            case wants.Watch():
                self.files.watch(want, Folder)
            case wants.WatchSubfolders(folder, pattern):
                self.files.watch(wants.Watch(folder, pattern), Subfolders)
            case wants.Unwatch(folder):
                self.files.unwatch(folder)
            case wants.Remember(path, memo):
                self._surroundings.memos.remember(self._agent.name, self._folder, path, memo)
            case wants.Recall():
                self._recall(want)
            case wants.WatchProcess():
                self.processes.watch(want)
            case wants.FindProcesses():
                self._find_processes(want)
            case wants.WatchTools():
                self.processes.watch_tools(want)
            case wants.CheckOffline(pid):
                self.processes.check_offline(pid)
            case wants.WatchInput() | wants.WatchRedraws():
                self._inputs.fulfil(want)
            case wants.Connect(path):
                self._connection = self._connection or Connection(part_name(self._agent), path, self._tell)
                self._connection.try_now()
            case wants.Send() if self._connection:
                self._connection.send(want)
            case wants.CaughtUp():
                self._loop.call_soon(self._caught_up)
            case wants.Complain(what):
                self._complain(what)

    def _caught_up(self) -> None:
        if self._is_active:
            self._listener.caught_up()

    def _wake_at(self, want: wants.WakeAt) -> None:
        seconds = want.time - time.time()
        if seconds <= 0:
            self._tell(signals.Woken(want.key))
            return

        def wake() -> None:
            self._wake_ups.remove(timer)
            # Timers and the wall clock differ by a hair, and a reader must not be woken before its time.
            clock_was_put_back = want.time - time.time() >= 1
            self._tell(signals.Woken(want.key), 0 if clock_was_put_back else want.time)

        timer = Timer(wake)
        timer.after(seconds)
        self._wake_ups.add(timer)

    def _recall(self, want: wants.Recall) -> None:
        logs = self.files.matches(wants.Watch(want.folder, want.pattern))
        for recalled in self._surroundings.memos.recall(self._agent.name, self._folder, logs):
            self._tell(recalled)

    def _find_processes(self, want: wants.FindProcesses) -> None:
        self._surroundings.finder.look()
        if want.files:
            self._open_files.look()

    def _list_open_files_if_cheap(self) -> None:
        if self._surroundings.computer.processes.lists_open_files_cheaply:
            self.add(wants.FindProcesses(files=True))

    def _folders(self) -> list[str]:
        return [self._folder, *self.files.folders()]
