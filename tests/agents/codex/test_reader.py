import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from andon.agents.agent import Place, Program
from andon.agents.codex import identify
from andon.agents.codex.reader import CodexReader
from andon.agents.codex.scripts import scan
from andon.agents.signals import Appended, Connected, Exited, Received, Started, ToolStarted
from andon.sensing.replay import Player

ESCALATED = "await tools.exec_command({cmd: 'make deploy', sandbox_permissions: 'require_escalated'})"
WAITING = {"type": "active", "activeFlags": ["waitingOnApproval"]}


class Codex(Player):
    def __init__(self):
        super().__init__(CodexReader(Place("/c")))

    def signal(self, signal):
        self.play(signal, self.now + 1)
        self.wait(self.now + 0.3)
        return self.board.state

    def log(self, kind, thread="t", **payload):
        line = json.dumps({"type": kind, "payload": payload}).encode()
        return self.signal(Appended(f"/c/sessions/2027/01/02/rollout-2027-01-02T08-00-00-{thread}.jsonl", line))

    def event(self, kind, **payload):
        return self.log("event_msg", type=kind, **payload)

    def script(self, source, call_id="c", **more):
        return self.log("response_item", type="custom_tool_call", name="exec", call_id=call_id, input=source, **more)

    def call(self, name, call_id="c", **arguments):
        return self.log(
            "response_item", type="function_call", name=name, call_id=call_id, arguments=json.dumps(arguments)
        )

    def output(self, output, call_id="c"):
        return self.log("response_item", type="function_call_output", call_id=call_id, output=output)

    def tool(self, command, call_id="x"):
        env = {"CODEX_THREAD_ID": "t", "CODEX_TOOL_CALL_ID": call_id}
        return self.signal(ToolStarted(99, command, self.now + 1, env))

    def notify(self, method, **params):
        return self.signal(Received(json.dumps({"method": method, "params": params}).encode()))

    def reply(self, method, params, **result):
        return self.signal(Received(json.dumps({"id": 1, "result": result}).encode(), method, params))

    def open_thread(self, thread="t", folder="/shop"):
        self.notify("thread/started", thread={"id": thread, "cwd": folder, "status": {"type": "idle"}})
        return self.notify("thread/status/changed", threadId=thread, status=WAITING)


@pytest.fixture
def codex():
    return Codex()


@pytest.fixture
def in_turn(codex):
    codex.log("session_meta", id="t", cwd="/shop")
    codex.event("task_started")
    return codex


@pytest.mark.parametrize("start", ["user_message", "task_started"])
@pytest.mark.parametrize(
    ("end", "fields", "state"),
    [
        ("task_complete", {}, "done"),
        ("task_complete", {"error": {"message": "x"}}, "failed"),
        ("turn_aborted", {}, "idle"),
    ],
)
def test_both_forms_of_rollout_bound_a_turn_and_its_waits(codex, start, end, fields, state):
    assert codex.event(start) == "working"
    assert codex.call("request_permissions") == "waiting"
    assert codex.event(end, **fields) == state


def test_an_inferred_wait_is_uncertain_and_survives_a_message_typed_meanwhile(in_turn):
    in_turn.script(ESCALATED)
    assert in_turn.event("user_message") == "waiting"
    assert [(each.project, each.uncertain) for each in in_turn.board.sessions.values()] == [("shop", True)]


@pytest.mark.parametrize(
    "source",
    [
        ESCALATED,
        'text(await tools.exec_command({"sandbox_permissions":"require_escalated","cmd":"ls"}))',
        "const options = {cmd: `a ${b}`, sandbox_permissions: `require_escalated`}; await tools.exec_command(options)",
        "const r = await tools . request_permissions ({permissions: {network: true}})",
        "const quote = /['\"]/; // it's fine\nawait tools.request_permissions({})",
    ],
)
def test_a_script_that_asks_is_a_wait(in_turn, source):
    assert in_turn.script(source) == "waiting"


@pytest.mark.parametrize(
    "source",
    [
        "await tools.exec_command({cmd: 'grep -r require_escalated .'})",
        """await tools.exec_command({cmd: "rg 'sandbox_permissions: \\"require_escalated\\"'"})""",
        "await tools.exec_command({cmd: `rg -F 'tools.request_permissions(' .`})",
        "// await tools.request_permissions({})\n/* {sandbox_permissions: 'require_escalated'} */ text(1)",
        "text(output.match(/tools.request_permissions(.*)/))",
        "text({sandbox_permissions: 'require_escalated'})",
    ],
)
def test_a_script_that_only_mentions_asking_is_no_wait(in_turn, source):
    assert in_turn.script(source) == "working"


def test_prose_and_searched_strings_are_no_wait(in_turn):
    in_turn.event("agent_message", message="May I? require_escalated tools.request_permissions(")
    in_turn.call("exec_command", cmd="grep require_escalated", justification="require_escalated")
    assert in_turn.output("sandbox_permissions: 'require_escalated'") == "working"
    assert "waiting" not in dict(in_turn.changes).values()


@given(st.text(alphabet="tools.request_permissions({}:'\"`/*\\\n[]", max_size=60))
def test_any_text_inside_a_string_is_no_call(text):
    script = scan(f"await tools.exec_command({{cmd: {json.dumps(text + 'tools.request_permissions(')}}})")
    assert not script.requests_permissions
    assert not any(command.escalated for command in script.commands)


@pytest.mark.parametrize("context", [{"approvals_reviewer": "auto_review"}, {"approval_policy": "never"}])
def test_an_escalation_that_no_person_reviews_is_no_wait(in_turn, context):
    in_turn.log("turn_context", **context)
    assert in_turn.script(ESCALATED) == "working"


@pytest.mark.parametrize("tool", [("wait", "cell_id"), ("write_stdin", "session_id")])
@pytest.mark.parametrize("wrap", [str, lambda text: [{"type": "input_text", "text": text}]])
def test_a_running_cell_is_followed_until_it_returns(in_turn, tool, wrap):
    in_turn.script("await tools.request_permissions({})")
    assert in_turn.output(wrap("Script running with cell ID 7\n")) == "waiting"
    in_turn.call(tool[0], "other", **{tool[1]: 8})
    assert in_turn.output(wrap("Script completed"), "other") == "waiting"
    in_turn.call(tool[0], "again", **{tool[1]: "7"})
    assert in_turn.output(wrap("Script running with cell ID 7"), "again") == "waiting"
    in_turn.call(tool[0], "last", **{tool[1]: 7})
    assert in_turn.output(wrap("Script completed\nScript running with cell ID 7"), "last") == "working"


def test_only_its_own_command_ends_a_wait(in_turn):
    in_turn.call("exec_command", "plain", cmd="npm run dev")
    in_turn.call("exec_command", cmd="cd api && make deploy", sandbox_permissions="require_escalated")
    assert in_turn.tool("npm run dev", "plain") == "waiting"
    finished = {"type": "CommandExecution", "id": "old", "command": ["bash", "-lc", "sleep 60"]}
    assert in_turn.event("item_completed", item=finished) == "waiting"
    assert in_turn.tool("make deploy") == "working"


def test_a_command_started_by_an_earlier_script_does_not_end_a_later_wait(in_turn):
    in_turn.script("await tools.exec_command({cmd: 'npm test'})", "plain")
    in_turn.script(ESCALATED)
    assert in_turn.tool("npm test") == "waiting"


def test_a_subagents_wait_is_its_parents_and_outlasts_the_parents_turn(in_turn):
    in_turn.log("session_meta", thread="sub", id="sub", parent_thread_id="t", thread_source="subagent")
    in_turn.script(ESCALATED, thread="sub")
    assert in_turn.event("task_complete") == "waiting"
    assert in_turn.event("turn_aborted", thread="sub") == "done"
    assert len(in_turn.board.sessions) == 1


def test_a_thread_is_gone_with_the_last_terminal_in_its_folder_and_back_only_with_a_resume(codex):
    for pid, folder in ((1, "/shop"), (2, "/shop"), (3, "/blog")):
        codex.signal(Started(pid, "tui", folder))
    codex.open_thread()
    assert codex.signal(Exited(1)) == "waiting"
    assert codex.signal(Exited(2)) == "idle"
    assert codex.signal(Started(4, "tui", "/shop")) == "idle"
    assert codex.notify("thread/goal/cleared", threadId="t") == "waiting"


@pytest.mark.parametrize(
    ("terminal", "originator", "state"),
    [("/shop", "codex-tui", "waiting"), ("/blog", "codex-tui", "idle"), ("/blog", "codex_vscode", "waiting")],
)
def test_a_dialog_found_on_connecting_counts_only_if_some_screen_shows_it(codex, terminal, originator, state):
    for signal in (Started(1, "daemon", "/"), Started(2, "tui", terminal), Connected()):
        codex.signal(signal)
    codex.reply("thread/loaded/list", {}, data=["t"])
    thread = {"id": "t", "cwd": "/shop", "originator": originator, "status": WAITING}
    assert codex.reply("thread/read", {"threadId": "t"}, thread=thread) == state


@pytest.mark.parametrize(("fresh_since", "state"), [(0, "waiting"), (100, "idle")])
def test_a_terminal_opened_after_the_dialog_shows_it_only_by_resuming(in_turn, fresh_since, state):
    in_turn.call("exec_command", cmd="ls")
    for signal in (Started(1, "daemon", "/"), Started(2, "tui", "/shop", fresh_since), Connected()):
        in_turn.signal(signal)
    in_turn.reply("thread/loaded/list", {}, data=["t"])
    thread = {"id": "t", "cwd": "/shop", "originator": "codex-tui", "status": WAITING}
    assert in_turn.reply("thread/read", {"threadId": "t"}, thread=thread) == state
    assert in_turn.notify("thread/status/changed", threadId="t", status={"type": "active"}) == "working"


def test_a_thread_with_no_id_is_not_every_other_threads_parent(codex):
    codex.open_thread("")
    assert codex.open_thread() == "waiting"


def test_a_turn_whose_outcome_is_never_told_does_not_stay_working(codex):
    codex.open_thread()
    assert codex.notify("thread/status/changed", threadId="t", status={"type": "idle"}) == "working"
    codex.wait(codex.now + 2)
    assert codex.board.state == "idle"


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("/bin/codex resume --last", ("tui", "", True)),
        ("codex --no-daemon -C ../shop", ("tui", "../shop", False)),
        ("codex app-server --listen unix:// --managed-daemon", ("daemon", "", False)),
        ("codex.exe app-server", ("app-server", "", False)),
        ("codex exec hello", ("app-server", "", False)),
        ("codex app-server daemon pid-update-loop", None),
        ("codex-linux-sandbox -- bash", None),
        ("node /bin/codex", None),
    ],
)
def test_its_processes_are_told_by_their_command_line(command, program):
    assert identify(command.split()) == (program and Program(*program))


def test_a_shell_with_no_environment_ends_the_wait_for_its_own_command(in_turn):
    in_turn.script(ESCALATED)
    assert in_turn.signal(ToolStarted(98, "git status", in_turn.now + 1)) == "waiting"
    assert in_turn.signal(ToolStarted(99, "make deploy", in_turn.now + 1)) == "working"


def test_a_shell_with_no_environment_ends_neither_of_two_threads_waits_for_the_same_command(in_turn):
    in_turn.script(ESCALATED)
    in_turn.log("session_meta", "u", id="u", cwd="/garden")
    in_turn.event("task_started", thread="u")
    in_turn.script(ESCALATED, thread="u")
    in_turn.signal(ToolStarted(99, "make deploy", in_turn.now + 1))
    assert [session.state for session in in_turn.board.sessions.values()] == ["waiting", "waiting"]


def test_a_shell_that_becomes_its_command_answers_only_one_wait(in_turn):
    in_turn.script(ESCALATED)
    in_turn.script(ESCALATED.replace("deploy", "clean"), call_id="d")
    in_turn.signal(ToolStarted(99, "make deploy", in_turn.now + 1))
    assert in_turn.tool("make deploy") == "waiting"


def ends_a_turn(codex, status):
    """The board just after the daemon's reply."""
    idle = {"method": "thread/status/changed", "params": {"threadId": "t", "status": {"type": "idle"}}}
    codex.play(Received(json.dumps(idle).encode()), codex.now + 1)
    reply = {"id": 1, "result": {"data": [{"status": status}]}}
    codex.play(Received(json.dumps(reply).encode(), "thread/turns/list", {"threadId": "t"}), codex.now + 0.01)
    codex.wait(codex.now + 0.01)
    return codex.board.state


def test_a_turn_that_is_only_just_starting_is_not_taken_for_a_cancel(in_turn):
    in_turn.open_thread()
    assert ends_a_turn(in_turn, "interrupted") == "working"
    in_turn.wait(in_turn.now + 0.3)
    assert in_turn.board.state == "idle"


def test_a_cancel_that_the_rollout_confirms_shows_at_once(in_turn):
    in_turn.open_thread()
    in_turn.event("turn_aborted")
    assert ends_a_turn(in_turn, "interrupted") == "idle"


def test_a_finish_counts_when_it_is_the_first_that_the_daemon_tells_of_a_thread(in_turn):
    ends_a_turn(in_turn, "completed")
    in_turn.wait(in_turn.now + 0.3)
    assert in_turn.board.state == "done"
