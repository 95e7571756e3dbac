import asyncio
import os
import random
import shutil
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from andon.agents import AGENTS
from andon.sensing import lookout, processes
from andon.sensing.computer import this_computer
from andon.sensing.finder import Finder
from andon.system.processes import Processes
from tests.sensing.support import ClaudeSession
from tests.support import PATIENCE, eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell, and a chosen argv[0]")


def test_a_shell_that_becomes_another_program_is_looked_at_again(monkeypatch):
    monkeypatch.setattr(processes, "SETTLING", 0)
    with subprocess.Popen(
        ["sh", "-c", "echo; read line; exec cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as shell:
        shell.stdout.readline()
        new = processes.NewProcesses(this_computer().processes)
        new.look()
        shell.stdin.write(b"\n")
        shell.stdin.flush()
        eventually(lambda: subprocess.run(["true"]) and shell.pid in new.look())


@pytest.mark.parametrize(
    "argv",
    [
        ["cat"],
        ["a title"],
        ["pi", "-", "-"],
        ["two words", "-"],
        ["zo\udce9", "-"],
        ["x" * 4093, "-"],
        ["x" * 9000, "-"],
    ],
    ids=range(7),
)
def test_a_command_line_is_read_just_as_psutil_reads_it(argv):
    with subprocess.Popen(argv, executable=shutil.which("cat"), stdin=subprocess.PIPE) as process:
        expected = eventually(psutil.Process(process.pid).cmdline)
        assert this_computer().processes.command_line(process.pid) == expected


class Table(Processes):
    """A process table that gives out pids as Linux does: upwards, and then round again."""

    def __init__(self):
        self.names = {}
        self.newest = 0

    def start(self, name):
        self.newest = self.newest % 200 + 1
        while self.newest in self.names:
            self.newest = self.newest % 200 + 1
        self.names[self.newest] = name
        return self.newest

    def pids(self):
        return set(self.names)

    def newest_pid(self):
        return self.newest

    def name(self, pid):
        return self.names.get(pid, "")


@pytest.mark.parametrize("seed", range(20))
def test_every_process_is_looked_at_when_it_is_new_and_when_it_has_settled_as_pids_go_round(seed, monkeypatch):
    chance = random.Random(seed)
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(processes, "time", clock)
    table = Table()
    new = processes.NewProcesses(table)
    unsettled = {}
    now = 0
    for _ in range(300):
        now += chance.choice([0.05, 0.3, 5])
        before = table.newest
        for _ in range(chance.choice([0, 1, 9])):
            unsettled[table.start("cc")] = now
        if table.newest < before:
            unsettled = {pid: now for pid in table.names if pid <= table.newest} | unsettled
        assert new.look() == set(unsettled)
        unsettled = {pid: since for pid, since in unsettled.items() if now < since + processes.SETTLING}
        while len(table.names) > 40:
            ended = chance.choice(list(table.names)[:20])
            del table.names[ended]
            unsettled.pop(ended, None)


def test_the_processes_above_a_pid_are_those_that_a_whole_listing_has(spawn):
    pids = sorted(spawn("sleeper").pid for _ in range(3))
    system = this_computer().processes
    for floor in (0, pids[0] - 1, *pids):
        assert system.pids_above(floor) & set(pids) == {pid for pid in pids if pid > floor}


async def test_an_agent_is_found_after_the_computer_has_been_still(monkeypatch, spawn):
    monkeypatch.setattr(lookout, "LOOK_SECONDS", 0.01)
    monkeypatch.setattr(processes, "SETTLING", 0)
    table = Table()
    table.command_line = lambda pid: ["claude"]
    table.find = psutil.Process
    found = asyncio.Queue()
    finder = Finder(table, found.put_nowait)
    finder.add(AGENTS["claude"])
    with closing(lookout.Lookout(finder)) as watching:
        watching.start()
        for _ in range(2):
            async with asyncio.timeout(PATIENCE):
                while watching._timer.is_set:
                    await asyncio.sleep(0.01)
                pid = spawn("claude").pid
                table.names[pid] = "claude"
                table.newest = pid
                assert (await found.get()).started.pid == pid


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of its newest pid")
def test_a_new_process_is_found_in_a_sandbox_that_does_not_tell_its_newest_pid(monkeypatch, spawn):
    from andon.system.linux import processes as linux

    monkeypatch.setattr(linux, "_newest_pid_file", lambda: os.open("/proc/sys/kernel/no_such_file", os.O_RDONLY))
    monkeypatch.setattr(processes, "SETTLING", 0)
    new = processes.NewProcesses(linux.LinuxProcesses())
    new.look()
    assert spawn("sleeper").pid in new.look()


def test_a_backup_of_an_agents_folder_holds_no_session(andon, spawn):
    session = ClaudeSession(andon.home / ".claude", spawn("claude", env=andon.environment).pid)
    session.status("waiting")
    shutil.copytree(andon.home / ".claude", andon.home / ".claude-backup")
    session.status("busy")
    assert [row["state"] for row in andon.start().status()["sessions"]] == ["working"]
