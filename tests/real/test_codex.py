"""The ways in which Codex stops, fails or carries on by itself, and which of its terminals shows a thread."""

import json
import time

import pytest

from tests.real import steps
from tests.real.agents.agent import JUST_ANSWER, RUN_THE_TOOL
from tests.real.agents.codex import (
    Codex,
    CodexInAnUntrustedFolder,
    CodexWithOnlyHooks,
    CodexWithoutDaemon,
    collaborate,
    response,
    say,
)
from tests.real.agents.kinds import for_each
from tests.real.lamp import DARK, DONE
from tests.real.model import Rejection
from tests.real.sandbox import PROJECT
from tests.support import eventually

ttys = pytest.importorskip("tests.ttys", reason="this system has no pseudo-terminals")
pytestmark = [pytest.mark.outside, pytest.mark.usefixtures("installed")]

PLAN_DIALOG = "Implement this plan?"
FOCUS_IN = ("-H", "1b", "5b", "49")
FOCUS_OUT = ("-H", "1b", "5b", "4f")


def script(source, call_id):
    return response({"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": source})


def turns_asked(agent):
    return sum(map(agent.is_turn, agent.model.requests))


@for_each(Codex, CodexWithoutDaemon)
def test_a_goal_is_working_from_turn_to_turn_and_a_usage_limit_says_when_it_lifts(agent, andon):
    lifts = int(time.time()) + 7200
    used_up = {"x-codex-primary-used-percent": 100, "x-codex-primary-reset-at": lifts}
    limit = Rejection(429, {"error": {"type": "usage_limit_reached", "resets_at": lifts}}, used_up.items())
    agent.replies = [*(response(say(f"Step {number}")) for number in range(3)), limit]
    andon.start()
    agent.start()
    agent.enter("/goal Tidy up")
    assert andon.row(state="failed", reason="limit")["until"] == lifts
    assert [state for state in andon.states() if state != "idle"] == ["working", "failed"]


@for_each(Codex)
def test_a_lost_sign_in_is_told_from_other_errors(agent, andon):
    andon.start()
    agent.start()
    agent.replies = [Rejection(401, {"error": {"message": "No"}})] * 20
    agent.prompt(JUST_ANSWER)
    andon.row(state="failed", reason="auth")
    agent.replies = [Rejection(400, {"error": {"message": "You have hit your usage limit"}})]
    agent.prompt(JUST_ANSWER)
    andon.row(state="failed", reason="error")


@for_each(Codex, CodexWithoutDaemon)
def test_a_turn_is_not_done_while_its_subagent_works_on(agent, andon, lamp):
    spawn = collaborate("spawn_agent", task_name="helper", message="Run the tool.", fork_turns="none")
    agent.replies = [response(spawn)]
    andon.start()
    agent.start()
    agent.open_dialog(JUST_ANSWER)
    lamp.goes(agent.name)
    agent.approve()
    agent.tool.wait_until_running()
    lamp.goes(DARK)
    andon.lists((agent, "working"))
    agent.tool.finish()
    lamp.goes(DONE)


@for_each(Codex, CodexWithoutDaemon)
def test_only_a_name_that_the_person_gave_is_a_label(agent, andon):
    andon.start()
    agent.start()
    agent.prompt(JUST_ANSWER)
    agent.terminal.wait_for(f"{PROJECT} · A test")
    assert andon.row(state="done")["label"] == PROJECT
    agent.enter("/rename payments")
    andon.row(label="payments")

    agent.start()
    agent.enter("/rename search")
    agent.terminal.wait_for(f"{PROJECT} · search")
    agent.prompt(JUST_ANSWER)
    andon.row(label="search")
    andon.stop()
    andon.start()
    assert {row["label"] for row in andon.status()["sessions"]} == {"payments", "search"}


@for_each(CodexInAnUntrustedFolder)
def test_in_an_untrusted_folder_an_ordinary_command_and_a_patch_both_wait(agent, andon, lamp):
    patch = json.dumps("*** Begin Patch\n*** Add File: notes.txt\n+Hello\n*** End Patch")
    agent.replies = [
        script(f"await tools.apply_patch({patch})", "patch"),
        script(f"await tools.exec_command({{cmd: '{agent.tool.command}'}})", "command"),
    ]
    andon.start()
    agent.start()
    agent.prompt(JUST_ANSWER)
    agent.terminal.wait_for("make the following edits")
    lamp.goes(agent.name)
    with agent.model.thinking():
        agent.terminal.press_until_gone("make the following edits", "y")
        lamp.goes(DARK)
    agent.terminal.wait_for(agent.dialog)
    lamp.goes(agent.name)
    agent.approve()
    lamp.goes(DARK)


@for_each(Codex, CodexWithoutDaemon)
@pytest.mark.parametrize("columns", [80, 400])
def test_a_plan_review_outlasts_a_visit_and_a_held_key_and_ends_with_escape(agent, andon, columns):
    andon.start()
    agent.start()
    agent.sandbox.tmux("resize-window", "-x", str(columns))
    agent.prompt(JUST_ANSWER)  # Until its thread has started, Codex may reset the mode.
    andon.lists((agent, "done"))
    agent.replies = [response(say("<proposed_plan>\n# Plan\nDo it\n</proposed_plan>"))]
    agent.terminal.press("BTab")
    agent.terminal.wait_for("Plan mode (shift+tab")
    agent.prompt(JUST_ANSWER)
    agent.terminal.wait_for(PLAN_DIALOG)
    andon.lists((agent, "waiting"))
    for keys in (FOCUS_OUT, FOCUS_IN, ("Down",)):
        ttys.wait_until_still(agent.terminal.device)
        agent.terminal.press(*keys)
    for _ in range(20):
        agent.terminal.press("Down")
    ttys.wait_until_still(agent.terminal.device)
    andon.row(state="waiting", reason="plan review")

    agent.terminal.press("Escape")
    andon.lists((agent, "idle"))


@for_each(Codex)
def test_of_two_terminals_in_one_folder_the_one_that_was_prompted_has_the_thread(agent, andon, lamp):
    andon.start()
    agent.start()
    older = agent.terminal
    andon.lists((agent, "idle"))
    agent.start()
    newer = agent.terminal
    andon.lists((agent, "idle"), (agent, "idle"))
    ttys.wait_until_watched(andon.process.pid, older.device, newer.device)
    agent.terminal = older
    agent.enter("/new")
    eventually(lambda: len(andon.sessions()) == 3)
    agent.open_dialog()
    lamp.goes(agent.name)
    newer.kill()
    andon.lists((agent, "waiting"), (agent, "idle"))

    agent.start()
    older.kill()
    lamp.goes(DARK)
    andon.lists((agent, "idle"))


@for_each(Codex)
def test_a_thread_that_was_resumed_from_another_folder_goes_with_its_terminal(agent, andon, lamp):
    andon.start()
    agent.start()
    agent.prompt(JUST_ANSWER)
    lamp.goes(DONE)
    agent.kill()
    andon.lists()
    lamp.forget()

    [rollout] = agent.folder.glob("sessions/*/*/*/*.jsonl")
    elsewhere = ["env", "--chdir", agent.sandbox.home, *agent.command(), "resume", rollout.stem[-36:]]
    agent.terminal = agent.sandbox.open_terminal(elsewhere, agent.environment)
    agent.terminal.wait_for("Use session directory")
    agent.terminal.press_until_gone("Use session directory", "Enter")
    agent.terminal.wait_for(agent.ready)
    steps.ask(agent, andon, lamp)
    andon.stop()
    andon.start()
    lamp.goes(DARK, agent.name)
    steps.kill(agent, andon, lamp)


@for_each(CodexWithOnlyHooks)
def test_an_escalation_that_codex_exec_refuses_by_itself_is_no_wait(agent, andon, lamp):
    agent.start()
    agent.kill()
    andon.start()
    with agent.model.thinking():
        agent.terminal = agent.sandbox.open_terminal(
            [agent.program, *agent.unattended, RUN_THE_TOOL], agent.environment
        )
        andon.lists((agent, "working"))
    lamp.goes(DONE, DARK)
    assert "waiting" not in andon.states()


@for_each(CodexWithoutDaemon)
def test_a_question_that_codex_refuses_by_itself_is_no_wait(agent, andon, lamp):
    question = {"type": "function_call", "call_id": "ask", "name": "request_user_input", "arguments": "{}"}
    agent.replies = [response(question)]
    andon.start()
    agent.start()
    agent.prompt(JUST_ANSWER)
    lamp.goes(DONE)
    assert turns_asked(agent) == 2


@for_each(Codex)
def test_an_ephemeral_run_has_a_row_for_as_long_as_it_lives(agent, andon):
    andon.start()
    with agent.model.thinking():
        agent.launch(*agent.unattended, "--ephemeral", RUN_THE_TOOL)
        andon.lists((agent, "working"))
    andon.lists()
