import os
import sys
import time

import pytest

from andon.agents.codex.calls import RULE_GRACE
from andon.agents.codex.thread import FINISH_HOLD
from tests.sensing.support import CodexDaemon, CodexRollout, append
from tests.support import eventually


@pytest.fixture
def folder(andon):
    return andon.home / ".codex"


@pytest.fixture
def codex_daemon(folder):
    if sys.platform == "win32":
        pytest.skip("Python has no Unix sockets on Windows")
    daemon = CodexDaemon(folder)
    yield daemon
    daemon.close()


@pytest.mark.journey
def test_the_socket_is_followed_as_it_comes_and_goes_and_no_request_is_answered(andon, codex_daemon):
    andon.start()
    codex_daemon.set("t", "active", "waitingOnApproval")
    codex_daemon.start()
    andon.reaches("waiting")
    codex_daemon.send({"id": 1, "method": "item/commandExecution/requestApproval", "params": {"threadId": "t"}})
    codex_daemon.set("t", "active")
    codex_daemon.set("t", "idle")
    andon.reaches("done")
    codex_daemon.stop()
    andon.reaches("idle")
    codex_daemon.set("t", "active", "waitingOnUserInput")
    codex_daemon.start()
    assert andon.reaches("waiting")["sessions"][0]["reason"] == "question"
    assert andon.states() == ["waiting", "working", "done", "gone", "waiting"]
    asked = {"initialize", "initialized", "thread/loaded/list", "thread/read", "thread/turns/list"}
    assert {message.get("method") for message in codex_daemon.heard} == asked


def test_at_the_start_the_socket_overrules_what_the_rollout_suggests(andon, folder, codex_daemon):
    rollout = CodexRollout(folder)
    rollout.ask()
    codex_daemon.set(rollout.id, "active")
    codex_daemon.start()
    andon.start().reaches("working")
    assert andon.states() == ["working"]


def test_a_rollout_serves_alone_and_bad_input_leaves_its_wait_as_it_is(andon, tmp_path):
    andon.environment["CODEX_HOME"] = str(tmp_path / "codex")
    andon.start()
    rollout = CodexRollout(tmp_path / "codex")
    rollout.ask()
    assert andon.reaches("waiting")["sessions"][0]["uncertain"]
    append(rollout.path, {"type": "brand_new", "payload": 1}, b"not JSON\n")
    eventually(lambda: andon.status()["notes"])
    rollout.path.unlink()
    rollout = CodexRollout(tmp_path / "codex")
    append(rollout.path, b'{"type": "response_item", "payload": {"type": "function_call_output", ')
    append(rollout.path, b'"call_id": "c", "output": "{}"}}\n')
    andon.reaches("working")
    rollout.event("task_complete")
    andon.reaches("done")
    assert andon.states()[-3:] == ["waiting", "working", "done"]


def test_at_the_start_only_recent_or_living_rollouts_count_and_an_old_ending_is_no_news(andon, folder, spawn):
    rollouts = {name: CodexRollout(folder, name) for name in ("recent", "silent", "living", "killed", "finished")}
    for name, rollout in rollouts.items():
        rollout.ask()
        append(rollout.path, *[{"type": "event_msg", "payload": {"type": "token_count", "info": "x" * 9000}}] * 40)
        if name in ("silent", "living"):
            os.utime(rollout.path, (1e9, 1e9))
    rollouts["finished"].event("task_complete")
    held_until = time.time() + max(RULE_GRACE, FINISH_HOLD)  # The daemon can start in less time than that.
    append(rollouts["killed"].lock)
    process = spawn("codex", holding=[rollouts["living"].path], env=andon.environment)
    eventually(lambda: time.time() > held_until)
    assert [row["state"] for row in andon.start().status()["sessions"]] == ["waiting", "waiting"]
    process.kill()
    eventually(lambda: len(andon.status()["sessions"]) == 1)
    rollouts["recent"].answer()
    andon.reaches("working")
    rollouts["silent"].event("task_complete")
    eventually(lambda: "done" in andon.states())


def test_a_run_that_exits_as_it_finishes_shows_its_ending_and_leaves_no_ghost(andon, folder, spawn):
    rollout = CodexRollout(folder)
    rollout.event("task_started")
    process = spawn("codex", holding=[rollout.path], env=andon.environment)
    andon.start().reaches("working")
    rollout.event("task_complete")
    process.kill()
    andon.reaches("idle")
    CodexRollout(folder, "later").ask()
    assert len(andon.reaches("waiting")["sessions"]) == 1
    assert andon.states()[:3] == ["working", "done", "gone"]
