"""The supervisor of one folder's reader.

A reader that raises, blocks or never catches up may be left in any state, so it is thrown away with all that it wanted.
After a pause a new one catches up, much as it does when the daemon starts. Three things cannot be read again from
files, and reach the new reader in other ways: the agent's processes are told again, the hooks that came during the
pause are kept for it, and the agent's plugins are hung up on, which makes them send their open requests again.
"""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple
from weakref import WeakSet

from andon.agents import signals, wants
from andon.agents.agent import Agent, Place
from andon.agents.reader import Output, Reader
from andon.agents.signals import Signal
from andon.agents.wants import Want
from andon.runtime.stalls import watch
from andon.runtime.supervision import FAILURES
from andon.runtime.timer import Timer
from andon.sensing.fulfiller import Fulfiller
from andon.sensing.handover import HOLD_SECONDS, Handover
from andon.sensing.health import FolderHealth, unreadable
from andon.sensing.presence import Presence
from andon.sensing.retries import FatalSignals, Retries
from andon.sensing.surroundings import Surroundings
from andon.sensing.ticker import Ticker
from andon.sensing.unfollowed import why_unheard

CATCH_UP_SECONDS = 5
# The deadline is counted in ticks, so that a reader is not blamed for time in which the event loop stood still.
CATCH_UP_TICKS = 5
PLUGIN_RETURN_SECONDS = 2.5
"""A plugin tries to connect once a second."""
RESCAN_SECONDS = 5
MAX_MISSED_HOOKS = 100

HangUp = Callable[[], None]
"""Closes a plugin's connection."""


class MissedHook(NamedTuple):
    """A hook that no reader has taken yet, and when it came by the monotonic clock."""

    hook: signals.Hooked
    at: float


class Observer:
    """It has no reader until there is something to read, so an agent that is not installed costs next to nothing."""

    def __init__(self, agent: Agent, place: Place, surroundings: Surroundings) -> None:
        self.settled = asyncio.Event()
        """Clear only while the first reader is catching up and has not failed. The daemon's start waits for this."""
        self.is_reading = False
        """Whether there has been anything to read. It stays true in the pause between two readers."""
        self._agent = agent
        self._place = place
        self._surroundings = surroundings
        self._reader: Reader | None = None
        self._fulfiller = Fulfiller(agent, place.folder, surroundings, self)
        self._presence = Presence(surroundings.report, self._pid_here, surroundings.computer.processes)
        self._handover = Handover(self._presence.take)
        self._retries = Retries(agent, self._start_reader)
        self._fatal_signals = FatalSignals()
        self._deadline = Ticker(CATCH_UP_SECONDS / CATCH_UP_TICKS, self._count_down)
        self._ticks_left = 0
        self._rescanner = Ticker(RESCAN_SECONDS, self._rescan)
        """Any signal starts it, and it stops once a quiet agent can have left nothing unseen."""
        self._processes: dict[int, signals.Started] = {}
        self._missed_hooks: deque[MissedHook] = deque(maxlen=MAX_MISSED_HOOKS)
        self._plugins = WeakSet[HangUp]()
        self._awaits_plugins = False
        self._plugin_timer = Timer(self._handover.finish)
        self._last_signal: float | None = None
        self._last_hook: float | None = None
        self.settled.set()
        has_files = not agent.needs_setup and os.path.isdir(place.folder)
        if has_files or surroundings.memos.has_unclaimed(agent.name):
            self._begin()
        elif not agent.needs_setup:
            self._fulfiller.add(wants.Watch(place.folder, "*"))  # Its first file will bring the reader.

    # For `Sensors`

    @property
    def is_idle(self) -> bool:
        """Whether it has neither a process nor a session."""
        return not (self._processes or self._fulfiller.processes.pids or self._handover.has_sessions)

    def runs(self, pid: int) -> bool:
        """Whether this process belongs to this folder."""
        return pid in self._processes or pid in self._fulfiller.processes.pids

    def hear(self, signal: signals.Hooked | signals.Plugged, hang_up: HangUp | None) -> None:
        """Take what a hook or a plugin has sent."""
        was_unheard = self._is_unheard
        self._last_hook = time.time()
        self._last_signal = self._last_hook
        self._begin()  # This comes first, or the first reader would hang up on the plugin that it was made for.
        if hang_up:
            self._plugins.add(hang_up)
        self.tell(signal)
        if was_unheard:
            self._surroundings.on_note()

    def adopt(self, started: signals.Started) -> None:
        """Take a process of this agent that uses this folder. The reader hears of its exit too."""
        if started.pid not in self._processes:
            self._begin()
            self._processes[started.pid] = started
            self._introduce(started)
            if self._is_unheard:
                self._surroundings.on_note()

    def why_unfollowed(self) -> str:
        """A note if the agent is running, and andon has no way to hear of it."""
        if not self._is_unheard:
            return ""
        started = min(process.since for process in self._processes.values())
        return why_unheard(self._agent, self._place.folder, started)

    def health(self) -> FolderHealth:
        """How the reading is going."""
        folder = self._place.folder
        return FolderHealth(
            agent=self._agent.name,
            folder=folder,
            exists=os.path.isdir(folder),
            unreadable=unreadable([folder, *self._fulfiller.files.paths()]),
            processes=len(self._processes),
            last_signal=self._last_signal,
            last_hook=self._last_hook,
        )

    def sweep(self) -> None:
        """See `FileWatches.sweep`."""
        self._fulfiller.files.sweep()

    def rewatch(self) -> None:
        """See `FileWatches.rewatch`."""
        if not self._retries.is_pausing:
            self._fulfiller.files.rewatch()
            self._rescanner.start()

    def end_sessions(self) -> None:
        """Take this folder's sessions off the board."""
        self._handover.end_sessions("folder no longer read")

    def close(self) -> None:
        """Stop reading, and leave the board as it is."""
        self._drop_reader()
        self._retries.cancel()
        self._rescanner.stop()
        self._fulfiller.close()
        self._handover.close()
        self._presence.close()

    # For `Fulfiller`

    def tell(self, signal: Signal, not_before: float = 0) -> None:
        """Hand the reader one signal, and act on what it says."""
        self._begin()
        self._rescanner.start()
        now = max(time.time(), not_before)
        if isinstance(signal, signals.Written | signals.Appended | signals.Received):
            self._last_signal = now
        elif isinstance(signal, signals.Exited):
            self._forget_process(signal.pid)
        if self._reader is None:
            self._keep_for_next_reader(signal)
        elif signal in self._fatal_signals:
            self._surroundings.complaints.add(self._agent, "a signal was not understood")
        else:
            self._read(self._reader, signal, now)

    def own_pids(self) -> list[int]:
        """The agent's processes that use this folder."""
        return list(self._processes)

    def caught_up(self) -> None:
        """The reader has told the present state."""
        self._deadline.stop()
        self.settled.set()
        if self._awaits_plugins:
            self._plugin_timer.after(PLUGIN_RETURN_SECONDS)
        else:
            self._handover.finish()

    def failed(self, error: BaseException) -> None:
        """Report the failure, and replace the reader after a pause."""
        self._drop_reader()
        self._fulfiller.retire()
        self._handover.begin()
        self._retries.failed(error)

    # Processes

    @property
    def _is_unheard(self) -> bool:
        """Whether a process is running that only hooks could tell of, and none has."""
        return self._agent.needs_setup and bool(self._processes) and self._last_hook is None

    def _forget_process(self, pid: int) -> None:
        was_unheard = self._is_unheard
        self._processes.pop(pid, None)
        if was_unheard:
            self._surroundings.on_note()

    def _pid_here(self, pid: int) -> int:
        return self._fulfiller.processes.pid_here(pid)

    # The life of a reader

    def _begin(self) -> None:
        if not self.is_reading:
            self.is_reading = True
            self.settled.clear()
            self._start_reader()

    def _start_reader(self) -> None:
        self._fulfiller.retire()
        self._fulfiller = Fulfiller(self._agent, self._place.folder, self._surroundings, self)
        self._ticks_left = CATCH_UP_TICKS
        self._deadline.start()
        self._rescanner.start()
        now = time.time()
        try:
            with watch:
                self._reader = self._agent.reader(self._place)
                self._record(self._reader, None, now)
                outputs = list(self._reader.start(now))
            self._take(outputs)
        except FAILURES as error:
            self.failed(error)
        else:
            self._tell_what_no_file_holds()

    def _tell_what_no_file_holds(self) -> None:
        for started in list(self._processes.values()):
            self._introduce(started)
        missed_hooks = list(self._missed_hooks)
        self._missed_hooks.clear()
        for missed in missed_hooks:
            if time.monotonic() - missed.at < HOLD_SECONDS:  # An older hook's dialog may long be over.
                self.tell(missed.hook)
        self._awaits_plugins = bool(self._plugins)
        while self._plugins:
            self._plugins.pop()()

    def _introduce(self, started: signals.Started) -> None:
        self._fulfiller.add(wants.WatchProcess(started.pid))
        self.tell(started)

    def _read(self, reader: Reader, signal: Signal, now: float) -> None:
        try:
            with watch:
                self._record(reader, signal, now)
                outputs = list(reader.read(signal, now))
            self._take(outputs)
        except FAILURES as error:
            self._fatal_signals.blame(signal)
            self._keep_for_next_reader(signal)
            self.failed(error)

    def _take(self, outputs: Iterable[Output]) -> None:
        for output in outputs:
            if isinstance(output, Want):
                self._fulfiller.add(output)
            else:
                self._handover.take(output)

    def _record(self, reader: Reader, signal: Signal | None, now: float) -> None:
        recorder = self._surroundings.recorder
        if recorder:
            recorder.add(self._agent.name, self._place.folder, reader, signal, now, asked=self._fulfiller.is_busy)

    def _keep_for_next_reader(self, signal: Signal) -> None:
        if isinstance(signal, signals.Hooked):
            self._missed_hooks.append(MissedHook(signal, time.monotonic()))

    def _rescan(self) -> bool:
        return self._reader is not None and self._fulfiller.rescan(self._last_signal or 0)

    def _count_down(self) -> bool:
        self._ticks_left -= 1
        if self._ticks_left == 0:
            self.failed(TimeoutError())
        return self._ticks_left > 0

    def _drop_reader(self) -> None:
        self._reader = None
        self._deadline.stop()
        self._plugin_timer.cancel()
        self.settled.set()
