"""The commands, and the real daemon's process, against a simulated lamp."""

import os
import sys
import tomllib

import pytest

from andon.lights.kinds.kasa.simulator import KasaSimulator
from andon.lights.settings import LightSettings
from andon.settings.file import load_settings
from andon.settings.light_entries import add_light, remove_light
from andon.simulators.threaded import Threaded
from tests.lights.rig import CLAUDE, SCENE
from tests.lights.support import WledLamp
from tests.sensing.support import ClaudeSession
from tests.support import eventually


@pytest.fixture
def lamp():
    with WledLamp(scene={"bri": 200, "seg": [{"id": 0, "col": [SCENE[1:]]}]}) as lamp:
        yield lamp


@pytest.fixture
def desk(andon, lamp):
    andon.configure(f'[[lights]]\nname = "desk"\nkind = "wled"\naddress = "{lamp.address}"\n')


def test_a_light_is_added_listed_tested_and_removed_with_no_daemon(andon, lamp):
    before = lamp.state
    andon.run("light", "add", "WLED", f"HTTP://{lamp.address}/", "--name", "Living Room")
    [saved] = load_settings(andon.folder / "config.toml").lights
    assert (saved.address, saved.id) == (lamp.address, "02a1b2c3d4e5")
    [listed] = andon.json("light", "list")
    expected = {"name": "Living Room", "kind": "wled", "look": "beacon", "result": "verified"}
    assert listed.items() >= (expected | {"on": True, "color": "#55aaff", "brightness": 78}).items()
    assert not lamp.writes

    assert andon.run("light", "test", "living-room", "--seconds", 0).stdout.count("verified") == 6
    assert (len(lamp.writes), lamp.state) == (7, before)

    andon.run("light", "remove", "LIVING ROOM")
    assert not load_settings(andon.folder / "config.toml").lights


def test_a_running_daemon_uses_an_added_light_at_once_and_gives_a_removed_one_back(andon, lamp):
    andon.start()
    andon.run("emit", "claude", "one", "waiting")
    andon.run("light", "add", "wled", lamp.address)
    lamp.wait_for(CLAUDE)
    assert {"wled", "shared", CLAUDE, "verified"} <= set(andon.run("light", "list").stdout.split())
    andon.run("light", "remove", "wled")
    lamp.wait_for(SCENE)
    assert [light["kind"] for light in andon.status()["lights"]] == ["virtual"]


@pytest.mark.journey
def test_the_scene_survives_kill_9(andon, lamp, desk):
    before = lamp.state
    andon.start().emit("claude", "one", "waiting")
    lamp.wait_for(CLAUDE)
    andon.kill()
    andon.start()
    eventually(lambda: andon.status()["lights"][0]["result"] == "verified")
    assert (lamp.color, len(lamp.writes)) == (CLAUDE, 1)
    andon.emit("claude", "one", "resolved")
    eventually(lambda: lamp.state == before)


@pytest.mark.parametrize("how", ["stop", "kill"] if sys.platform != "win32" else ["kill"])
def test_the_scene_comes_back_on_exit_or_when_the_light_of_a_killed_daemon_is_removed(andon, lamp, desk, how):
    andon.start().emit("claude", "one", "waiting")
    lamp.wait_for(CLAUDE)
    if how == "stop":
        andon.stop()
    else:
        andon.kill()
        andon.run("light", "remove", "desk")
    assert lamp.color == SCENE


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["add", "lava", "{address}"], 2, "use awtrix, busylight, command, home-assistant, hue, kasa"),
        (["add", "wled"], 2, "needs an `address`"),
        (["add", "wled", "{address}:x"], 2, "is not an address"),
        (["add", "wled", "{address}"], 1, "is the light 'desk' already"),
        (["add", "virtual", "--name", "DESK"], 1, "a light called 'desk' already"),
        (["add", "wled", "{address}", "--entity", "light.a"], 2, "takes no `entity`"),
        (["add", "home-assistant", "{address}", "--entity", "switch.a"], 2, "needs an `entity` that is a light"),
        (["set", "desk"], 2, "Say what to change"),
        (["set", "desk", "101%"], 2, "not a brightness"),
        (["set", "desk", "90%"], 1, "can overload"),
        (["set", "desk", "reddish"], 2, "not a colour"),
        (["set", "desk", "off", "red"], 2, "takes no colour"),
        (["set", "desk", "--white", "200"], 2, "not a white"),
        (["set", "shelf", "on"], 1, "The lights are: desk"),
        (["discover", "--kind", "virtual"], 2, "not a kind that can be discovered"),
        (["remove", "shelf"], 1, "No light called 'shelf'"),
        (["test", "shelf"], 1, "The lights are: desk"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(andon, lamp, desk, arguments, code, cause):
    before = (andon.folder / "config.toml").read_bytes()
    result = andon.run("light", *(each.format(address=lamp.address) for each in arguments), check=False)
    assert (result.returncode, cause in result.stderr) == (code, True), result.stderr
    assert ((andon.folder / "config.toml").read_bytes(), lamp.writes) == (before, [])


def test_with_no_daemon_a_stored_wait_lights_nothing(andon, lamp):
    andon.start().emit("claude", "one", "waiting")
    andon.stop()
    andon.run("light", "add", "wled", lamp.address)
    andon.run("light", "list")
    andon.run("light", "remove", "wled")
    assert (lamp.writes, andon.start().status()["state"]) == ([], "waiting")


def test_a_lamp_switched_off_during_claudes_dialog_stays_off_across_a_restart(andon, lamp, desk):
    ClaudeSession(andon.home / ".claude", os.getpid()).status("waiting")
    andon.start()
    lamp.wait_for(CLAUDE)
    lamp.change({"on": False})
    assert andon.client.get("/lights")[0]["overruled"]
    andon.kill()
    andon.start().reaches("waiting")
    assert (andon.client.get("/lights")[0]["overruled"], lamp.color) == (True, None)


def test_a_bulb_is_set_with_no_daemon_and_stays_so(andon):
    bulb = KasaSimulator()
    with Threaded(bulb):
        andon.run("light", "add", "kasa", bulb.address)
        assert "2700K at 40%  verified" in andon.run("light", "set", "Kitchen", "40%", "Warm", "White").stdout
        assert andon.json("light", "set", "all", "--colour", "#00f")[0]["brightness"] == 40
        assert bulb.color == "#0000ff"
        assert "#0000ff at 100%" in andon.run("light", "set", "kitchen", "100").stdout
        assert andon.json("show", "--clear", "--light", "All")[0]["color"] == "#0000ff"
        bulb.faults.dropped_writes = 1000
        result = andon.run("light", "set", "kitchen", "--off", check=False)
        assert (result.returncode, "does not show" in result.stderr) == (1, True)


def test_without_the_extra_a_bulb_gives_the_command_that_installs_it(andon, tmp_path, lamp):
    (tmp_path / "kasa.py").write_text("raise ImportError")
    andon.environment["PYTHONPATH"] = str(tmp_path)
    assert "pip install python-kasa" in andon.run("light", "add", "kasa", lamp.address, check=False).stderr


def test_something_else_at_the_address_is_not_saved(andon, lamp):
    lamp.faults.reply = b"<html>A printer</html>"
    result = andon.run("light", "add", "wled", lamp.address, check=False)
    assert (result.returncode, "does not answer like a WLED lamp" in result.stderr) == (1, True)
    assert not (andon.folder / "config.toml").exists()


def test_a_dead_light_fails_its_test(andon, lamp, desk):
    lamp.call(lamp.simulator.stop)
    result = andon.run("light", "test", check=False)
    assert (result.returncode, f"desk: {lamp.address}" in result.stderr) == (1, True)


def test_broken_settings_are_named_with_their_line(andon):
    andon.configure('[[lights]]\nname = "desk"\nkind = "wled"\naddress = "not one"\n')
    assert "config.toml, line 4" in andon.run("light", "list", check=False).stderr


def entry(name):
    return f'[[lights]]\nname = "{name}"\nkind = "virtual"\n'


FILES = {
    "empty": "",
    "only a comment": "# Mine",
    "tables": f"# Mine\n{entry('a')}\n# About b\n{entry('b')}\n# About c\n{entry('c')}\n# About looks\n[looks]\n",
    "apart": f"{entry('a')}\n# About looks\n[looks]\ndone = 'lime' # Why\n\n# About b\n{entry('b')}# The end\n",
    "inline": 'lights = [\n  {name = "a", kind = "virtual"},\n] # Mine\n',
    "none inline": "lights = [] # Mine\n",
    "no last newline": entry("a").rstrip(),
    "windows": f"\ufeff# Mine\n{entry('a')}".replace("\n", "\r\n"),
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_adding_and_removing_keep_every_comment_and_other_setting(tmp_path, text, order):
    path = tmp_path / "config.toml"
    path.write_bytes(text.encode())
    before = load_settings(path)
    new = LightSettings('Zoë\'s "lamp" \\', "wled", "127.0.0.1:81", dedicated=True, id="02a1b2c3d4e5")
    add_light(path, new)
    lights = [*before.lights, new]
    for light in lights[::order]:
        assert load_settings(path).lights == tuple(lights)
        remove_light(path, light.name)
        lights.remove(light)
    after = path.read_text(encoding="utf-8-sig")
    assert not tomllib.loads(after).get("lights")
    assert load_settings(path).looks == before.looks
    assert all(line[line.index("#") :] in after for line in text.splitlines() if "#" in line)


def test_an_order_under_a_wait_says_that_it_will_follow(andon):
    andon.start().emit("deploy", "prod", "waiting")
    assert "Your order follows" in andon.run("light", "set", "virtual", "blue").stdout
    andon.emit("deploy", "prod", "cancelled")
    assert "Your order follows" not in andon.run("light", "set", "virtual", "blue").stdout
