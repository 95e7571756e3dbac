import json
import os

import psutil
import pytest

from tests.sensing.support import CopilotSession, append, run_hook
from tests.support import eventually


@pytest.fixture
def folder(andon):
    return andon.home / ".copilot"


@pytest.mark.journey
def test_a_first_ever_session_is_followed_from_its_lock_to_its_death(andon, folder, spawn):
    andon.start()
    process = spawn()
    session = CopilotSession(folder, process.pid)
    session.ask()
    (row,) = andon.reaches("waiting")["sessions"]
    assert (row["agent"], row["project"], row["reason"]) == ("copilot", "shop", "approval")
    session.log("permission.completed", requestId="r", result={"kind": "approved"})
    andon.reaches("working")
    run_hook(andon, "copilot", "errorOccurred", sessionId=session.id, errorContext="model_call")
    andon.reaches("retrying")
    session.finish()
    andon.reaches("done")
    desktop = CopilotSession(folder, process.pid, "s2", "github/autopilot")
    desktop.ask()
    assert andon.reaches("waiting")["sessions"][0]["agent"] == "copilot-desktop"
    process.kill()
    eventually(lambda: not andon.status()["sessions"])
    assert not andon.status()["notes"]


def test_at_the_start_only_a_living_sessions_open_dialog_counts(andon, folder, spawn):
    living, dead = spawn(), spawn()
    for number in range(300):
        (old := folder / "session-state" / f"old-{number}").mkdir(parents=True)
        os.utime(old, (psutil.boot_time() - 60,) * 2)
    CopilotSession(folder, dead.pid, "killed").ask()
    dead.kill()
    dead.wait()
    CopilotSession(folder, living.pid, "open").ask()
    finished = CopilotSession(folder, living.pid, "finished")
    finished.log("user.message")
    finished.finish()
    assert [row["state"] for row in andon.start().status()["sessions"]] == ["waiting", "idle"]
    assert sorted(andon.states()) == ["idle", "waiting"]


def test_a_failure_from_before_the_very_first_start_is_not_shown(andon, folder, spawn):
    session = CopilotSession(folder, spawn().pid)
    for kind in ("user.message", "session.error"):
        append(session.folder / "events.jsonl", {"type": kind, "timestamp": "2020-01-01T00:00:00Z"})
    assert [row["state"] for row in andon.start().status()["sessions"]] == ["idle"]
    assert "failed" not in andon.states()


def test_a_resume_does_not_bring_back_the_dialog_of_the_run_that_was_killed(andon, folder, spawn):
    killed = CopilotSession(folder, 1)
    killed.ask()
    killed.lock.unlink()
    os.utime(killed.folder / "events.jsonl", (1e9, 1e9))
    andon.start()
    resumed = CopilotSession(folder, spawn().pid)
    (folder / "open-sessions-state.json").write_text(json.dumps({resumed.id: {"working": True}}))
    eventually(lambda: andon.status()["sessions"])
    resumed.log("session.resume")
    resumed.log("user.message")
    andon.reaches("working")
    assert "waiting" not in andon.states()


def test_a_prompt_that_is_taken_back_shows_no_earlier_ending_again(andon, folder, spawn):
    session = CopilotSession(folder, spawn().pid)
    session.log("session.start")
    session.log("user.message")
    session.finish()
    earlier = (log := session.folder / "events.jsonl").read_bytes()
    andon.start()
    session.log("user.message")
    andon.reaches("working")
    log.write_bytes(earlier)
    andon.reaches("idle")
    session.ask()
    andon.reaches("waiting")
    assert "done" not in andon.states()


def test_an_old_session_that_the_desktop_app_takes_up_is_found_by_its_first_prompt(andon, folder, spawn):
    old = CopilotSession(folder, 1, "old", "github/autopilot")
    old.lock.unlink()
    (hold := old.folder / "inuse.1.hold").touch()
    app = spawn("copilot", holding=[hold], env=andon.environment)
    andon.start()
    CopilotSession(folder, app.pid, "old", "github/autopilot").ask()
    (folder / "session-store.db-wal").write_text("a prompt")
    assert andon.reaches("waiting")["sessions"][0]["agent"] == "copilot-desktop"
