import json

import pytest

from andon.lights.kinds.kasa.simulator import KasaSimulator
from andon.simulators.threaded import Threaded
from tests.routines.services import Services
from tests.support import eventually


@pytest.fixture
def bulb(andon):
    with Threaded(simulator := KasaSimulator()):
        andon.configure(f'[[lights]]\nname = "living-room"\nkind = "kasa"\naddress = "{simulator.address}"\n')
        yield simulator


def test_a_routine_is_said_once_listed_after_a_crash_and_stopped(andon, bulb):
    andon.start()
    said = andon.run("say", "cycle", "the", "living room colour every second").stdout
    assert said.startswith("Routine 1 will cycle the colour of the living room every second. The living room is on")
    eventually(lambda: len(andon.client.get("/routines")[0]["ticks"]) > 1)
    andon.kill()
    (routine,) = andon.json("routine", "list")
    assert (routine["id"], routine["every"], routine["result"]) == ("1", 1, "verified") and routine["ticks"][1:]
    assert bulb.on  # A command that only reads does not give the bulb back.
    sent = len(bulb.writes)
    andon.start()
    eventually(lambda: len(bulb.writes) > sent and bulb.on)
    assert "no routine '7'" in andon.run("routine", "stop", "7", check=False).stderr
    assert "I stopped routine 1" in andon.run("routine", "stop", "1").stdout
    assert not bulb.on and andon.client.get("/routines") == []


def test_what_is_not_understood_exits_1_and_changes_nothing(andon, bulb):
    result = andon.run("say", "turn on the living room and the garage \udcff", "--json", check=False)
    assert result.returncode == 1 and "no light called “garage" in result.stderr
    assert json.loads(result.stdout)["understood"] is False and not bulb.writes


@pytest.mark.journey
def test_an_order_needs_no_daemon_and_a_dry_run_only_shows_the_plan(andon, bulb):
    plan = andon.json("say", "living room 30%", "--dry-run")["plan"]
    assert plan == [{"do": "set_lights", "lights": ["living-room"], "on": True, "brightness": 30, "when": {}}]
    assert not bulb.writes
    assert andon.run("say", "living room 30%").stdout == "The living room is on, warm white, at 30 percent.\n"
    assert bulb.on


def test_with_no_daemon_a_change_that_cannot_last_is_not_passed_off_as_lasting(andon, bulb):
    assert "only for a moment" in andon.run("say", "living room red for an hour").stderr and not bulb.on
    assert andon.run("say", "living room red").stderr == "" and bulb.on


def test_the_model_is_set_up_with_a_key_that_stays_out_of_the_settings(andon, bulb):
    with Threaded(services := Services()):
        services.calls = [("set_lights", {"color": "orange"})]
        andon.run("routine", "model", "--url", services.url, "--key", input="sesame\n")
        assert "orange" in andon.run("say", "make it cosy").stdout
        assert services.requests[0]["headers"]["Authorization"] == "Bearer sesame"
        assert "sesame" not in (andon.folder / "config.toml").read_text()
        andon.run("routine", "model", "--off")
        assert andon.run("say", "make it cosy", check=False).returncode == 1 and len(services.requests) == 1


@pytest.mark.parametrize(("is_moved", "sent"), [(False, "Bearer sesame"), (True, None)])
def test_a_key_from_a_variable_does_not_follow_the_model_to_another_server(andon, bulb, is_moved, sent):
    andon.environment["MY_KEY"] = "sesame"
    with Threaded(first := Services()), Threaded(second := Services()):
        with (andon.folder / "config.toml").open("a") as settings:
            settings.write(f'\n[model]\nurl = "{first.url}"\nkey_variable = "MY_KEY"\n')
        server = second if is_moved else first
        server.calls = [("set_lights", {"color": "orange"})]
        andon.run("routine", "model", "--url", server.url)
        andon.run("say", "make it cosy")
        assert server.requests[0]["headers"].get("Authorization") == sent


def test_a_daemon_with_no_routine_loads_nothing_of_them(andon):
    andon.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    with (log := andon.home / "imports").open("wb") as andon.daemon_output:
        andon.start().client.get("/routines")
    assert "andon.daemon.routines" in log.read_text() and "andon.routines.plan" not in log.read_text()
