"""The real daemon and the agents under a wall clock that jumps. Timers go on as they were, as after a suspend."""

import signal
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from tests.faults.actors import KINDS, Claude, CodexAlone, OpenCode, Script, Stage, modelled, on_board
from tests.faults.support import AMBER, PINK, SCENE, SLOW, light, program, routines, say, shows
from tests.lights.support import WledLamp
from tests.sensing import support
from tests.support import eventually

pytestmark = SLOW

HOUR = 3600
LIBRARY = "faketime/libfaketimeMT.so.1"


def faketime_library():
    """The `faketime` program is not asked, as it fails if a killed process with its pid has left a semaphore behind."""
    prefix = Path(program("faketime")).resolve().parents[1]
    libraries = [*prefix.glob(f"lib*/{LIBRARY}"), *prefix.glob(f"lib/*/{LIBRARY}")]
    assert libraries, f"{LIBRARY} is not in {prefix}."
    return libraries[0]


class Clock:
    def __init__(self, andon):
        self._file = andon.home / "clock"
        self.set(0)
        andon.environment |= {
            "LD_PRELOAD": str(faketime_library()),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            **dict.fromkeys(("FAKETIME_NO_CACHE", "FAKETIME_DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"), "1"),
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        }

    def set(self, offset):
        self.offset = offset
        (draft := self._file.with_suffix(".new")).write_text(f"{offset:+}\n")
        draft.replace(self._file)

    def now(self):
        return time.time() + self.offset


@pytest.fixture
def clock(andon, monkeypatch):
    clock = Clock(andon)
    monkeypatch.setattr(support, "now", lambda: datetime.fromtimestamp(clock.now(), UTC).isoformat())
    before = set(Path("/dev/shm").glob("*faketime_*"))
    yield clock
    andon.close()
    # A process that is killed leaves the library's shared memory behind, under its pid.
    for leftover in set(Path("/dev/shm").glob("*faketime_*")) - before:
        if not psutil.pid_exists(int(leftover.name.rpartition("_")[2])):
            leftover.unlink(missing_ok=True)


@pytest.fixture
def stage(andon, clock):
    with Stage(andon) as stage:
        stage.now = clock.now
        yield stage


def play(actor, *moves):
    for move in moves:
        actor.play(move)
        agrees(actor, move)


def agrees(actor, when):
    andon = actor.stage.andon
    eventually(lambda: on_board(andon) == modelled([actor]), explain=lambda: f"After {when}: {andon.explain()}")


@pytest.mark.parametrize("kind", [*KINDS, CodexAlone])
def test_a_jump_either_way_neither_ends_a_wait_nor_keeps_one_nor_hides_the_next(andon, clock, stage, kind):
    andon.start()
    actor = kind(stage, "s1")
    play(actor, "work", "finish", "work", "ask")
    for offset, ending in ((-HOUR, ["answer", "finish"]), (-2 * HOUR, ["cancel"]), (24 * HOUR, ["answer", "finish"])):
        clock.set(offset)
        assert on_board(andon) == modelled([actor])
        play(actor, *ending)
        eventually(lambda ending=ending: "finish" not in ending or andon.states()[-1] == "done", explain=andon.explain)
        play(actor, "work", "ask")
    clock.set(48 * HOUR)
    andon.kill()
    andon.start()
    agrees(actor, "a restart")


@pytest.mark.parametrize("kind", [Claude, OpenCode, Script])
def test_an_acknowledgement_from_before_the_clock_was_put_back_covers_no_new_dialog(andon, clock, stage, kind):
    andon.start()
    actor = kind(stage, "s1")
    play(actor, "work", "ask")
    andon.client.post("/ack")
    play(actor, "answer")
    andon.kill()
    clock.set(-HOUR)
    andon.start()
    play(actor, "ask")


def test_other_activity_after_the_clock_was_put_back_ends_no_wait(andon, clock, stage):
    andon.start()
    play(actor := OpenCode(stage, "s1"), "work", "ask")
    clock.set(-HOUR)
    actor.work()
    OpenCode(stage, "s2").work()
    eventually(lambda: len(andon.status()["sessions"]) == 2)
    assert andon.status()["state"] == "waiting"


def test_a_session_keeps_its_process_across_a_jump_and_a_restart(andon, clock, stage):
    process = stage.spawn()
    andon.start().client.post("/emit", {"agent": "make", "session": "1", "event": "waiting", "pid": process.pid})
    andon.kill()
    clock.set(HOUR)
    assert andon.start().status()["state"] == "waiting"
    process.kill()
    andon.reaches("idle")


def test_after_a_night_asleep_quiet_is_over_the_wait_is_lit_and_no_missed_order_is_carried_out(andon, clock):
    with WledLamp(scene=SCENE) as lamp:
        andon.configure(light("desk", "wled", lamp.address))
        andon.start().client.post("/quiet", {"seconds": HOUR})
        andon.emit("claude", "1", "waiting")
        say(andon, "turn off the desk in 2 hours")
        andon.process.send_signal(signal.SIGSTOP)
        clock.set(9 * HOUR)
        andon.process.send_signal(signal.SIGCONT)
        eventually(lambda: andon.client.get("/routines")[0]["result"] == "missed", timeout=120)
        eventually(lambda: lamp.color == AMBER, timeout=120)
        andon.emit("claude", "1", "ended")
        shows(lamp, PINK, andon)
        assert len(routines(andon)) == 1
