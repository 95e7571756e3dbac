"""Finding out where the person is takes a moment, in which the session may move on."""

import asyncio
import os
import sys
from types import SimpleNamespace

import pytest

from andon.attention import SessionState, State
from andon.daemon.visits.component import VisitSensor
from andon.terminals.terminal import Terminal
from tests.daemon.test_tracker import tracking
from tests.support import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Its terminals have no device.")


@pytest.mark.parametrize("is_updated_meanwhile", [True, False])
async def test_a_look_at_one_turn_does_not_read_the_next(tmp_path, is_updated_meanwhile):
    answers = asyncio.Queue()
    terminals = SimpleNamespace(note=lambda _: Terminal(os.devnull, (), {}))
    with tracking(tmp_path) as tracker:
        sensor = VisitSensor(tracker, terminals, None)
        sensor.is_looked_at = lambda _: answers.get()

        def finish_a_turn():
            tracker.apply(SessionState("claude", "one", State.WORKING, pid=os.getpid()))
            return tracker.apply(SessionState("claude", "one", State.DONE, pid=os.getpid()))

        session = finish_a_turn()
        sensor.update(None)
        await asyncio.sleep(0)
        finish_a_turn()
        if is_updated_meanwhile:
            sensor.update(None)
            await asyncio.sleep(0)
        answers.put_nowait(True)
        await asyncio.sleep(0)
        sensor.update(None)
        answers.put_nowait(False)
        async with asyncio.timeout(PATIENCE):
            while tracker.board.sessions[session.id].held:
                await asyncio.sleep(0)
        assert tracker.board.sessions[session.id].unread
        await sensor.close()
