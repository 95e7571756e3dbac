"""From a visit until unread has gone."""

import asyncio
import json
import random
import subprocess
import time
from contextlib import closing

from andon.system.linux.inotify import IN_ACCESS, Inotify
from andon.system.visits import ANSWER_SECONDS
from benchmarks.harness import andon_with_lamp, milliseconds, print_row
from tests.sensing.support import ClaudeSession
from tests.support import eventually
from tests.terminals.support import Tmux
from tests.ttys import FOCUS_IN, NEXT_WINDOW, READER_COMMAND, Pty, age_last_input

COUNT = 20
SECONDS_BETWEEN_SWITCHES = 3


def run(folder):
    with closing(Pty()) as terminal:
        eventually(lambda: terminal.output)
        floor, _ = milliseconds(asyncio.run(bare_watch(terminal)))

        def focus_after_a_poll():
            age_last_input(terminal.device)
            time.sleep(0.6 + random.random() / 2)
            started = time.monotonic()
            terminal.send(FOCUS_IN)
            return started

        report("a terminal", "100 ms", floor, measure(folder / "heard", terminal.pid, lambda: terminal.send(FOCUS_IN)))
        polled = measure(folder / "polled", terminal.pid, focus_after_a_poll, "[sensing]\nwatcher = false\n")
        report("polled", "1 s", floor, polled)
    for focus_events in ("on", "off"):
        report(f"tmux, focus-events {focus_events}", "100 ms", floor, in_tmux(folder / focus_events, focus_events))


def report(title, goal, floor, samples):
    median, p99 = milliseconds(samples)
    compared = f"{median / floor:.0f}x a bare inotify watch ({floor:.2f} ms)"
    print_row(f"Visit to read: {title}", f"{median:.1f} ms, p99 {p99:.1f}", goal, compared)


async def bare_watch(terminal):
    was_read = asyncio.Event()
    stop = Inotify().watch(terminal.device, IN_ACCESS, lambda *_: was_read.set())
    samples = []
    for _ in range(COUNT):
        await asyncio.sleep(0.05)
        was_read.clear()
        started = time.monotonic()
        terminal.send(FOCUS_IN)
        await was_read.wait()
        samples.append(time.monotonic() - started)
    stop()
    return samples


def measure(home, pid, visit, settings="", leave=lambda: None):
    """Seconds from each visit until `andon status --watch` prints that nothing is unread."""
    with andon_with_lamp(home) as (andon, _):
        with (andon.folder / "config.toml").open("a") as file:
            file.write(f"\n{settings}")
        agent = ClaudeSession(home / ".claude", pid)
        andon.start()
        watcher = andon.spawn("status", "--json", "--watch", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        statuses = map(json.loads, watcher.stdout)
        samples = []
        for _ in range(COUNT):
            agent.status("busy")
            next(status for status in statuses if status["state"] == "working")
            leave()
            agent.finish()
            next(status for status in statuses if status["unread"])
            time.sleep(2 * ANSWER_SECONDS)
            started = time.monotonic()
            started = visit() or started
            next(status for status in statuses if not status["unread"])
            samples.append(time.monotonic() - started)
        return samples


def in_tmux(home, focus_events):
    with Tmux({"PATH": "/usr/bin:/bin"}) as tmux:
        tmux("set-option", "-g", "focus-events", focus_events)
        pid = int(tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", *READER_COMMAND))
        tmux("new-window", "-d", "sleep", "3600")
        with closing(Pty([*tmux.command, "attach"])) as client:
            eventually(lambda: tmux("list-clients"))

            def leave():
                client.send(NEXT_WINDOW)
                time.sleep(SECONDS_BETWEEN_SWITCHES)

            return measure(home, pid, lambda: client.send(NEXT_WINDOW), leave=leave)
