"""The real daemon, with a stand-in for Claude Code that reads a real terminal."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.lights.support import WledLamp
from tests.sensing.support import ClaudeSession
from tests.support import eventually
from tests.terminals.support import Tmux

if sys.platform != "linux":
    pytest.skip("a terminal's stillness is watched with inotify", allow_module_level=True)

from tests import ttys

GREEN = "#00ff00"


class Seat:
    """One agent in its terminal."""

    def __init__(self, andon, terminal, **session):
        self.andon = andon
        self.terminal = terminal
        eventually(lambda: b"ready" in terminal.output)
        self.agent = ClaudeSession(andon.home / ".claude", terminal.pid, **session)

    def row(self):
        place = self.terminal.device.removeprefix("/dev/")
        return next((row for row in self.andon.status()["sessions"] if row["terminal"] == place), {})

    def has(self, **fields):
        eventually(lambda: fields.items() <= self.row().items(), explain=self.andon.explain)

    def work(self):
        self.agent.status("busy")
        self.has(state="working")

    def finish_a_turn(self):
        self.work()
        self.agent.finish()
        self.has(state="done", unread=True)

    def visit(self):
        ttys.wait_until_still(self.terminal.device)
        self.terminal.send(ttys.FOCUS_IN)

    def stays_unread(self):
        ttys.wait_until_still(self.terminal.device)
        assert self.row()["unread"]


@pytest.fixture
def open_seat(andon):
    with ExitStack() as stack:
        yield lambda **session: Seat(andon, stack.enter_context(closing(ttys.Pty())), **session)


@pytest.fixture
def seat(andon, open_seat):
    andon.start()
    return open_seat()


@pytest.mark.journey
def test_a_terminal_is_watched_only_while_its_turn_is_unread(andon, seat):
    seat.work()
    assert ttys.watched_by(andon.process.pid) == []
    seat.finish_a_turn()
    assert ttys.watched_by(andon.process.pid) == [os.stat(seat.terminal.device).st_ino]
    seat.visit()
    seat.has(state="done", unread=False)
    assert ttys.watched_by(andon.process.pid) == []


@pytest.mark.outside
def test_attaching_to_the_pane_reads_its_turn_though_the_agent_hears_nothing(andon):
    with Tmux(andon.start().environment) as tmux:
        pid = int(tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", "sleep", "600"))
        agent = ClaudeSession(andon.home / ".claude", pid)
        agent.status("busy")
        andon.reaches("working")
        agent.finish()
        eventually(lambda: andon.status()["unread"] == 1)
        tmux.show().send(ttys.FOCUS_IN)
        eventually(lambda: andon.status()["unread"] == 0, explain=andon.explain)


def test_the_answer_to_a_query_is_no_visit_even_after_a_restart(andon, seat):
    seat.finish_a_turn()
    seat.stays_unread()
    ttys.age_last_input(seat.terminal.device)
    seat.terminal.process.send_signal(signal.SIGUSR1)
    seat.stays_unread()
    assert b"\x1b[6n" in seat.terminal.output
    andon.kill()
    andon.start()
    assert seat.row()["unread"]


def test_the_focus_that_a_locking_screen_takes_away_is_no_visit(andon, tmp_path):
    hint = tmp_path / "hint"
    hint.write_text("LockedHint=no")
    for program, script in {"loginctl": f"cat {hint}; touch {tmp_path}/asked", "busctl": "exit 1"}.items():
        (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / program).chmod(0o755)
    desktop = {"PATH": f"{tmp_path}:{os.defpath}", "WAYLAND_DISPLAY": "none"}
    andon.environment["PATH"] = desktop["PATH"]
    andon.start()
    with closing(ttys.Pty(environment=desktop)) as terminal:
        seat = Seat(andon, terminal)
        seat.finish_a_turn()
        seat.stays_unread()
        hint.write_text("LockedHint=yes")
        terminal.send(ttys.FOCUS_OUT)
        eventually((tmp_path / "asked").exists)
        seat.stays_unread()
        hint.write_text("LockedHint=no")
        seat.visit()
        seat.has(unread=False)


def test_a_visit_while_andon_is_down_reads_the_turn(andon, seat):
    seat.finish_a_turn()
    andon.kill()
    ttys.age_last_input(seat.terminal.device)
    aged = os.stat(seat.terminal.device).st_atime
    seat.visit()
    eventually(lambda: os.stat(seat.terminal.device).st_atime > aged)
    andon.start()
    assert not seat.row()["unread"]


def test_a_turn_that_finishes_while_andon_is_down_is_unread(andon, seat):
    seat.work()
    andon.kill()
    seat.agent.finish()
    andon.start()
    seat.has(state="done", unread=True)


def test_nothing_is_unread_at_the_very_first_start(andon, open_seat):
    seat = open_seat()
    seat.agent.finish()
    andon.start()
    assert not seat.row()["unread"]


def test_a_mark_outlasts_a_visit_and_a_restart_until_it_is_acknowledged(andon, seat):
    seat.finish_a_turn()
    assert "Marked claude shop unread" in andon.run("unread", "shop").stdout
    seat.visit()
    andon.kill()
    andon.start()
    assert andon.status()["unread"] == 1
    assert "claude shop (unread)" in andon.run("ack").stdout
    assert andon.status()["unread"] == 0
    andon.run("ack", "--undo")
    assert andon.status()["unread"] == 1


def test_a_running_turn_cannot_be_marked(andon, seat):
    seat.work()
    assert "still working" in andon.run("unread", "shop", check=False).stderr


def test_a_dedicated_light_stays_green_and_a_shared_one_only_if_it_is_asked_to(andon, open_seat):
    with WledLamp() as dedicated, WledLamp(mac="02a1b2c3d401") as shared, WledLamp(mac="02a1b2c3d402") as asked:
        extras = {dedicated: "dedicated = true", shared: "", asked: "unread_seconds = 600"}
        entries = [
            f'[[lights]]\nname = "{number}"\nkind = "wled"\naddress = "{lamp.address}"\n{extra}\n'
            for number, (lamp, extra) in enumerate(extras.items())
        ]
        andon.configure("[looks]\ndone_seconds = 1\n" + "".join(entries))
        andon.start()
        seat = open_seat()
        seat.finish_a_turn()
        eventually(lambda: shared.simulator.color == GREEN)
        eventually(lambda: [lamp.simulator.color for lamp in extras] == [GREEN, None, GREEN])
        seat.visit()
        eventually(lambda: [lamp.simulator.color for lamp in extras] == [None, None, None])


def test_a_muted_session_calls_nobody_also_after_a_restart(andon, seat):
    seat.agent.status("waiting")
    andon.reaches("waiting")
    andon.run("mute", "shop")
    andon.kill()
    andon.start()
    seat.has(state="waiting", muted=True)
    assert andon.status()["state"] == "idle"
    andon.run("mute", "shop", "--off")
    assert andon.status()["state"] == "waiting"


def test_a_muted_project_mutes_its_later_sessions_and_says_how_to_end_that(andon, seat):
    andon.run("mute", "--project", "Shop/")
    seat.finish_a_turn()
    assert andon.status()["unread"] == 0
    assert "andon mute --project shop --off" in andon.run("mute", "shop", "--off", check=False).stderr
    andon.run("mute", "--project", "shop", "--off")
    assert andon.status()["unread"] == 1


def test_two_worktrees_are_told_apart_by_their_branches_which_are_never_stored(andon, open_seat, tmp_path):
    main = tmp_path / "one" / "shop"
    tree = tmp_path / "two" / "shop"
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "-C", main]
    main.mkdir(parents=True)
    for command in ("init -b trunk", "commit --allow-empty -m first", f"worktree add -b zqxbranch {tree}"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    andon.start()
    seats = [open_seat(), open_seat()]
    for seat, folder in zip(seats, (main, tree), strict=True):
        seat.agent.cwd = str(folder)
        seat.agent.status("waiting")
    seats[0].has(label="shop:trunk")
    seats[1].has(label="shop:zqxbranch")
    assert "shop:trunk" in andon.run("ack", "shop", check=False).stderr
    andon.run("ack", "shop:zqxbranch")
    assert [seat.row()["state"] for seat in seats] == ["waiting", "working"]
    assert "zqxbranch" not in andon.run("log", "--json").stdout
    assert not [file for file in Path(andon.folder).iterdir() if file.is_file() and b"zqxbranch" in file.read_bytes()]


def test_a_run_names_its_program_and_is_never_unread(andon):
    andon.start()
    andon.run("run", "--", "true", "an-argument")
    [row] = andon.reaches("done")["sessions"]
    assert (row["label"], row["unread"]) == (f"{andon.home.name}:true", False)
