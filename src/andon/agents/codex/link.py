"""The conversation with Codex's daemon. andon only asks: it resumes no thread and answers no request."""

from andon.agents.codex import protocol
from andon.agents.codex.protocol import Body, Status, ThreadInfo
from andon.agents.codex.thread import Thread
from andon.agents.codex.threads import Threads
from andon.agents.decoding import decode
from andon.agents.reader import Outputs
from andon.agents.signals import Received
from andon.agents.wants import Complain, FindProcesses, WakeAt
from andon.attention import State

OUTCOME_DUE = 1.0
CARRIES_ON_WITHIN = 0.5
"""A turn that starts this soon after another was not prompted just now."""
OUTCOMES = {"completed": State.DONE, "interrupted": State.IDLE, "failed": State.FAILED}
NOTIFICATIONS = ("thread/started", "thread/status/changed", "thread/closed", "thread/goal/")
VITAL_REQUESTS = ("initialize", "thread/loaded/list")


class Link:
    """Turns the messages on the socket into facts about threads, and into further questions."""

    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        self._listing = True
        self._unread: set[str] = set()

    @property
    def is_settled(self) -> bool:
        """Every loaded thread has been read, or there is no daemon to ask."""
        return not self._listing and not self._unread

    def connected(self) -> Outputs:
        """Greet the daemon. Its reply leads to the list of its threads."""
        self._listing = True
        yield FindProcesses()
        yield protocol.INITIALIZE

    def disconnected(self, now: float) -> Outputs:
        """The daemon's threads have gone with it."""
        self._listing = False
        self._unread = set()
        for thread in self._threads:
            if thread.status:
                yield from self._threads.forget(thread, now, "socket closed")

    def read(self, received: Received, now: float) -> Outputs:
        """Take a reply or a notification. The daemon's own requests are passed over."""
        message = decode(received.message, protocol.MESSAGE)
        method = received.method
        body = None
        if message and received.method:
            body = decode(message.result, protocol.BODY)
        elif message:
            method = message.method
            if not method.startswith(NOTIFICATIONS):
                return
            body = decode(message.params, protocol.BODY)
        was_refused = message and message.error and method in VITAL_REQUESTS
        if body is None or was_refused:
            yield Complain("a message from its daemon was not understood")
        body = body or Body()
        thread_id = str(received.params.get("threadId", body.thread_id))
        yield from self._act_on(method, body, thread_id, now)

    def give_up_on_outcome(self, thread: Thread, now: float) -> None:
        """If the daemon has not said in time how a turn ended, the rollout's word must do."""
        if thread.outcome is not None or not thread.status_changed or now < thread.status_changed + OUTCOME_DUE:
            return
        if thread.rollout.turn is State.WORKING:
            thread.end_turn(State.IDLE)
        else:
            thread.end_turn(thread.rollout.turn)

    def _act_on(self, method: str, body: Body, thread_id: str, now: float) -> Outputs:
        if method == "initialize":
            yield protocol.INITIALIZED
            yield protocol.list_threads()
        elif method == "thread/loaded/list":
            yield from self._listed(body)
        elif method == "thread/started" and body.thread:
            yield FindProcesses()
            yield from self._described(body.thread, now, listed=False)
        elif method == "thread/read":
            listed = thread_id in self._unread
            self._unread.discard(thread_id)
            # A thread that cannot be read may still be waiting, so it stands as a session of its own.
            yield from self._described(body.thread or ThreadInfo(thread_id), now, listed=listed)
        elif method == "thread/status/changed" and body.status and thread_id:
            yield from self._status_changed(thread_id, body.status, now)
        elif method in ("thread/status/changed", "thread/started"):
            yield Complain("a message from its daemon lacks the thread's id or status")
        elif thread_id in self._threads.by_id:
            yield from self._read_about(self._threads.by_id[thread_id], method, body, now)

    def _read_about(self, thread: Thread, method: str, body: Body, now: float) -> Outputs:
        if method == "thread/closed":
            yield from self._threads.forget(thread, now, "socket: thread closed")
        elif method == "thread/turns/list" and thread.outcome is None:
            if body.data and isinstance(body.data[0], protocol.Turn):
                thread.end_turn(OUTCOMES.get(body.data[0].status))
                thread.told_of_cancel = thread.outcome is State.IDLE
            yield from self._threads.report(thread, now, "socket: turn ended")
        elif method.startswith("thread/goal/"):
            yield from self._goal_changed(thread, body, now)

    def _goal_changed(self, thread: Thread, body: Body, now: float) -> Outputs:
        thread.has_goal = body.goal is not None and body.goal.status == "active"
        if body.turn_id is None:
            # A terminal that resumes a thread asks for its goal, and that is the only sign of the resume.
            thread.acted_on = True
            if thread.gone:
                thread.gone = False
                thread.outcome = State.IDLE
            yield FindProcesses()
        yield WakeAt(now, thread.id)

    def _listed(self, body: Body) -> Outputs:
        self._listing = bool(body.next_cursor)
        for thread_id in body.data:
            if isinstance(thread_id, str):
                self._unread.add(thread_id)
                yield protocol.read_thread(thread_id)
        if body.next_cursor:
            yield protocol.list_threads(body.next_cursor)

    def _described(self, info: ThreadInfo, now: float, *, listed: bool) -> Outputs:
        if info.id not in self._threads.by_id and (info.status is None or info.status.type == "notLoaded"):
            return
        thread = self._threads.get(info.id, now)
        thread.hidden |= info.ephemeral and not info.parent_thread_id
        self._threads.describe(thread, info.cwd, info.parent_thread_id, info.thread_source, now)
        thread.from_terminal = info.originator == protocol.TERMINAL_ORIGINATOR
        thread.acted_on |= not listed
        if info.path:
            self._threads.locate(thread, info.path)
        # A reply can be older than a notification that came before it.
        if thread.status is None and info.status and info.status.type != "notLoaded":
            thread.status = info.status
            thread.gone = False
            thread.needs_terminal = listed and thread.from_terminal and not thread.parent
        yield from self._threads.read_on(thread)
        yield WakeAt(now, thread.id)

    def _status_changed(self, thread_id: str, status: Status, now: float) -> Outputs:
        if status.type not in protocol.STATUS_TYPES:
            yield Complain("its daemon gave a thread an unknown status")
            return
        if not protocol.FLAG_REASONS.keys() >= set(status.active_flags):
            yield Complain("its daemon gave a thread an unknown flag")
        if status.type == "notLoaded":
            known = self._threads.by_id.get(thread_id)
            if known and known.status:
                yield from self._threads.forget(known, now, "socket: thread unloaded")
            return
        thread = self._threads.get(thread_id, now)
        before = thread.status
        was_active = before.type == "active" if before else _is_working_by_its_rollout(thread, now)
        thread.status = status
        if before is None:
            thread.gone = False
            if not thread.described:
                yield protocol.read_thread(thread_id)
        if status == before:
            return
        follows_at_once = thread.status_changed is not None and now < thread.status_changed + CARRIES_ON_WITHIN
        thread.status_changed = now
        thread.told_of_cancel = False
        if status.type == "systemError":
            thread.outcome = State.FAILED
        elif status.type == "idle" and was_active and not (thread.hidden or thread.parent or thread.gone):
            # `idle` follows a finish and a cancel alike, so ask, and keep the state until the reply.
            thread.outcome = None
            yield from self._threads.read_on(thread)
            yield protocol.last_turn(thread_id)
            yield WakeAt(now + OUTCOME_DUE, thread_id)
        elif status.type == "active" and before is not None and (not was_active or before.active_flags):
            if not status.active_flags:
                thread.gone = False  # Someone typed a prompt, or answered.
            yield FindProcesses()
            if not was_active and not follows_at_once:
                thread.acted_on = True
                yield WakeAt(now, thread_id)
        yield from self._threads.report(thread, now, f"socket: {status.type}")


def _is_working_by_its_rollout(thread: Thread, now: float) -> bool:
    """A turn can start before andon has connected, and then its end is the first that the daemon tells."""
    return not thread.gone and thread.turn(now) is State.WORKING
