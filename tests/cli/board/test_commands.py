import json
import subprocess

import pytest

from tests.agents.support import RECORDINGS


@pytest.mark.journey
def test_a_wait_is_shown_logged_and_acknowledged(andon):
    andon.start().run("emit", "Deploy", "prod", "WAITING", "7")
    andon.emit("tests", "unit", "working")
    status = andon.json("status")
    assert status["sessions"][0].keys() >= {"id", "agent", "project", "state", "reason", "since", "uncertain"}
    assert (status["state"], status["lights"][0]["on"]) == ("waiting", True)
    assert f"◆ waiting  deploy  {andon.home.name}  request" in andon.run("status").stdout
    assert andon.run("status", "--short").stdout == "◆ 1 waiting (deploy)  ● 1 working\n"
    assert "Acknowledged deploy" in andon.run("ack", status["sessions"][0]["id"][:4]).stdout
    assert [line.split("← ")[1] for line in andon.run("log").stdout.splitlines()] == [*["andon emit"] * 2, "andon ack"]


def test_ack_refuses_a_name_that_is_unknown_or_fits_several_waits(andon):
    andon.start()
    for agent in ("one", "two"):
        andon.emit(agent, "same", "waiting")
    for name, cause in (("nobody", "No session on the board"), ("same", "fits several"), ("", "No session")):
        result = andon.run("ack", name, check=False)
        assert (result.returncode, cause in result.stderr) == (1, True)
    assert [row["state"] for row in andon.status()["sessions"]] == ["waiting", "waiting"]


def test_a_session_goes_by_its_agents_name_unless_that_fits_several_waits(andon):
    andon.start()
    for agent, session in (("kilo", "a"), ("qwen", "b"), ("qwen", "c")):
        andon.emit(agent, session, "waiting")
    assert "fits several" in andon.run("ack", "qwen", check=False).stderr
    andon.run("ack", "Kilo")
    assert [row["agent"] for row in andon.status()["sessions"] if row["state"] == "waiting"] == ["qwen", "qwen"]


def test_watch_prints_a_line_at_once_and_at_each_change_and_says_when_the_daemon_goes(andon):
    watch = andon.start().spawn("status", "--json", "--watch", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    states = (json.loads(line)["state"] for line in watch.stdout)
    assert next(states) == "idle"
    andon.emit("deploy", "1", "waiting")
    assert "waiting" in states
    andon.stop()
    assert (watch.wait(30), b"stopped" in watch.stderr.read()) == (1, True)


def test_a_projects_name_cannot_steer_the_terminal(andon):
    andon.start().client.post("/emit", {"agent": "a", "session": "1", "event": "waiting", "project": "\x1b]0;x\a\n"})
    for command in ("status", "log", "ack"):
        assert "\ufffd]0;x\ufffd\ufffd" in andon.run(command).stdout


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("status", 1, "andon is not running"),
        ("emit a b waiting", 1, "andon is not running"),
        ("emit a b dancing", 2, "'dancing' is not one of"),
        ("replay missing.jsonl", 1, "missing.jsonl cannot be read"),
        ("dance", 2, "No such command"),
        ("stauts", 2, "Did you mean 'status'?"),
        ("--loud", 2, "See `andon --help`."),
        ("emit a b", 2, "Missing argument 'EVENT'"),
        ("light add", 2, "See `andon light add --help`."),
    ],
)
def test_an_error_names_its_cause_in_two_lines_at_most(andon, command, code, cause):
    result = andon.run(*command.split(), check=False)
    assert (result.returncode, cause in result.stderr) == (code, True), result.stderr
    assert len(result.stderr.splitlines()) <= 2, result.stderr


def test_an_empty_name_as_from_an_unset_variable_is_a_usage_error(andon):
    for names in (("", "prod"), ("deploy", "")):
        result = andon.run("emit", *names, "waiting", check=False)
        assert (result.returncode, "cannot be empty" in result.stderr) == (2, True)


def test_replay_prints_each_change_and_names_a_bad_line(andon):
    recording = RECORDINGS / "claude/approve.jsonl"
    changes = [json.loads(line) for line in andon.run("replay", recording, "--json").stdout.splitlines()]
    assert changes[1:3] == [{"t": 3.068, "state": "waiting"}, {"t": 6.169, "state": "working"}]
    (andon.home / "bad.jsonl").write_bytes(recording.read_bytes().split(b"\n")[0] + b"\nnonsense\n")
    assert "bad.jsonl, line 2" in andon.run("replay", "bad.jsonl", check=False).stderr


def test_the_quick_commands_import_nothing_heavy(andon):
    andon.start().environment["PYTHONPROFILEIMPORTTIME"] = "1"
    for command in (["--help"], ["status"], ["emit", "a", "b", "done"]):
        imported = {line.split("|")[-1].strip() for line in andon.run(*command).stderr.splitlines()}
        assert "andon.cli" in imported
        assert not imported & {"click", "asyncio", "aiohttp", "msgspec", "sqlite3", "tomlkit", "logging"}


def test_a_failure_that_outlives_its_session_is_explained_and_can_be_acknowledged_by_name(andon):
    andon.start()
    for event in ("failed", "ended"):
        andon.emit("make", "build", event)
    assert andon.run("status").stdout.startswith("make failed, and its session has closed")
    assert andon.run("ack", "build").stdout == "Acknowledged make (failed).\n"
    assert andon.run("status").stdout.startswith("Nobody needs you")


def test_replay_can_show_each_sessions_changes_with_their_causes(andon):
    recording = RECORDINGS / "claude/approve.jsonl"
    assert "3.068 s  claude #1  ◆ waiting  approval  ← " in andon.run("replay", recording, "--sessions").stdout
    changes = [json.loads(line) for line in andon.run("replay", recording, "--sessions", "--json").stdout.splitlines()]
    assert [change["state"] for change in changes] == ["idle", "working", "waiting", "working", "done"]
    assert (changes[2]["session"], changes[2]["dialogs"]) == (1, 1)
