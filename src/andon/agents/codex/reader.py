"""Codex's reader: which signal goes to which thread."""

import glob
import os
from functools import partial

from andon.agents import signals
from andon.agents.agent import Place
from andon.agents.clock import Clock
from andon.agents.codex import hooks, lines, names, protocol
from andon.agents.codex.command_line import DAEMON, EPHEMERAL
from andon.agents.codex.file_names import thread_of_lock
from andon.agents.codex.files import Files
from andon.agents.codex.link import Link
from andon.agents.codex.processes import Processes
from andon.agents.codex.setup import HOOKS
from andon.agents.codex.steps import NEXT_STEP, Steps
from andon.agents.codex.thread import Thread
from andon.agents.codex.threads import AGENT_NAME, CALL_VARIABLE, THREAD_VARIABLE, TIDY, Threads, ephemeral_run
from andon.agents.decoding import decode
from andon.agents.paths import base_name, path_parts
from andon.agents.reader import Outputs
from andon.agents.screens import Screen
from andon.agents.scrubbing import CommandLine
from andon.agents.wants import CaughtUp, Complain, Connect, FindProcesses, Recall, WakeAt, Watch
from andon.attention import SessionEnd, State

CATCH_UP_DUE = 3.0
"""A busy computer can take over a second to hear from the daemon. Until then a rollout's guess must not show."""
REWRITE_LAG = 0.02
CHOICE_BYTES = 220
"""Moving a dialog's choice draws at most this, and a byte for each column. Closing it takes three times that."""
ROLLOUTS = "*/*/*/rollout-*.jsonl"

# The key of a wake-up is this, `NEXT_STEP`, `TIDY`, or the id of a thread that is to be reported.
CATCH_UP = "catch up"

SHAPES: dict[type, object] = {
    signals.Appended: lines.Line,
    signals.Received: protocol.Message,
    signals.Hooked: hooks.Payload,
    signals.ToolStarted: CommandLine,
}


class CodexReader:
    """Reads one of Codex's folders."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self._clock = Clock()
        self._processes = Processes()
        self._threads = Threads(self._processes)
        self._link = Link(self._threads)
        self._files = Files(place.folder, self._threads, self._processes)
        self._steps = Steps()

    @staticmethod
    def shape_of(signal: signals.Signal) -> object:
        if isinstance(signal, signals.Appended) and base_name(signal.path) == names.INDEX:
            return names.IndexLine
        return SHAPES.get(type(signal))

    def start(self, now: float) -> Outputs:
        folder = self._place.folder
        self._threads.catching_up = True
        yield Connect(self._files.socket)
        yield Watch(os.path.dirname(self._files.socket), "*.sock")
        yield Watch(os.path.join(folder, "thread-writer-locks"), "*.lock")
        yield Watch(folder, names.INDEX)
        yield FindProcesses(files=True)
        yield Watch(os.path.join(folder, "sessions"), ROLLOUTS, newer_than=now - self._place.recent)
        yield Recall(os.path.join(folder, "sessions"), ROLLOUTS)
        yield WakeAt(now + CATCH_UP_DUE, CATCH_UP)

    def read(self, signal: signals.Signal, now: float) -> Outputs:
        self._follow_clock(now)
        match signal:
            case signals.Appended(path, line) if base_name(path) == names.INDEX:
                yield from self._files.read_name(line, now)
            case signals.Rewound(path) if base_name(path) == names.INDEX:
                self._threads.names.forget_all()
            case signals.Appended():
                yield from self._files.read_line(signal, now)
            case signals.Rewound(path) if path in self._threads.by_path:
                self._threads.by_path[path].rewritten = True
                self._threads.by_path[path].news_since = now - REWRITE_LAG
            case signals.Received():
                yield from self._link.read(signal, now)
                yield from self._catch_up_if_settled(now)
            case signals.Connected():
                yield from self._link.connected()
            case signals.Disconnected():
                yield from self._link.disconnected(now)
                yield from self._catch_up_if_settled(now)
            case signals.Written(path):
                yield from self._files.appeared(path)
            case signals.Removed(path):
                yield from self._file_removed(path, now)
            case signals.Holds(pid, paths):
                yield from self._files.note_holder(pid, paths, now)
            case signals.Started():
                yield from self._started(signal)
            case signals.Typed(pid):
                self._processes.screens.typed(pid, now)
            case signals.Redrew(pid) if _closes_a_dialog(signal):
                yield from self._redrew(pid, now)
            case signals.Exited(pid) if pid in self._processes.living:
                yield from self._exited(self._processes.remove(pid), now)
            case signals.ToolStarted():
                yield from self._tool_started(signal, now)
            case signals.Hooked(event) if event in HOOKS:
                yield from self._hooked(signal, now)
            case signals.Recalled(path):
                yield from self._files.appeared(path)
                yield from self._steps.later(partial(self._recalled, signal), now)
            case signals.Woken(key):
                yield from self._wake(key, now)

    # Time

    def _follow_clock(self, now: float) -> None:
        seconds = self._clock.put_back(now)
        if seconds:
            self._processes.turn_back(seconds)
            for thread in self._threads:
                thread.turn_back(seconds)

    def _wake(self, key: str, now: float) -> Outputs:
        if key in self._threads.by_id:
            yield from self._review(self._threads.by_id[key], now)
        elif key == NEXT_STEP:
            yield from self._steps.take_next(now)
        elif key == TIDY:
            yield from self._threads.tidy(now)
        elif key == CATCH_UP and self._threads.catching_up:
            yield from self._catch_up(now)

    def _review(self, thread: Thread, now: float) -> Outputs:
        self._link.give_up_on_outcome(thread, now)
        self._processes.drop_killed_turn(thread)
        if not self._threads.catching_up:
            self._find_terminal(thread, now)
        yield from self._threads.report(thread, now, thread.channel)

    def _find_terminal(self, thread: Thread, now: float) -> None:
        if thread.needs_terminal:
            thread.gone = self._processes.is_abandoned(thread, self._threads)
        elif thread.acted_on and thread.from_terminal and not thread.parent and not thread.hidden:
            self._processes.find_screen_acted_on(thread, now)
        thread.needs_terminal = False
        thread.acted_on = False

    def _catch_up_if_settled(self, now: float) -> Outputs:
        if self._threads.catching_up and self._link.is_settled:
            yield WakeAt(now, CATCH_UP)

    def _catch_up(self, now: float) -> Outputs:
        self._threads.catching_up = False
        for thread in self._threads:
            if not self._threads.is_watched(thread):
                # A lock that no process holds was left by SIGKILL, along with whatever its rollout last said.
                thread.gone |= thread.id in self._files.locked
                thread.plan_reviews_since = now  # A plan review lives in a terminal alone.
            self._processes.drop_killed_turn(thread)
            self._find_terminal(thread, now)
        for thread in self._threads:
            yield from self._threads.report(thread, now, thread.channel)
        yield CaughtUp()

    # Processes

    def _started(self, process: signals.Started) -> Outputs:
        self._processes.add(process)
        yield from self._processes.screens.watch_input()
        if process.name == DAEMON:
            yield Connect(self._files.socket)
        elif process.name == EPHEMERAL:
            yield ephemeral_run(process)

    def _redrew(self, pid: int, now: float) -> Outputs:
        for thread in self._threads:
            if thread.plan_screen == pid:
                thread.drop_last_turn(now)
                yield from self._threads.report(thread, now, "plan review closed")

    def _exited(self, process: signals.Started, now: float) -> Outputs:
        for thread in self._threads:
            if thread.holder == process.pid and thread.status is None:
                yield from self._close(thread, now, "process exit")
        if process.name == EPHEMERAL:
            yield SessionEnd(AGENT_NAME, ephemeral_run(process).session, "process exit")
        shown = self._processes.screens.remove(process.pid)
        yield from self._processes.screens.watch_input()
        yield FindProcesses()  # Another terminal may have opened since the last look.
        yield from self._steps.later(partial(self._abandon_threads, shown), now)

    def _file_removed(self, path: str, now: float) -> Outputs:
        unloaded = thread_of_lock(path)
        self._files.locked.discard(unloaded)
        self._processes.holders.pop(unloaded, None)
        thread = self._threads.by_id.get(unloaded)
        if unloaded and thread and thread.status is None:
            yield from self._close(thread, now, "thread unloaded")

    def _close(self, thread: Thread, now: float, cause: str) -> Outputs:
        """`codex exec` exits the moment it finishes, and its ending is still owed to the lights."""

        def finish(now: float) -> Outputs:
            if self._threads.by_id.get(thread.id) is thread:
                thread.closing = True
                yield from self._threads.report(thread, now, "rollout")
                yield from self._threads.forget(thread, now, cause)

        yield from self._threads.read_on(thread)
        yield from self._steps.later(finish, now)

    def _abandon_threads(self, shown: dict[str, Screen], now: float) -> Outputs:
        """Where the terminal that exited was only a guess, another may be the one that shows the thread."""
        for thread in self._threads:
            if thread.id not in shown:
                continue
            if not shown[thread.id].is_guess or not self._processes.terminals_of(thread, self._threads):
                thread.abandon(now)
            yield from self._threads.report(thread, now, "terminal exit")

    def _tool_started(self, tool: signals.ToolStarted, now: float) -> Outputs:
        if THREAD_VARIABLE not in tool.env:
            yield from self._unmarked_tool_started(tool, now)
            return
        thread = self._threads.by_id.get(tool.env[THREAD_VARIABLE])
        if thread is None or thread.status is not None:
            return
        call_id = tool.env.get(CALL_VARIABLE) or str(tool.pid)
        if CALL_VARIABLE in tool.env:
            if not thread.rollout.calls.has_seen(str(tool.pid)):  # It may have been seen unmarked, as a shell.
                thread.rollout.calls.command_started(call_id, tool.command, tool.at)
            thread.rollout.hooks.command_started(call_id, tool.at)
        else:  # The process may be a hook or an MCP server, so its text must agree.
            thread.rollout.calls.command_finished(call_id, tool.command, tool.at)
        yield from self._threads.report(thread, now, "command started")

    def _unmarked_tool_started(self, tool: signals.ToolStarted, now: float) -> Outputs:
        """macOS hides its own shells' environment, so the text must tell whose command it is. In doubt, waits stay."""
        threads = [
            thread
            for thread in self._threads
            if thread.status is None
            and thread.holder in (0, tool.parent)
            and (thread.rollout.calls.expects(tool.command, tool.at) or thread.rollout.hooks.asked_about(tool.command))
        ]
        if len(threads) != 1:
            return
        rollout = threads[0].rollout
        if rollout.calls.expects(tool.command, tool.at):
            rollout.calls.command_started(str(tool.pid), tool.command, tool.at)
        call_id = rollout.hooks.asked_about(tool.command)
        if call_id:
            rollout.hooks.command_started(call_id, tool.at)
        yield from self._threads.report(threads[0], now, "command started")

    # Hooks

    def _hooked(self, hook: signals.Hooked, now: float) -> Outputs:
        payload = decode(hook.payload, hooks.PAYLOAD)
        if payload is None:
            yield Complain("a hook's payload was not understood")
            return
        if hook.event == "PreModelRequest":
            self._files.hooked_early.add(payload.thread)
        # The hook belongs to a turn whose start, and whose reviewer, only the rollout gives.
        thread = self._threads.by_id.get(payload.thread)
        if thread and thread.path:
            yield from self._threads.read_on(thread)
        elif payload.transcript_path:
            # The path may be another folder's, or lead here by way of a link. Either way, only this folder is searched.
            *day, name = path_parts(payload.transcript_path)[-4:]
            yield Watch(os.path.join(self._place.folder, "sessions", *day), glob.escape(name), once=True)
        # It takes one step to find the rollout, and a second to read it.
        apply_hook = partial(self._apply_hook, hook, payload)
        yield from self._steps.later(partial(self._steps.later, apply_hook), now)

    def _apply_hook(self, hook: signals.Hooked, payload: hooks.Payload, now: float) -> Outputs:
        thread = self._threads.by_id.get(payload.thread)
        if thread is None:
            return
        came_too_late = hook.event == "PermissionRequest" and thread.rollout.turn is not State.WORKING
        if not came_too_late:
            thread.rollout.hooks.read(hook.event, payload, now)
        if not thread.holder and hook.pid in self._processes.living:
            thread.holder = hook.pid
        yield from self._threads.report(thread, now, "hook")

    def _recalled(self, recalled: signals.Recalled, now: float) -> Outputs:
        thread = self._threads.by_path.get(recalled.path)
        if thread:
            thread.recall(recalled.memo)
            yield from self._threads.report(thread, now, "hook")


def _closes_a_dialog(redraw: signals.Redrew) -> bool:
    """One answer more is allowed for, since the last input's may still have been on its way."""
    return redraw.size > (redraw.answers + 1) * (CHOICE_BYTES + redraw.columns)
