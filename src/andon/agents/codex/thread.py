"""One Codex thread: the facts that each channel has given, and the state that follows from them.

While the daemon has a thread loaded, its socket is exact and decides. Otherwise the rollout does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from andon.agents.codex.calls import InferredDialog, Policy
from andon.agents.codex.names import Origin
from andon.agents.codex.protocol import FAILED_STATUS, FLAG_REASONS, Status
from andon.agents.codex.rollout import TURN_MARKERS, Rollout
from andon.agents.signals import Memo
from andon.agents.wants import Follow, Pace
from andon.attention import OUTCOMES, Dialog, State
from andon.attention.rules import NEWS_SECONDS

ROLLOUT_TAIL = 256 * 1024
FINISH_HOLD = 0.25
"""A prompt that was queued starts the next turn just after a finish. The reason for a failure is logged as soon."""
GOAL_HOLD = 2.0
"""The next turn of a goal is certain to come, and this only bounds the wait for it."""


@dataclass
class Thread:
    """A conversation, or one of its subagents."""

    id: str
    heard: float
    """When its rollout last grew."""
    folder: str = ""
    parent: str = ""
    children: set[str] = field(default_factory=set)
    described: bool = False
    """Enough is known of the thread to tell whether it is a session of its own."""
    hidden: bool = False
    """Codex runs the thread for itself, to name a session or to review an approval."""
    gone: bool = False
    """Its terminal or server went away. The facts are kept, because a resume brings them back unannounced."""
    closing: bool = False
    """Its process has let go of it, so no further turn will start."""
    needs_terminal: bool = False
    """The thread was found on connecting, and its terminal is yet to be looked for."""
    from_terminal: bool = False
    """The terminal program began the thread, and not the desktop app or an editor."""
    acted_on: bool = False
    """The person has just opened or prompted the thread, and the terminal that had the input is yet to be found."""
    found_at_start: bool = False
    """The end of its last turn may have come while andon was down."""
    news_since: float = 0
    """A turn that ended before this time is history."""
    plan_reviews_since: float = 0
    """A plan that was proposed before this time is no longer on any screen."""

    # What the files and processes say

    path: str = ""
    rollout: Rollout = field(default_factory=Rollout)
    holder: int = 0
    """The process that runs the thread."""
    origin: Origin = field(default_factory=Origin)
    plan_screen: int = 0
    """The process whose drawing is watched for the end of a plan review."""
    silent: bool = False
    """The rollout has not grown for so long that it is polled at the resting pace."""
    hooked: bool = False
    """The thread's hooks run, so no approval need be guessed."""
    rewritten: bool = False
    """The rollout file was rewritten, so new lines may be replays."""
    wakes_at: float | None = None
    memo: Memo | None = None

    # What the socket says

    status: Status | None = None
    """`None` unless the daemon has the thread loaded."""
    status_changed: float | None = None
    """`None` while the status is the one that was found on connecting."""
    outcome: State | None = State.IDLE
    """How the last turn ended: `WAITING` for a plan review, and `None` while the daemon is being asked."""
    told_of_cancel: bool = False
    """The daemon has called the last turn interrupted. It says that too of a turn that is only just starting."""
    has_goal: bool | None = None
    """`None` until the daemon has told of a goal."""

    @property
    def channel(self) -> str:
        """The channel that decides, for `andon log`."""
        return "socket" if self.status else "rollout"

    def turn(self, now: float) -> State:
        """How the latest turn stands."""
        turn = self._turn_by_channel()
        if turn is State.WORKING and self.rollout.hooks.retrying:
            return State.RETRYING
        if turn is State.WAITING or self.plan_is_up_for_review():
            return State.IDLE
        if now < self._held_until():
            return State.WORKING
        return turn

    def has_unwitnessed_end(self) -> bool:
        """Whether the last turn had finished or failed well before andon started, and nothing has happened since."""
        is_history = self.rollout.turn in OUTCOMES and self.rollout.turn_changed < self.news_since - NEWS_SECONDS
        return self.found_at_start and is_history and not self.status_changed and not self.plan_is_up_for_review()

    def dialogs(self, now: float) -> dict[str, Dialog]:
        """The dialogs that are open."""
        if self.status is not None:
            dialogs = self._flagged_dialogs(self.status)
        else:
            dialogs = {each.key: each.dialog for each in self._inferred() if each.due <= now}
            if self.rollout.person_reviews:
                dialogs.update(self.rollout.hooks.dialogs())
        if self.plan_is_up_for_review():
            dialogs["plan"] = Dialog("plan review", self.status_changed or self.rollout.turn_changed, inferred=True)
        return dialogs

    def next_change(self, now: float) -> float | None:
        """When the next inferred dialog or held ending falls due, if nothing else is heard by then."""
        times = [self._held_until()]
        if not self.status:
            times += [each.due for each in self._inferred()]
        return min((due for due in times if due > now), default=None)

    def awaits_a_command(self) -> bool:
        """Whether the start of a command would tell that a dialog was answered."""
        if self.status is not None or self.gone or not self.holder or not self.rollout.person_reviews:
            return False
        return self.rollout.calls.awaits_a_command(self.rollout.policy) or bool(self.rollout.hooks.dialogs())

    def follow(self) -> Follow:
        """How closely the rollout is to be followed."""
        if self.status is not None and not self._awaits_reason_for_failure():
            pace = Pace.ASKED
        elif self.rollout.turn is State.WORKING and not self.gone and not self.silent:
            pace = Pace.LIVE
        else:
            pace = Pace.RESTING
        return Follow(self.path, pace, ROLLOUT_TAIL, TURN_MARKERS)

    def announced(self) -> Memo | None:
        """The dialogs that only a hook told of, which must be kept across a restart."""
        asked = tuple((dialog.reason, dialog.at or 0) for dialog in self.rollout.hooks.dialogs().values())
        if not asked or not self.holder or self.status:
            return None
        return Memo(self.holder, self.rollout.turn_changed, asked)

    def recall(self, memo: Memo) -> None:
        """Open the dialogs of a memo again, unless the rollout has moved on since."""
        self.memo = memo
        rollout = self.rollout
        for _, asked_at in memo.dialogs:
            if rollout.turn is State.WORKING and max(rollout.turn_changed, rollout.last_return) < asked_at:
                rollout.hooks.ask_unpaired(asked_at)

    def end_turn(self, outcome: State | None) -> None:
        """Take the daemon's word on how the last turn ended."""
        if outcome is State.DONE and self.rollout.proposed_plan:
            outcome = State.WAITING
        self.outcome = outcome

    def abandon(self, now: float) -> None:
        """The daemon keeps an open request, but no screen shows it. A plan review lived in the terminal alone."""
        self.gone = True
        self.drop_last_turn(now)

    def drop_last_turn(self, now: float) -> None:
        """Neither the end of the last turn nor its plan is on a screen any more."""
        self.found_at_start = False
        self.news_since = now
        self.plan_reviews_since = now
        self.outcome = State.IDLE

    def turn_back(self, seconds: float) -> None:
        """The clock was put back."""
        self.news_since -= seconds
        self.plan_reviews_since -= seconds
        self.status_changed = self.status_changed and self.status_changed - seconds
        self.rollout.turn_changed -= seconds
        self.rollout.calls.turn_back(seconds)
        self.rollout.hooks.turn_back(seconds)

    def _turn_by_channel(self) -> State:
        if self.status is None:
            is_history = self.rollout.turn is not State.WORKING and self.rollout.turn_changed < self.news_since
            return State.IDLE if is_history else self.rollout.turn
        if self.status.type == "active" or self.outcome is None:
            return State.WORKING
        return self.outcome

    def _held_until(self) -> float:
        """Until when the end of the turn is not shown, because it may be no end."""
        ended = self.status_changed or self.rollout.turn_changed
        if self._awaits_reason_for_failure():
            return ended + FINISH_HOLD
        is_doubtful_cancel = self.told_of_cancel and self.rollout.turn in (State.WORKING, State.DONE)
        if self.closing or not (is_doubtful_cancel or self._turn_by_channel() is State.DONE):
            return 0
        if self._pursues_a_goal():
            return ended + GOAL_HOLD
        return ended + FINISH_HOLD

    def _pursues_a_goal(self) -> bool:
        if self.has_goal is None:
            return self.rollout.has_goal
        return self.has_goal

    def _awaits_reason_for_failure(self) -> bool:
        return self.status == FAILED_STATUS and self.rollout.turn is State.WORKING

    def _flagged_dialogs(self, status: Status) -> dict[str, Dialog]:
        at = None
        if not self.status_changed:
            at = self.rollout.last_call  # On connecting, this is the nearest thing to a time for the dialog.
        flags = [flag for flag in status.active_flags if flag.startswith("waiting")]
        return {flag: Dialog(FLAG_REASONS.get(flag, "request"), at) for flag in flags}

    def _inferred(self) -> Iterator[InferredDialog]:
        hooks_run = self.hooked or self.rollout.hooks.heard
        guessed = Policy() if hooks_run else self.rollout.policy
        if not self.rollout.unattended:
            yield from self.rollout.calls.dialogs(guessed, observed=bool(self.holder))

    def plan_is_up_for_review(self) -> bool:
        """Codex calls such a thread idle, but its terminal is asking whether to carry the plan out."""
        if self.parent or (self.status and self.status.type != "idle"):
            return False
        if self.status_changed:
            return self.outcome is State.WAITING
        rollout = self.rollout
        return rollout.proposed_plan and rollout.turn is State.DONE and rollout.turn_changed >= self.plan_reviews_since
