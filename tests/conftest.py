import itertools
import os
import signal
import time

import pytest
from hypothesis import HealthCheck, settings

from tests.support import NO_KEYRING, NO_SYSTEM_BUS, Andon, Zone

OUTSIDE_INFLUENCES = (
    *("ANDON_HOME", "NO_COLOR", "APPDATA", "XDG_", "DBUS_", "DISPLAY", "WAYLAND_", "TMUX"),
    *(
        "CLAUDE_",
        "CLINE_",
        "CODEX_",
        "COPILOT_",
        "GEMINI_",
        "GROK_",
        "KIMI_",
        "OPENCODE_",
        "PI_CODING_",
        "QWEN_",
        "ANTHROPIC_",
        "KASA_",
        "HASS_",
        "HUE_",
    ),
)

# A shell's background job and `nohup` ignore these signals, and so would every program that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
for ignored in {"SIGHUP", "SIGQUIT"} & set(signal.Signals.__members__):
    signal.signal(signal.Signals[ignored], signal.SIG_DFL)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def new_homes(tmp_path_factory):
    """pytest's own numbering lists every folder that it has made so far, for each new one."""
    homes = tmp_path_factory.mktemp("home", numbered=False)
    return (homes / str(number) for number in itertools.count())


@pytest.fixture(autouse=True)
def scratch_home(new_homes, monkeypatch):
    """No test can reach the real home folder, even by mistake."""
    home = next(new_homes)
    home.mkdir(0o700)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in list(os.environ):
        if name.startswith(OUTSIDE_INFLUENCES) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name, value in (NO_KEYRING | NO_SYSTEM_BUS).items():
        monkeypatch.setenv(name, value)
    return home


@pytest.fixture
def andon(scratch_home):
    """The program, with its daemon not yet started."""
    with Andon(scratch_home) as program:
        yield program


@pytest.fixture
def zone(tmp_path, monkeypatch):
    """This process's time zone, which starts as UTC."""
    zone = Zone(tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone.variable)
        time.tzset()
        yield zone
    time.tzset()


def pytest_itemcollected(item):
    runs_the_program = {"andon", "box"} & set(item.fixturenames)
    if item.get_closest_marker("outside") or (runs_the_program and not item.get_closest_marker("journey")):
        item.add_marker("slow")


def pytest_collection_modifyitems(items):
    """Other people's programs have races of their own, so CI gives a test of one more tries. Each failure is shown."""
    retries = int(os.environ.get("ANDON_TESTS_RETRIES", 0))
    for item in items:
        if retries and item.get_closest_marker("outside"):
            item.add_marker(pytest.mark.flaky(reruns=retries))


def pytest_configure(config):
    config.option.rerun_show_tracebacks = True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("ANDON_TESTS_MAY_SKIP") == "no":
        report.outcome, report.longrepr = "failed", f"No test may be skipped here: {report.longrepr[-1]}"
    return report


@pytest.fixture
def box(tmp_path):
    """Another computer, with its daemon not yet started."""
    with Andon(tmp_path / "box") as program:
        yield program
