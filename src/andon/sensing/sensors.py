"""Every agent's folders on this computer, each with its observer."""

import asyncio
import glob
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from andon.agents import AGENTS
from andon.agents.agent import Agent, Place
from andon.agents.places import folders_of
from andon.agents.signals import Hooked, Plugged
from andon.agents.wants import Watch
from andon.attention import Update
from andon.plugins.registry import Registry
from andon.runtime.threads import call_on_loop
from andon.sensing.complaints import Complaints
from andon.sensing.computer import Computer, this_computer
from andon.sensing.containers import is_same_folder
from andon.sensing.file_watches import AWAY_POLL
from andon.sensing.finder import Finder, Found
from andon.sensing.folders import Folder
from andon.sensing.health import FolderHealth
from andon.sensing.lookout import Lookout
from andon.sensing.memos import Memos
from andon.sensing.observer import HangUp, Observer
from andon.sensing.settings import SensingSettings
from andon.sensing.surroundings import Surroundings
from andon.sensing.ticker import Ticker
from andon.sensing.unfollowed import Outsiders
from andon.sensing.watcher import Watcher
from andon.storage.store import Store

if TYPE_CHECKING:
    from andon.sensing.recorder import Recorder

FOLDER_SWEEP = 60.0
FOLDER_SWEEP_WITHOUT_EXACT_WATCHER = 1.5

log = logging.getLogger(__name__)


class AgentFolder(NamedTuple):
    """What one observer observes."""

    agent: str
    folder: str


class Sensors:
    """Calls `report` with all that readers say of sessions, and `on_note` when the notes of `status` may differ.

    Make it inside the running loop, and then call `configure` and `start`.
    """

    def __init__(
        self,
        report: Callable[[Update], None],
        on_note: Callable[[], None],
        recorder: "Recorder | None" = None,
        *,
        agents: Registry[Agent] = AGENTS,
        computer: Computer | None = None,
    ) -> None:
        self._on_note = on_note
        self._agents = agents
        self._computer = computer or this_computer()
        self._settings = SensingSettings()
        self._watcher = Watcher(self._computer.watching)
        self._finder = Finder(self._computer.processes, self._adopt)
        self._memos = Memos(self._computer.processes)
        self._complaints = Complaints(on_note, logged=recorder is None)
        self._surroundings = Surroundings(
            self._computer, self._watcher, self._finder, self._memos, self._complaints, report, recorder, on_note
        )
        self._outsiders = Outsiders(self._computer, on_note)
        self._observers: dict[AgentFolder, Observer] = {}
        self._configured: set[AgentFolder] = set()
        """The folders that are read even while no process uses them."""
        self._own_files: list[Folder] = []
        self._recording_sensors: list[Sensors] = []
        self._lookout = Lookout(self._finder)
        self._own_file_ticker = Ticker(AWAY_POLL, self._check_own_files)
        self._folder_sweeper = Ticker(FOLDER_SWEEP, self._sweep_folders)
        self._is_closed = False

    def keep_in(self, store: Store) -> None:
        """Before `configure`: let the turns that only hooks tell of survive a restart."""
        self._memos.keep_in(store)

    def watch_file(self, path: Path, on_change: Callable[[], None], *, read: bool = True) -> None:
        """Call back whenever a file of andon's own changes."""

        def changed(_signal: object) -> None:
            self._own_file_ticker.start()  # A deleted folder is not reported for as long as a shell stands in it.
            on_change()

        def failed(problem: str) -> None:
            self._own_file_ticker.start()
            log.warning(problem)

        want = Watch(str(path.parent), glob.escape(path.name), read=read)
        file = Folder(want, self._watcher, changed, failed, self._own_file_ticker.start)
        self._own_files.append(file)
        file.check()

    def configure(self, settings: SensingSettings) -> None:
        """Read the folders that these settings lead to, and stop reading the others."""
        self._settings = settings
        wanted = set()
        if settings.enabled:
            for agent in self._agents.values():
                self._finder.add(agent)
                for folder in folders_of(agent, settings.folders.get(agent.name, ())):
                    wanted.add(AgentFolder(agent.name, folder))
            unwanted = self._configured - wanted
        else:
            self._finder.clear()
            self._outsiders.clear()
            unwanted = set(self._observers)
        for agent_folder in unwanted:
            observer = self._observers.pop(agent_folder)
            observer.close()
            observer.end_sessions()
        self._configured = wanted
        self._use_watcher(settings.watcher)
        for agent_folder in sorted(wanted):
            self._observe(agent_folder)

    async def start(self) -> None:
        """Returns once each reader has reported the present state or has failed, which takes a bounded time."""
        if self._surroundings.recorder is None:
            self._expect_late_agents()
        self._lookout.start()
        for observer in list(self._observers.values()):
            await observer.settled.wait()

    def hooked(self, agent: Agent, event: str, payload: bytes, parent: int) -> None:
        """`parent` is the hook's. Programs run each other's hooks, so the command alone does not say who called."""
        caller = self._finder.caller_of_hook(parent, agent.name, event)
        if caller is None:
            self._hear(agent, Hooked(event, payload))
            return
        found = self._finder.identify(caller.pid)
        if found is None or found.agent is agent:
            self._hear(agent, Hooked(event, payload, caller.pid), found)

    def plugged(self, agent: Agent, event: Plugged, hang_up: HangUp | None = None) -> None:
        """`hang_up` is called if a new reader must hear the plugin afresh. It is held weakly, so keep it meanwhile."""
        self._hear(agent, event, hang_up=hang_up)

    def complain(self, agent: Agent, what: str) -> None:
        """Note that a signal of this agent was lost or not understood."""
        self._complaints.add(agent, what)

    def notes(self) -> list[str]:
        """Why the board may be wrong. A reader that has failed is in the supervisor's notes."""
        return self.unfollowed() + self.complaints()

    def complaints(self) -> list[str]:
        """A note for each kind of signal that was lately missing or not understood."""
        return self._complaints.notes()

    def unfollowed(self) -> list[str]:
        """A note, with the next step, for each agent that is running and cannot be followed."""
        notes = [*(observer.why_unfollowed() for observer in self._observers.values()), *self._outsiders.notes()]
        return list(dict.fromkeys(filter(None, notes)))

    def health(self) -> list[FolderHealth]:
        """How the reading of each folder is going."""
        self._finder.look()
        return [observer.health() for observer in self._observers.values()]

    @asynccontextmanager
    async def recording(self, write: Callable[[bytes], None]) -> AsyncIterator[None]:
        """A second set of readers does the recording, so that it begins with the present state."""
        from andon.sensing.recorder import Recorder

        recorder = Recorder(write, time.time())
        sensors = Sensors(lambda _: None, lambda: None, recorder, agents=self._agents, computer=self._computer)
        self._recording_sensors.append(sensors)
        try:
            sensors.configure(self._settings)
            await sensors.start()
            yield
        finally:
            self._recording_sensors.remove(sensors)
            sensors.close()

    def close(self) -> None:
        """Stop reading."""
        self._is_closed = True
        self._lookout.close()
        self._own_file_ticker.stop()
        self._folder_sweeper.stop()
        self._finder.clear()
        self._outsiders.clear()
        for observer in self._observers.values():
            observer.close()
        for file in self._own_files:
            file.close()
        self._watcher.close()

    def _expect_late_agents(self) -> None:
        """A plug-in that is slow to import joins the registry later, on another thread."""
        loop = asyncio.get_running_loop()
        earlier_callback = self._agents.on_late_import

        def on_late_import() -> None:
            earlier_callback()
            call_on_loop(loop, self._take_up_late_agents)

        self._agents.on_late_import = on_late_import
        if self._settings.enabled and not all(map(self._finder.knows, self._agents.values())):
            self._take_up_late_agents()  # One has joined since `configure`.

    def _take_up_late_agents(self) -> None:
        if self._is_closed:
            return
        for sensors in (self, *self._recording_sensors):
            sensors.configure(self._settings)
            sensors._finder.look()
        self._on_note()

    def _use_watcher(self, is_on: bool) -> None:
        if is_on != self._watcher.is_on:
            self._watcher.is_on = is_on
            for observer in self._observers.values():
                observer.rewatch()
        self._folder_sweeper.stop()
        if self._watcher.is_exact and not any(file.needs_polling for file in self._own_files):
            self._folder_sweeper.every = FOLDER_SWEEP
        else:
            self._folder_sweeper.every = FOLDER_SWEEP_WITHOUT_EXACT_WATCHER
        self._folder_sweeper.start()

    def _observe(self, agent_folder: AgentFolder) -> None:
        if agent_folder not in self._observers:
            place = Place(agent_folder.folder, self._settings.recent_minutes * 60)
            self._observers[agent_folder] = Observer(self._agents[agent_folder.agent], place, self._surroundings)

    def _adopt(self, found: Found) -> None:
        if found.contained_folder:
            self._adopt_from_container(found)
            return
        agent_folder = AgentFolder(found.agent.name, found.folder)
        # An agent that was given another home is a sandbox or a test, and none of this user's business.
        if found.shares_home:
            self._observe(agent_folder)
        if agent_folder in self._observers:
            self._observers[agent_folder].adopt(found.started)

    def _adopt_from_container(self, found: Found) -> None:
        """Files cross a shared folder, but a hook in a container cannot reach the daemon."""
        if not found.agent.needs_setup:
            for key, observer in self._observers.items():
                if key.agent == found.agent.name and is_same_folder(key.folder, found.contained_folder):
                    observer.adopt(found.started)
                    return
        self._outsiders.add(found.agent, found.started.pid)

    def _hear(
        self, agent: Agent, signal: Hooked | Plugged, caller: Found | None = None, hang_up: HangUp | None = None
    ) -> None:
        if caller:
            self._adopt(caller)
        elif isinstance(signal, Plugged) and not any(each.runs(signal.pid) for each in self._observers.values()):
            self._finder.look()
        for observer in self._listeners(agent, signal.pid):
            observer.hear(signal, hang_up)
        for sensors in self._recording_sensors:
            sensors._hear(agent, signal, caller)

    def _listeners(self, agent: Agent, pid: int) -> list[Observer]:
        """A process keeps to one observer, so that its sessions are never told of by two."""
        observers = [observer for key, observer in self._observers.items() if key.agent == agent.name]
        own = [observer for observer in observers if observer.runs(pid)]
        if own:
            return own
        reading = [observer for observer in observers if observer.is_reading]
        if agent.needs_setup:
            return (reading or observers)[:1]
        return reading  # A reader of files knows its own sessions, and passes over any other's hook.

    def _check_own_files(self) -> bool:
        for file in self._own_files:
            if not file.check() and file.has_failed:
                file.read_again()
        return any(file.has_failed or file.is_away for file in self._own_files)

    def _sweep_folders(self) -> bool:
        for agent_folder, observer in list(self._observers.items()):
            observer.sweep()
            if agent_folder not in self._configured and observer.is_idle:  # It was known only from a process.
                self._observers.pop(agent_folder).close()
        for file in self._own_files:
            file.poll()
        return True
