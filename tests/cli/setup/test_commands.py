"""`andon setup`, `service` and `uninstall` as a person runs them."""

import os
import subprocess
import sys

import pytest

from tests.install.support import approval_hooks, posix_only, tree
from tests.lights.rig import CLAUDE, SCENE
from tests.lights.support import WledLamp
from tests.support import PATIENCE

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in that starts a daemon is systemd's")


@pytest.fixture
def lamp(andon):
    with WledLamp(scene={"bri": 200, "seg": [{"id": 0, "col": [SCENE[1:]]}]}) as lamp:
        andon.configure(f'[[lights]]\nname = "desk"\nkind = "wled"\naddress = "{lamp.address}"\n')
        yield lamp


def test_with_no_terminal_or_a_dry_run_nothing_is_changed(andon, agents):
    before = tree(agents)
    refused = andon.run("setup", "--no-service", input="y\n" * 9, check=False)
    assert refused.returncode == 1 and "--yes" in refused.stderr
    printed = andon.run("setup", "--no-service", "--dry-run", "--yes").stdout
    assert tree(agents) == before

    output = andon.run("setup", "--no-service", "--yes").stdout
    assert "trust" in output and "Restart Gemini CLI" in output
    after = tree(agents)
    written = [content for name, content in after.items() if content and not name.endswith("installed.json")]
    assert len(written) > 6 and all(content.decode() in printed for content in written)
    assert andon.run("uninstall", input="y\n", check=False).returncode == 1
    assert tree(agents) == after
    andon.run("uninstall", "--yes")
    assert tree(agents) == before


@posix_only
@pytest.mark.journey
def test_setup_shows_each_change_and_makes_only_those_agreed_to(andon, hooks_file):
    (andon.home / ".grok").mkdir()
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"d\ny\nn\n")
    output = andon.run("setup", "--no-service", stdin=terminal).stdout
    os.close(keyboard)
    os.close(terminal)
    unasked, on_request, *_ = output.split("Go ahead?")
    assert str(hooks_file) in unasked and "PermissionRequest" not in unasked
    assert '+    "PermissionRequest": [' in on_request
    assert approval_hooks(hooks_file) and not tree(andon.home / ".grok")


@linux_only
def test_the_service_takes_over_is_left_alone_stops_starts_and_goes(andon, managers, lamp):
    (managers.folder / "really start").touch()
    andon.start()
    output = andon.run("setup", "--yes").stdout
    assert andon.process.wait(PATIENCE) == 0
    assert f"pid {andon.status()['pid']}" in output and "andon.log" in output and "desk: verified" in output
    verbs = [call.split()[2] for call in managers.calls()]
    assert [verb for verb in verbs if verb != "show"] == ["daemon-reload", "enable", "restart"]

    pid = andon.status()["pid"]
    assert "Nothing was changed" in andon.run("setup", "--yes").stdout
    assert f"running, pid {pid}" in andon.run("service", "start").stdout

    andon.emit("claude", "one", "waiting")
    lamp.wait_for(CLAUDE)
    andon.run("service", "stop")
    assert lamp.color == SCENE
    assert andon.run("service", "status", check=False).returncode == 1
    andon.run("service", "restart")
    lamp.wait_for(CLAUDE)

    andon.run("uninstall", "--yes")
    assert "systemctl --user disable --now andon.service" in managers.calls()
    assert (lamp.color, andon.client.is_running(), (andon.home / ".config").exists()) == (SCENE, False, False)
    assert "andon setup" in andon.run("service", "start", check=False).stderr


@linux_only
def test_with_no_user_manager_the_hooks_are_still_installed(andon, managers, hooks_file):
    managers.fail("--user", "Failed to connect to bus: No medium found")
    result = andon.run("setup", "--yes", check=False)
    assert result.returncode == 1 and "Failed to connect to bus" in result.stderr and "andon serve" in result.stderr
    assert approval_hooks(hooks_file) and not (andon.home / ".config").exists()


@linux_only
def test_a_manager_that_says_yes_and_starts_nothing_is_not_believed(monkeypatch):
    from andon.cli.setup import service_control as servicing
    from andon.storage.home import Home
    from andon.values.errors import AndonError

    monkeypatch.setattr(servicing, "START_SECONDS", 0.1)
    with pytest.raises(AndonError, match=r"did not answer.*andon\.log"):
        servicing.ServiceControl(Home()).start()


def test_uninstall_gives_back_a_light_that_a_crash_left_lit(andon, lamp):
    before = lamp.state
    andon.start().emit("claude", "one", "waiting")
    lamp.wait_for(CLAUDE)
    andon.kill()
    lamp.faults.reply = b"{"
    result = andon.run("uninstall", "--yes", stdin=subprocess.DEVNULL, check=False)
    assert result.returncode == 1 and "desk could not be given back" in result.stderr
    lamp.faults.reply = None
    andon.run("uninstall", "--yes")
    assert lamp.state == before


def test_a_folder_that_is_only_named_like_an_agents_is_not_written_to_unasked(andon, hooks_file):
    backup, tool, grok = (andon.home / name for name in (".codex-backup", ".codex-switcher", ".grok-notes"))
    for folder in (backup, tool, grok):
        folder.mkdir()
    (backup / "installation_id").touch()
    said = andon.run("setup", "--yes", "--no-service").stdout
    assert [[each.name for each in folder.iterdir()] for folder in (backup, tool, grok)] == [
        ["installation_id"],
        [],
        [],
    ]
    assert backup.name in said and tool.name not in said and grok.name not in said
    report = andon.start().run("doctor", check=False).stdout
    assert not any(folder.name in report for folder in (backup, tool, grok))
    assert report.count("Codex: not running") == 1

    andon.environment["CODEX_HOME"] = str(backup)
    andon.run("setup", "--yes", "--no-service")
    del andon.environment["CODEX_HOME"]
    assert (backup / "hooks.json").read_bytes() == hooks_file.read_bytes()
    andon.run("uninstall", "--yes")
    assert not (backup / "hooks.json").exists()
