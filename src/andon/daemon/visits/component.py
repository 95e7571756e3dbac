"""Watches the terminal of each session that a visit would change, and of no other."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from andon.attention import Session, Snapshot, unread
from andon.daemon.component import Component
from andon.daemon.relays.component import Relays
from andon.daemon.terminals import Terminals
from andon.daemon.tracker import Tracker
from andon.daemon.visits.panes import PaneVisits
from andon.runtime.supervision import spawn
from andon.runtime.threads import on_own_thread
from andon.runtime.timer import Timer
from andon.settings.file import Settings
from andon.system import native
from andon.system.exits import Stop
from andon.system.presence import Presence
from andon.system.visits import Visits
from andon.terminals.looking import is_deserted, is_pane_looked_at, is_present, is_window_looked_at
from andon.terminals.terminal import Terminal
from andon.terminals.viewers import Audience, Pane, ask_audience, pane_of

LONGEST_HOLD = 3.0
"""Finding out whether the person is looking mostly takes milliseconds. If a desktop hangs, the turn is unread.

Only unread is held. The state and the finish's green are shown at once, and that green outlasts this.
"""
CAUSE = "visit"


@dataclass
class Watch:
    """One session's terminal, while it is watched for a visit to one ended turn."""

    pid: int
    unread_since: float | None
    began: float
    terminal: Terminal | None = None
    pane: Pane | None = None
    stop: Stop | None = None
    """`None` where a visit cannot be sensed."""
    is_checking: bool = False
    """Whether the person is looking is being found out."""
    is_confirming: bool = False
    """Whether an input came from a person at their desk is being found out."""


class VisitSensor(Component):
    """Reads a session when the person visits it, and tells channels where the person is."""

    name = "Noticing visits"

    def __init__(self, tracker: Tracker, terminals: Terminals, relays: Relays) -> None:
        self._relays = relays
        self._tracker = tracker
        self._terminals = terminals
        self._visits = Visits()
        self._watches: dict[str, Watch] = {}
        self._servers: dict[str, PaneVisits] = {}

    def configure(self, settings: Settings) -> None:
        kind = Visits
        if settings.sensing.watcher:
            kind = native(Visits)
        if type(self._visits) is not kind:
            self._stop_all()
            self._visits = kind()

    def start(self) -> None:
        self._tracker.holds_finishes = True

    def update(self, snapshot: Snapshot) -> None:
        sessions = self._tracker.board.sessions
        for session_id, watch in list(self._watches.items()):
            is_held_anew = session_id in sessions and sessions[session_id].held and not watch.is_checking
            if is_held_anew or not self._is_current(session_id, watch):
                self._stop(session_id)
        for session in list(sessions.values()):
            if unread.awaits_visit(session) and session.id not in self._watches:
                self._start(session)

    async def close(self) -> None:
        self._tracker.holds_finishes = False
        self._stop_all()

    def had_input(self, session: Session, within: float) -> bool:
        """Whether the session's terminal is known to have had input in the last so many seconds."""
        last_input = self._last_input(session)
        return last_input is not None and last_input >= time.time() - within

    async def is_looked_at(self, session: Session) -> bool:
        """Whether the person is known to be looking at the session's terminal now."""
        terminal = self._terminals.note(session)
        if terminal is None or not terminal.tty:
            return False
        relay = self._relays.with_pid(session.pid)
        if relay and relay.focused is not None:
            return relay.focused and await on_own_thread(is_present, terminal, relay.last_input)
        pane = pane_of(terminal)
        if pane is None:
            return await on_own_thread(is_window_looked_at, terminal)
        if pane.server in self._servers:
            audience = await self._servers[pane.server].ask()
        else:
            audience = await on_own_thread(ask_audience, terminal, pane.server)
        return audience is not None and await on_own_thread(is_pane_looked_at, pane.id, audience)

    async def last_used(self) -> float | None:
        """When the person last used this computer's desktop or an agent's terminal, as far as that is known."""
        sessions = list(self._tracker.board.sessions.values())
        times = [self._last_input(session) for session in sessions]
        # A service may have no display of its own, so an agent's is borrowed if there is one.
        terminals = filter(None, map(self._terminals.note, sessions))
        presence = native(Presence)()
        window = next(filter(presence.has_desktop, terminals), None) or Terminal("", (), dict(os.environ))
        idle_seconds = await on_own_thread(presence.idle_seconds, window)
        if idle_seconds is not None:
            times.append(time.time() - idle_seconds)
        return max(filter(None, times), default=None)

    def _last_input(self, session: Session) -> float | None:
        terminal = self._terminals.note(session)
        if terminal is None:
            return None
        return Visits.last_input(terminal.tty)

    def _is_current(self, session_id: str, watch: Watch) -> bool:
        """What was found out about one turn says nothing of the next, which may have ended meanwhile."""
        session = self._tracker.board.sessions.get(session_id)
        if session is None or self._watches.get(session_id) is not watch or session.pid != watch.pid:
            return False
        # A failure that has been seen is no longer unread, and still awaits its visit.
        return unread.awaits_visit(session) and session.unread_since in (watch.unread_since, None)

    def _start(self, session: Session) -> None:
        terminal = self._terminals.note(session)
        watch = Watch(session.pid, session.unread_since, time.time(), terminal)
        self._watches[session.id] = watch
        if terminal and terminal.tty:
            with suppress(OSError):  # The terminal has closed.
                watch.stop = self._visits.watch(terminal.tty, partial(self._on_input, session.id, watch))
                watch.pane = pane_of(terminal)
        if terminal and watch.pane and watch.pane.server not in self._servers:
            server = watch.pane.server
            self._servers[server] = PaneVisits(server, terminal, self._visits, self._on_pane_visit)
        self._tracker.amend(session.id, partial(replace, visits_sensed=watch.stop is not None))
        if watch.stop:
            self._check_soon(session.id, watch)
        else:
            self._release(session.id, watch)

    def _stop(self, session_id: str) -> None:
        watch = self._watches.pop(session_id)
        if watch.stop:
            watch.stop()
        servers_in_use = {each.pane.server for each in self._watches.values() if each.pane}
        for server in self._servers.keys() - servers_in_use:
            self._servers.pop(server).close()

    def _stop_all(self) -> None:
        for session_id in list(self._watches):
            self._stop(session_id)

    def _on_input(self, session_id: str, watch: Watch, is_from_person: bool) -> None:
        is_passed = watch.terminal is not None and self._terminals.may_be_passed(watch.terminal)
        if is_from_person and not is_passed:
            self._confirm_soon(session_id, watch)
            return
        self._tracker.memories.discount_input(session_id)
        # Coming to a window can resize it, so the person may be there all the same.
        self._check_soon(session_id, watch)

    def _on_pane_visit(self, pane: Pane, not_before: float, audience: Audience) -> None:
        for session_id, watch in list(self._watches.items()):
            if watch.pane == pane and watch.began <= not_before:
                self._confirm_soon(session_id, watch, audience)

    def _confirm_soon(self, session_id: str, watch: Watch, audience: Audience | None = None) -> None:
        if watch.terminal and not watch.is_confirming:
            watch.is_confirming = True
            spawn(self.name, self._read_unless_deserted(session_id, watch, watch.terminal, audience))

    async def _read_unless_deserted(
        self, session_id: str, watch: Watch, terminal: Terminal, audience: Audience | None
    ) -> None:
        try:
            if audience is None and watch.pane and watch.pane.server in self._servers:
                audience = await self._servers[watch.pane.server].ask()
            was_nobody = await on_own_thread(is_deserted, terminal, audience)
        finally:
            watch.is_confirming = False
        if was_nobody:
            self._tracker.memories.discount_input(session_id)
        elif self._is_current(session_id, watch):
            self._tracker.read(session_id, CAUSE)

    def _check_soon(self, session_id: str, watch: Watch) -> None:
        if not watch.is_checking:
            watch.is_checking = True
            spawn(self.name, self._read_if_looked_at(session_id, watch))

    async def _read_if_looked_at(self, session_id: str, watch: Watch) -> None:
        """A failure stays red even so, since the person has not done anything about it yet."""
        deadline = Timer(partial(self._release, session_id, watch))
        deadline.after(LONGEST_HOLD)
        try:
            session = self._tracker.board.sessions.get(session_id)
            if session and await self.is_looked_at(session) and self._is_current(session_id, watch):
                self._tracker.amend(session_id, unread.seen)
        finally:
            watch.is_checking = False
            deadline.cancel()
            self._release(session_id, watch)

    def _release(self, session_id: str, watch: Watch) -> None:
        if self._is_current(session_id, watch):
            self._tracker.amend(session_id, partial(replace, held=False))
