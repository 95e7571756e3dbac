import os
import shutil
import sys

import pytest

from tests.sensing import like_macos
from tests.sensing.support import ClaudeSession, append
from tests.support import eventually


@pytest.mark.journey
def test_an_agent_installed_after_the_start_is_followed_through_a_whole_turn_and_a_kill(andon, spawn):
    andon.start()
    process = spawn()
    session = ClaudeSession(andon.home / ".claude", process.pid)
    session.status("waiting")
    (row,) = andon.reaches("waiting")["sessions"]
    assert (row["agent"], row["project"], row["reason"], row["uncertain"]) == ("claude", "shop", "approval", False)
    session.file.write_text('{"pid": ')
    session.status("busy")
    andon.reaches("working")
    session.finish()
    andon.reaches("done")
    session.status("waiting")
    andon.reaches("waiting")
    process.kill()  # It is not waited for, so it stays a zombie.
    assert andon.reaches("idle")["sessions"] == []
    assert andon.states() == ["waiting", "working", "done", "waiting", "gone"]


def test_at_the_start_an_open_dialog_lights_and_nothing_stale_does(andon, spawn):
    folder, dead = andon.home / ".claude", spawn()
    dead.kill()
    dead.wait()
    ClaudeSession(folder, dead.pid, "killed").status("waiting")
    reused = ClaudeSession(folder, spawn().pid, "reused")
    reused.status("waiting")
    os.utime(reused.file, (1e9, 1e9))
    if sys.platform == "linux" and like_macos.__file__ not in andon.program:  # Only Linux counts a start in ticks.
        ClaudeSession(folder, spawn().pid, "other-ticks").status("waiting", procStart="1")
    ClaudeSession(folder, spawn().pid, "finished").finish()
    ClaudeSession(folder, spawn().pid, "open").status("waiting")
    status = andon.start().status()
    assert [(row["project"], row["state"]) for row in status["sessions"]] == [("open", "waiting"), ("finished", "idle")]
    assert sorted(andon.states()) == ["idle", "waiting"]


def test_every_config_folder_is_read(andon, spawn, tmp_path):
    andon.environment["CLAUDE_CONFIG_DIR"] = str(tmp_path / "ours")
    andon.configure(f"[sensing]\nfolders.claude = ['{tmp_path / 'listed'}']\n")
    for folder in (tmp_path / "ours", tmp_path / "listed", andon.home / ".claude-work", andon.home / ".claude"):
        ClaudeSession(folder, spawn().pid, folder.name).status("waiting")
    for name, home in (("its-own", andon.home), ("sandboxed", tmp_path)):
        process = spawn(
            "claude",
            env={
                **andon.environment,
                "HOME": str(home),
                "USERPROFILE": str(home),
                "CLAUDE_CONFIG_DIR": str(tmp_path / name),
            },
        )
        ClaudeSession(tmp_path / name, process.pid, name).status("waiting")

    def projects():
        return {row["project"] for row in andon.status()["sessions"]}

    andon.start()
    assert projects() == {"ours", "listed", ".claude-work", ".claude", "its-own"}
    andon.configure("")
    eventually(lambda: projects() == {"ours", ".claude-work", ".claude", "its-own"})


def test_a_folder_that_is_deleted_and_made_again_is_still_read(andon, spawn):
    pid = spawn().pid
    ClaudeSession(andon.home / ".claude", pid).status("busy")
    andon.start().reaches("working")
    shutil.rmtree(andon.home / ".claude")
    session = ClaudeSession(andon.home / ".claude", pid)
    for status, state in (("waiting", "waiting"), ("busy", "working")):
        session.status(status)
        andon.reaches(state)


def test_a_transcript_in_an_unexpected_folder_is_found(andon, spawn):
    session = ClaudeSession(andon.home / ".claude", spawn().pid)
    session.transcript = session.transcript.parent.with_name("-cut-short-1a2b3c") / session.transcript.name
    session.status("busy")
    andon.start().reaches("working")
    session.finish()
    assert andon.reaches("done")


@pytest.mark.parametrize("andon", ["watcher on"], indirect=True)
def test_an_acknowledgement_survives_a_kill_but_does_not_cover_the_next_dialog(andon, spawn):
    session = ClaudeSession(andon.home / ".claude", spawn().pid)
    session.status("waiting")
    andon.start().run("ack", "shop")
    andon.kill()
    assert andon.start().status()["state"] == "working"
    andon.kill()
    session.status("waiting")
    assert andon.start().status()["state"] == "waiting"


@pytest.mark.parametrize("andon", ["watcher on"], indirect=True)
def test_signals_that_are_not_understood_are_reported_without_their_content(andon, spawn):
    session = ClaudeSession(andon.home / ".claude", spawn().pid, "MARKER")
    session.status("busy")
    andon.start()
    append(session.transcript, b"MARKER is no JSON\n")
    session.status("MARKER")
    eventually(lambda: len(andon.status()["notes"]) == 2)
    assert "Claude Code: a status file has an unknown status" in andon.run("status").stdout
    assert andon.status()["state"] == "working"
    andon.kill()  # Windows lets nobody read a locked file.
    assert not [path for path in andon.folder.iterdir() if path.is_file() and b"MARKER" in path.read_bytes()]


@pytest.mark.parametrize("andon", ["watcher on"], indirect=True)
def test_with_the_watcher_off_a_status_is_polled(andon, spawn):
    andon.configure("[sensing]\nwatcher = false\n")
    andon.start()
    ClaudeSession(andon.home / ".claude", spawn().pid).status("waiting")
    assert eventually(lambda: andon.status()["sessions"])[0]["state"] == "waiting"
