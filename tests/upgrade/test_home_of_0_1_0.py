"""The present version carries on in a home that andon 0.1.0 left when it was killed. save_home.py made that home."""

import json
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from tests.support import BARE_PYTHON, eventually
from tests.upgrade.support import (
    OWN_FILES,
    PUSH_TOKEN,
    SAVED,
    SCENE_COLOR,
    Lamp,
    PushServer,
    digest,
    free_port,
    get,
    open_codex_dialog,
    reserve_port,
    time_zone,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The saved home has the hooks of Linux and macOS")

UNIX_TIME = re.compile(r"(?<![\w.])1\d{9}(?!\w)")
# No system gives out a process id this large.
DEAD_PID = 2**30
# The saved home names these devices and servers, and nothing answers for them.
UNPLUGGED = re.compile("Café clock|hall|kitchen|MQTT|attic|box")


class OldHome:
    """The saved home, unpacked as if 0.1.0 had been killed a moment ago."""

    def __init__(self, andon, stack):
        self.andon = andon
        facts = (SAVED / "facts.json.saved").read_text(encoding="utf-8")
        # Every saved time moves by this much, so that nothing expires however old the saved home is.
        self._shift = int(time.time()) - json.loads(facts)["killed"]
        self.facts = json.loads(self._shift_times(facts))
        andon.environment["TZ"] = time_zone(self.facts["began"])

        self.lamp = stack.enter_context(Lamp(self.facts["borrowed scene"]))
        self.push = stack.enter_context(PushServer())
        unplugged = stack.enter_context(reserve_port())
        self._page_port = free_port()
        self._values = {
            "@HOME@": str(andon.home),
            "@PYTHON@": andon.program[0],
            "@BASE_PYTHON@": BARE_PYTHON,
            "@LAMP@": self.lamp.simulator.address,
            "@PUSH@": self.push.address,
            "@UNPLUGGED@": f"127.0.0.1:{unplugged.getsockname()[1]}",
            "@PAGE_PORT@": str(self._page_port),
            "@DEAD_PID@": str(DEAD_PID),
        }
        self._unpack()
        open_codex_dialog(andon.home, self.facts["began"])

    def saved(self, name):
        """Return the text that 0.1.0 left in a file."""
        text = (SAVED / f"{name}.saved").read_text(encoding="utf-8")
        if name == ".andon/store.sqlite":
            text = self._shift_times(text)
        for placeholder, value in self._values.items():
            text = text.replace(placeholder, value)
        return text

    def present(self, name):
        return (self.andon.home / name).read_text(encoding="utf-8")

    def get(self, route):
        """Ask the API on the old port, with the old token."""
        return get(self._page_port, self.saved(".andon/token").strip(), route)

    def _shift_times(self, text):
        return UNIX_TIME.sub(lambda match: str(int(match[0]) + self._shift), text)

    def _unpack(self):
        home = self.andon.home
        for name, mode in self.facts["modes"].items():
            path = home / name
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if path.suffix == ".sqlite":
                with closing(sqlite3.connect(path)) as db:
                    db.executescript(self.saved(name))
            else:
                path.write_text(self.saved(name), encoding="utf-8")
            path.chmod(int(mode, 8))

        # The receipt's digests cover files that hold paths, so they are filled in last.
        receipt = self.saved(".andon/installed.json")
        receipt = re.sub(r"@DIGEST (.+?)@", lambda match: digest(home / match[1]), receipt)
        (home / ".andon/installed.json").write_text(receipt, encoding="utf-8")


@pytest.fixture
def old(andon):
    with ExitStack() as stack:
        yield OldHome(andon, stack)


def fields(records, *names):
    return [tuple(record[name] for name in names) for record in records]


def with_state(state, records):
    return [record for record in records if record["state"] == state]


def hook_commands(text):
    return re.findall(r'"([^"]*hook\.sh[^"]*)"', text)


def run_gemini_hook(old, event, **payload):
    """Run the command that 0.1.0 installed for an event, as Gemini CLI does."""
    hooks = json.loads(old.saved(".gemini/extensions/andon/hooks/hooks.json"))["hooks"]
    command = hooks[event][0]["hooks"][0]["command"]
    payload["session_id"] = "session-2"
    payload["cwd"] = "/code/bakery"
    payload["timestamp"] = datetime.now(UTC).isoformat()
    payload["transcript_path"] = str(old.andon.home / ".gemini/tmp/bakery/chats/session-2.jsonl")
    subprocess.run(command, shell=True, input=json.dumps(payload), text=True, env=old.andon.environment, check=True)


def assert_that_a_gemini_dialog_is_shown(old):
    run_gemini_hook(old, "BeforeAgent", prompt="make")
    run_gemini_hook(old, "Notification", details={"type": "exec", "command": "make"})
    eventually(
        lambda: ("gemini", "waiting") in fields(old.andon.status()["sessions"], "agent", "state"),
        explain=old.andon.explain,
    )


def test_the_daemon_starts_with_no_note_about_the_settings_or_the_store(andon, old):
    notes = andon.start().json("status")["notes"]
    assert [note for note in notes if re.search("config|settings|store", note)] == []
    assert [note for note in notes if not UNPLUGGED.search(note)] == []


def test_every_light_is_still_there(andon, old):
    names = [light["name"] for light in andon.start().json("status")["lights"]]
    assert names == ["desk", "globe", "porch", "Café clock", "hall", "kitchen"]


def test_the_settings_keep_their_comments(andon, old):
    andon.start().stop()
    assert old.present(".andon/config.toml") == old.saved(".andon/config.toml")


def test_the_old_token_opens_the_api_on_the_old_port(andon, old):
    andon.start()
    assert old.get("/status")["state"] == "waiting"


def test_the_open_wait_is_still_shown(andon, old):
    now = with_state("waiting", andon.start().json("status")["sessions"])
    then = with_state("waiting", old.facts["sessions"])
    assert fields(now, "id", "agent") == fields(then, "id", "agent")
    assert now[0]["since"] == pytest.approx(then[0]["since"], abs=0.001)


@pytest.mark.journey
def test_the_lamp_gets_its_own_scene_back_when_the_wait_is_answered(andon, old):
    assert old.lamp.color != SCENE_COLOR
    andon.start().run("emit", "claude", "shop", "resolved", "open")
    eventually(lambda: old.lamp.state == old.facts["own scene"], explain=lambda: old.lamp.state)


def test_the_lifted_quiet_hours_stay_lifted(andon, old):
    assert andon.start().json("status")["quiet_until"] is None


def test_the_routines_are_listed_and_outlast_another_restart(andon, old):
    then = fields(old.facts["routines"], "id", "description")
    assert fields(andon.start().json("routine", "list"), "id", "description") == then
    andon.stop()
    assert fields(andon.start().json("routine", "list"), "id", "description") == then


def test_the_schedule_is_due_when_it_was(andon, old):
    schedule, _ = andon.start().json("routine", "list")
    assert schedule["next"] == old.facts["routines"][0]["next"]


def test_the_cycle_goes_on_changing_its_light(andon, old):
    def new_results():
        _, cycle = old.get("/routines")
        return [tick["result"] for tick in cycle["ticks"] if tick["at"] > old.facts["killed"]]

    andon.start()
    eventually(lambda: "verified" in new_results())


def test_an_acknowledged_dialog_that_is_still_open_stays_dark(andon, old):
    sessions = andon.start().json("status")["sessions"]
    assert [state for project, state in fields(sessions, "project", "state") if project == "garden"] == ["working"]


def test_an_acknowledged_emitted_wait_cannot_open_again(andon, old):
    andon.start().run("emit", "deploy", "staging", "waiting", "seen")
    assert ("deploy", "working") in fields(andon.json("status")["sessions"], "agent", "state")


def test_the_history_is_kept(andon, old):
    andon.start()
    history = old.get("/history")
    for spell in old.facts["history"]:
        kept = [each for each in history if each["start"] == pytest.approx(spell["start"], abs=0.000_01)]
        assert (spell["id"], spell["agent"], spell["state"]) in fields(kept, "id", "agent", "state")


def test_the_saved_secret_is_still_sent_to_the_push_server(andon, old):
    andon.start().run("push", "test")
    assert f"Bearer {PUSH_TOKEN}" in old.push.authorizations


def test_the_installed_hook_reaches_the_daemon(andon, old):
    andon.start()
    assert_that_a_gemini_dialog_is_shown(old)


def test_the_installed_hook_reaches_the_daemon_after_another_setup(andon, old):
    andon.run("setup", "--yes", "--no-service")
    andon.start()
    assert_that_a_gemini_dialog_is_shown(old)


def test_setup_changes_no_hook_command(andon, old):
    andon.run("setup", "--yes", "--no-service")
    # Codex asks for trust again if one of its entries changes.
    assert old.present(".codex/hooks.json") == old.saved(".codex/hooks.json")
    for name in (".copilot/hooks/andon.json", ".gemini/extensions/andon/hooks/hooks.json", ".grok/hooks/andon.json"):
        commands = hook_commands(old.saved(name))
        assert commands
        assert set(commands) <= set(hook_commands(old.present(name)))


def test_setup_takes_no_old_file_for_one_that_the_person_edited(andon, old):
    andon.run("setup", "--yes", "--no-service")
    assert not (andon.folder / "edited").exists()


def test_uninstall_puts_the_files_of_the_agents_back(andon, old):
    andon.run("uninstall", "--yes")
    names = [path.relative_to(andon.home).as_posix() for path in andon.home.rglob("*") if path.is_file()]
    left = {name: old.present(name) for name in names if not name.startswith((".andon/", ".codex/sessions/"))}
    assert left == OWN_FILES


def test_uninstall_gives_the_lamp_its_own_scene_back(andon, old):
    andon.run("uninstall", "--yes")
    assert old.lamp.state == old.facts["own scene"]
