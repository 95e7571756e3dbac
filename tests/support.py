"""The real `andon` program in a scratch home, for tests and benchmarks."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from andon.cli.client import Client
from andon.storage.home import Home
from andon.values.errors import AndonError

PATIENCE = 30
if sys.platform == "win32":
    PATIENCE = 90  # A process takes several times as long to start there.
# Not the launcher of a Windows environment, which has another pid, nor macOS's, which replaces `argv[0]`.
BARE_PYTHON = psutil.Process().exe()
NO_SYSTEM_BUS = {"DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/nonexistent"}
NO_KEYRING = {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}


def eventually(condition, timeout=PATIENCE, explain=lambda: ""):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"This did not come true within {timeout} s. {explain()}"
        time.sleep(0.01)
    return value


def has_exited(process):
    """Whether a `psutil.Process` has ended, reaped or not."""
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:  # It ended between the two questions.
        return True


class Zone:
    """A link that stands in for /etc/localtime, for a process whose `TZ` is `variable`."""

    def __init__(self, folder):
        self._link = Path(folder) / "localtime"
        self.variable = f":{self._link}"
        self.set("UTC")

    def set(self, name):
        draft = self._link.with_suffix(".new")
        draft.symlink_to(Path("/usr/share/zoneinfo", name))
        draft.replace(self._link)


class Andon:
    """`home` stands in for the user's home folder, and `folder` is andon's own."""

    def __init__(self, home, folder=None, **variables):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.folder = Path(folder or self.home / ".andon")
        self.client = Client(Home(self.folder))
        self.process = self.daemon_output = None
        # CI also points this at copies that were installed from a wheel and from git.
        self.program = [os.environ.get("ANDON_TESTS_PYTHON", sys.executable), "-m", "andon"]
        self.environment = {
            **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "USERNAME") if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(self.home)),
            "ANDON_HOME": str(self.folder),
            "PYTHONUTF8": "1",
            **NO_KEYRING,
            **NO_SYSTEM_BUS,
            **variables,
        }
        self._started = []

    def configure(self, text):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "config.toml").write_text(text, encoding="utf-8")

    def run(self, *arguments, check=True, **options):
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 2 * PATIENCE, "cwd": self.home, **options}
        result = subprocess.run([*self.program, *map(str, arguments)], env=self.environment, **options)
        assert "Traceback" not in (result.stderr or ""), result.stderr
        assert not check or result.returncode == 0, result.stderr
        return result

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def spawn(self, *arguments, **options):
        """A command that keeps running. It is ended with the test."""
        options = {"stdin": subprocess.DEVNULL, "cwd": self.home, **options}
        self._started.append(subprocess.Popen([*self.program, *map(str, arguments)], env=self.environment, **options))
        return self._started[-1]

    def launch(self):
        self.process = self.spawn("serve", stderr=self.daemon_output)

    def start(self):
        """Returns once the daemon has read the present state of every agent."""
        self.launch()
        eventually(lambda: self.process.poll() is not None or self._answers())
        assert self.process.poll() is None, "The daemon stopped at once."
        return self

    def stop(self):
        if sys.platform == "win32":  # There `terminate` is a kill.
            self.client.post("/quit")
        else:
            self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        # On Windows an environment's Python is a launcher, and the daemon is its child.
        launched = psutil.Process(self.process.pid).children() if sys.platform == "win32" else []
        self.process.kill()
        self.process.wait(PATIENCE)
        psutil.wait_procs(launched, PATIENCE)

    def status(self):
        return self.client.get("/status")

    def emit(self, agent, session, event, request=""):
        """As `andon emit`, without the cost of a process."""
        return self.client.post("/emit", {"agent": agent, "session": session, "event": event, "request": request})

    def reaches(self, state):
        """Wait for the board to have this state, and return the status."""
        return eventually(lambda: (status := self.status())["state"] == state and status, explain=self.explain)

    def states(self):
        """Every state that a session has been in since the daemon started, so that no flash goes unseen."""
        return [entry["state"] for entry in self.client.get("/log")]

    def explain(self):
        log = [(entry["state"], entry["cause"]) for entry in self.client.get("/log")]
        return f"\nstatus: {self.status()}\nlog: {log}"

    def close(self):
        for process in self._started:
            process.kill()
            process.communicate()
        self._started.clear()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _answers(self):
        try:
            return self.status()
        except AndonError:
            return False
