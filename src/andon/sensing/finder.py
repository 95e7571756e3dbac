"""Telling which processes are agents, and which folder each of them uses."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import psutil

from andon.agents.agent import Agent, Program
from andon.agents.batch_hook import BATCH_FILE
from andon.agents.signals import Started
from andon.runtime.stalls import Stalled, watch
from andon.runtime.supervision import FAILURES
from andon.sensing.containers import is_same_folder
from andon.sensing.processes import NewProcesses
from andon.sensing.retries import Retries
from andon.system.processes import Processes


class Found(NamedTuple):
    """One process of an agent."""

    agent: Agent
    folder: str
    """Where the process keeps its files."""
    shares_home: bool
    """Whether the process has the same home folder as andon."""
    started: Started
    contained_folder: str = ""
    """The way to its folder, if it is in a container where `folder` names another folder than it does here."""


class Finder:
    """Shows each new process to every agent's `identify`, and calls `on_found` with those that one of them knows."""

    def __init__(self, processes: Processes, on_found: Callable[[Found], None]) -> None:
        self._processes = processes
        self._on_found = on_found
        self._home = os.path.expanduser("~")
        self._new_processes = NewProcesses(processes)
        self._identifiers: dict[str, Identifier] = {}

    def knows(self, agent: Agent) -> bool:
        """Whether this agent has been added."""
        return agent.name in self._identifiers

    def add(self, agent: Agent) -> None:
        """Look for this agent too, also among the processes that have been looked at before."""
        if not self.knows(agent):
            self._identifiers[agent.name] = Identifier(agent, self._look_at)
            self._new_processes = NewProcesses(self._processes)

    def has_news(self) -> bool:
        """Whether a look might find anything. Any thread may ask."""
        return bool(self._identifiers) and self._new_processes.has_news()

    def look(self) -> None:
        """Look at the processes that are new."""
        if self._identifiers:
            self._look_at(self._new_processes.look())

    def identify(self, pid: int) -> Found | None:
        """Which agent this process is, if any. Of one that is none, nothing but the command line is read."""
        try:
            argv = self._processes.command_line(pid)
            if not argv:
                return None
            for identifier in self._identifiers.values():
                program = identifier.identify(pid, argv)
                if not program:
                    continue
                process = self._processes.find(pid)
                if _runs_its_file(process, program):
                    return self._describe(process, identifier.agent, program)
        except (psutil.Error, OSError):
            pass  # The process has gone, or it is someone else's.
        return None

    def keeps_elsewhere(self, pid: int, agent: Agent, folder: str, file: str) -> bool:
        """Whether this process of the agent uses another folder, and has its own such file there."""
        found = self.identify(pid)
        if found is None or found.agent is not agent:
            return False
        its_folder = found.contained_folder or found.folder
        return not is_same_folder(its_folder, folder) and os.path.exists(os.path.join(its_folder, file))

    def caller_of_hook(self, parent: int, agent: str, event: str) -> psutil.Process | None:
        """From a hook's parent up: past the shells and launchers, whose command lines all hold the hook's.

        The script's name alone is not enough, as the agent's own command line may hold a prompt about some `hook.py`.
        """
        if parent <= 1:
            return None
        script_call = rf"hook\.(py|sh)\W+{re.escape(agent)}\W+{re.escape(event)}"
        hook_command = re.compile(rf"[\\/]({script_call}|{re.escape(BATCH_FILE)})\b")
        try:
            process: psutil.Process | None = self._processes.find(parent)
            while process and process.pid > 1:
                argv = process.cmdline()
                if not argv:
                    break
                if not hook_command.search(" ".join(argv)):
                    return process
                parent_process = process.parent()
                process = parent_process and self._processes.find(parent_process.pid)
        except (psutil.Error, OSError):
            pass
        return None

    def clear(self) -> None:
        """Look for no agent, until one is added again."""
        for identifier in self._identifiers.values():
            identifier.close()
        self._identifiers = {}

    def _look_at(self, pids: Iterable[int]) -> None:
        for pid in pids:
            found = self.identify(pid)
            if found:
                self._on_found(found)

    def _describe(self, process: psutil.Process, agent: Agent, program: Program) -> Found:
        environment = process.environ()
        cwd = process.cwd()
        its_home = environment.get(self._processes.home_variable, self._home)
        folder = agent.moved_folder(environment) or os.path.join(its_home, agent.folder)
        works_in = os.path.realpath(os.path.join(cwd, program.folder))
        since = self._processes.started_at(process)
        fresh_since = 0 if program.resumes else since
        return Found(
            agent,
            folder=os.path.realpath(os.path.join(cwd, folder)),
            shares_home=os.path.realpath(its_home) == os.path.realpath(self._home),
            started=Started(process.pid, program.name, works_in, fresh_since, since),
            contained_folder=self._contained_folder(process.pid, os.path.join(cwd, folder), its_home),
        )

    def _contained_folder(self, pid: int, folder: str, home: str) -> str:
        seen = self._processes.as_seen_by(pid, folder)
        if seen == folder or is_same_folder(seen, folder):
            return ""
        if not is_same_folder(self._processes.as_seen_by(pid, home), home):
            return seen
        if os.path.exists(seen) and is_same_folder(home, self._home):
            return seen
        return ""  # It has yet to make its folder, or it was simply given another home on this computer.


def _runs_its_file(process: psutil.Process, program: Program) -> bool:
    return not program.executable or bool(re.search(program.executable, process.exe()))


class Identifier:
    """One agent's `identify`, supervised. The processes that it gave no answer for are shown to it again later."""

    def __init__(self, agent: Agent, look_again: Callable[[Iterable[int]], None]) -> None:
        self.agent = agent
        self._look_again = look_again
        self._retries = Retries(agent, self._try_again)
        self._unanswered: list[int] = []
        self._hung_on: int | None = None
        """After a hang it is asked nothing until the pause is over, or it could hang once for every process."""

    def identify(self, pid: int, argv: Sequence[str]) -> Program | None:
        """The agent's answer, or `None` if it gives none."""
        if self._hung_on is None:
            try:
                return self._ask(argv)
            except FAILURES as error:
                self._retries.failed(error)
                if isinstance(error, Stalled):
                    self._hung_on = pid
        self._unanswered.append(pid)
        return None

    def close(self) -> None:
        """Try nothing again."""
        self._retries.cancel()

    def _ask(self, argv: Sequence[str]) -> Program | None:
        with watch:
            program = self.agent.identify(argv)
        if program and not isinstance(program, Program):
            raise TypeError("`identify` must return a Program or None.")
        return program

    def _try_again(self) -> None:
        # The process that it hung on comes last, so that it cannot hide the others for ever.
        pids = sorted(dict.fromkeys(self._unanswered), key=lambda pid: pid == self._hung_on)
        self._unanswered = []
        self._hung_on = None
        self._look_again(pids)
