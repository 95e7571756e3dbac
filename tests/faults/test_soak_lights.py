"""Every kind of light, on the test clock, under random waits, sleeps, crashes and outages."""

import asyncio
import random
from unittest import mock

import pytest

from andon.testing.clock import on_test_clock
from andon.testing.driver_contract.rig import Rig
from tests.faults.support import EFFORT, SEED
from tests.lights.devices import SCENE, THEIRS, every_device

pytestmark = pytest.mark.slow

ROUNDS = 2 * EFFORT
STEPS = 12
SETTLED_SECONDS = 20
MOVES = ("ask", "ask", "answer", "sleep", "crash", "restart", "outage")
DEVICES = every_device()


class Soak:
    def __init__(self, rig):
        self.rig = rig
        self.device = rig.device
        self.dice = random.Random(f"{SEED} {self.device.kind}")
        self.is_shared = not rig.settings.dedicated
        self.own = SCENE if self.is_shared else self.device.idle
        self.story = [f"Seed {SEED}."]

    async def play(self, move):
        self.story.append(move)
        await getattr(self, move)()
        await asyncio.sleep(self.dice.choice([0, 0.01, 0.3, 3]))

    async def ask(self):
        await self.rig.emit("waiting", request=str(len(self.story)))

    async def answer(self):
        await self.rig.emit("ended")

    async def sleep(self):
        await asyncio.sleep(SETTLED_SECONDS)
        self.rig.lights.set_asleep(True)
        await self.rig.lights.settle(4)
        assert self.device.color == self.own, self.story
        await asyncio.sleep(self.dice.choice([1, 35]))
        self.rig.lights.set_asleep(False)

    async def crash(self):
        await self.rig.crash()
        await self.rig.start()

    async def restart(self):
        await self.rig.lights.close()
        await self.rig.start()

    async def outage(self):
        await self.device.stop()
        await self.play(self.dice.choice(["ask", "answer", "crash"]))
        await self.device.start()

    async def ends_with(self, move, color):
        await self.play(move)
        await asyncio.sleep(SETTLED_SECONDS)
        assert self.device.color == color, self.story

    def change_by_hand(self):
        if self.is_shared:
            self.own = self.dice.choice([SCENE, THEIRS, None])
            self.story.append(f"the person sets {self.own}")
            self.device.set_by_hand(self.own)


@pytest.mark.parametrize("name", DEVICES)
@on_test_clock
async def test_each_round_ends_with_the_persons_state(name):
    with mock.patch("andon.lights.relocate.Relocator.lost"):  # A search would leave this computer.
        async with Rig(DEVICES[name]()) as rig:
            soak = Soak(rig)
            for _ in range(ROUNDS):
                for _ in range(STEPS):
                    await soak.play(soak.dice.choice(MOVES))
                await soak.ends_with("ask", rig.device.asking)
                await soak.ends_with("answer", soak.own)
                soak.change_by_hand()


class SharedSoak(Soak):
    """One of two andons. The lamp may go on showing the other's wait while this one sleeps."""

    async def sleep(self):
        self.rig.lights.set_asleep(True)
        await self.rig.lights.settle(4)
        await asyncio.sleep(self.dice.choice([1, 35]))
        self.rig.lights.set_asleep(False)


@pytest.mark.parametrize("name", ["wled with a white channel", "kasa", "lifx", "home-assistant", "hue"])
@on_test_clock
async def test_with_two_andons_on_one_lamp_each_round_ends_with_the_persons_state(name):
    with mock.patch("andon.lights.relocate.Relocator.lost"):
        async with Rig(DEVICES[name]()) as laptop, laptop.beside_another() as desktop:
            first, second = SharedSoak(laptop), SharedSoak(desktop)
            second.dice, second.story = first.dice, first.story
            for _ in range(ROUNDS):
                for _ in range(STEPS):
                    soak = first.dice.choice([first, second])
                    first.story.append("laptop:" if soak is first else "desktop:")
                    await soak.play(soak.dice.choice(MOVES))
                await second.play("answer")
                await first.ends_with("ask", laptop.device.asking)
                await first.ends_with("answer", first.own)
                first.change_by_hand()
