"""What the daemon costs with one WLED lamp and 50 idle sessions, on a still computer and while programs start.

Three daemons rest side by side, since none of them starts a process or wakes another.
"""

import subprocess
import time
from contextlib import ExitStack
from typing import NamedTuple

import psutil

from benchmarks.agents import Agents
from benchmarks.harness import andon_with_lamp, print_row, rival, sleepers, timed, usage
from benchmarks.outputs import Outputs
from tests.sensing.support import ClaudeSession
from tests.support import eventually

SESSIONS = 50
UNREAD = 20
SETTLING_SECONDS = 60
"""Until the last green has gone, the lamp's connection has closed, and old sessions have had their last look."""
STILL_SECONDS = 60
BUSY_SECONDS = 30
PROGRAMS_A_SECOND = 10


class Cost(NamedTuple):
    percent_of_a_core: float
    wake_ups_a_second: float


def one_agent(andon, stack):
    for pid in stack.enter_context(sleepers(SESSIONS)):
        ClaudeSession(andon.home / ".claude", pid).status("idle")
    andon.start()
    eventually(lambda: len(andon.status()["sessions"]) == SESSIONS, explain=andon.explain)


def every_output(andon, stack):
    """One agent's sessions, each in a tmux window, and some of them unread."""
    outputs = Outputs(andon, stack)
    sessions = [ClaudeSession(andon.home / ".claude", outputs.pane()) for _ in range(SESSIONS)]
    for session in sessions:
        session.status("idle")
    andon.start()
    outputs.try_each()
    for session in sessions[:UNREAD]:
        session.status("busy")
    eventually(lambda: andon.states().count("working") == UNREAD)
    for session in sessions[:UNREAD]:
        session.finish()
    eventually(lambda: andon.status()["unread"] == UNREAD, explain=andon.explain)


def every_output_and_agent(andon, stack):
    outputs = Outputs(andon, stack)
    Agents(andon, stack).start_with([outputs.pane() for _ in range(SESSIONS)])
    outputs.try_each()


DAEMONS = {
    "One agent": one_agent,
    f"Every output, {UNREAD} unread": every_output,
    "Every output, 12 agents": every_output_and_agent,
}


def start_programs():
    """Each lives for a second, as a compiler might."""
    programs = []
    for _ in range(BUSY_SECONDS * PROGRAMS_A_SECOND):
        programs = [program for program in programs if program.poll() is None]
        programs.append(subprocess.Popen(["sleep", "1"]))
        time.sleep(1 / PROGRAMS_A_SECOND)
    for program in programs:
        program.wait()


def costs_during(action, pids):
    before = {name: usage(pid) for name, pid in pids.items()}
    seconds = timed(action)
    costs = {}
    for name, pid in pids.items():
        cpu, wake_ups = usage(pid)
        cpu_before, wake_ups_before = before[name]
        costs[name] = Cost((cpu - cpu_before) / seconds / 1e7, (wake_ups - wake_ups_before) / seconds)
    return costs


def run(folder):
    with ExitStack() as stack:
        pids = {}
        for title, start in DAEMONS.items():
            andon, lamp = stack.enter_context(andon_with_lamp(folder / start.__name__))
            start(andon, stack)
            pids[title] = andon.process.pid
        for kind in ("poller", "watcher", "sleeper", "process_poller"):
            pids[kind] = stack.enter_context(rival(kind, folder / "one_agent/.claude/sessions", lamp)).pid
        time.sleep(SETTLING_SECONDS)
        still = costs_during(lambda: time.sleep(STILL_SECONDS), pids)
        busy = costs_during(start_programs, pids)
        memory = {name: psutil.Process(pid).memory_info().rss / 1e6 for name, pid in pids.items()}

    for title in DAEMONS:
        wake_ups = still[title].wake_ups_a_second
        compared = f"{wake_ups / still['poller'].wake_ups_a_second:.2f}x a 0.2 s poll"
        print_row(f"{title}: wake-ups a second", f"{wake_ups:.2f}", "under 1", compared)
        for figure, costs in (("share of a core", still), ("while programs start", busy)):
            share = costs[title].percent_of_a_core
            compared = f"{share / costs['poller'].percent_of_a_core:.3f}x a 0.2 s poll"
            print_row(f"{title}: {figure}", f"{share:.4f}%", "0.005%", compared)
        compared = f"{memory[title] / memory['watcher']:.1f}x a bare watcher ({memory['watcher']:.0f} MB)"
        print_row(f"{title}: memory", f"{memory[title]:.1f} MB", "45 MB", compared)
    print_row("  baseline: an empty loop that wakes every 5 s", f"{still['sleeper'].percent_of_a_core:.4f}%")
    floor = busy["process_poller"].percent_of_a_core
    print_row("  baseline: a bare 5 s poll of new command lines", f"{floor:.4f}%", "", "while programs start")
