"""Every command, route and MCP tool that answers at once, and the page, at a usual size and at ten times that."""

import random
import sqlite3
import statistics
import subprocess
import time
from contextlib import closing
from functools import partial

from andon.simulators.threaded import Threaded
from benchmarks.harness import PROGRAM, andon_with_lamp, empty_python, empty_python_ms, median_ms, print_row, timed
from tests.agents.support import RECORDINGS
from tests.routines.services import Services
from tests.server.browser import chromium, watched_page
from tests.support import PATIENCE

SCALES = (1, 10)
SESSIONS = 50
ROUTINES = 10
SPELLS_A_DAY = 400
PAIRS = 31
WITH_A_GOAL = (
    *("--help", "status", "status --json", "status --short", "emit bench 0 working"),
    *("status --format tmux", "status --format waybar", "status --format swiftbar"),
)
COMMANDS = (
    *("log", "ack", "quiet off", "open --print", "run -- true", "light list", "light set desk 20%", "show --clear"),
    *("say turn the desk on", "routine list", "remote list", "mcp --print-config", "setup --dry-run --no-service"),
    f"replay {RECORDINGS / 'codex/approve.jsonl'}",
)
GETS = ("/status", "/log", "/history", "/lights", "/routines")
POSTS = {
    "/emit": {"agent": "bench", "session": "0", "event": "working"},
    "/ack": {},
    "/quiet": {"seconds": None},
    "/lights/set": {"on": True},
    "/lights/clear": {},
    "/say": {"sentence": "turn the desk on"},
}
TOOLS = {
    "say": {"sentence": "turn the desk on"},
    "set_lights": {"on": True},
    "step_brightness": {"by": 1},
    "get_weather": {"place": "Paris"},
    "match_weather": {"place": "Paris"},
    "cycle_color": {"when": {"every": 3600}},
    "stop_routines": {"ids": ["none"]},
    **{name: {} for name in ("get_lights", "toggle_lights", "list_routines", "agent_status", "leave", "come_home")},
}


def fill(andon, scale):
    """A board, routines that are not due, and a month of history."""
    for number in range(SESSIONS * scale):
        andon.emit("bench", str(number), "working")
    for number in range(len(andon.client.get("/routines")), ROUTINES * scale):
        andon.client.post("/say", {"sentence": f"set the lights to {number % 25 + 1} percent in {100 + number} hours"})
    dice = random.Random(scale)
    now = time.time()
    starts = (now - dice.uniform(100, 29 * 86_400) for _ in range(SPELLS_A_DAY * 29 * scale))
    spells = [(at, f"old-{at // 9000}", "bench", dice.choice(["working", "waiting"]), at + 30) for at in starts]
    with closing(sqlite3.connect(andon.client.home.store)) as db, db:
        db.execute("DELETE FROM spells WHERE end IS NOT NULL")
        db.executemany("INSERT OR IGNORE INTO spells VALUES (?, ?, ?, ?, ?)", spells)


def command(andon, words):
    subprocess.run([PROGRAM, *words.split()], env=andon.environment, capture_output=True, check=True)


def call_tool(andon, name):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": TOOLS[name]}}
    result = andon.client.post("/mcp/relay", {"message": call}, timeout=PATIENCE)["result"]
    assert name == "stop_routines" or not result["isError"], result


def load_page(page, url):
    page.goto("about:blank")
    page.goto(url)
    page.locator(".track").first.wait_for()


def actions(andon, browser):
    for words in (*WITH_A_GOAL, *COMMANDS):
        yield f"andon {words.partition(' /')[0]}", partial(command, andon, words)
    for path in GETS:
        yield f"GET {path}", partial(andon.client.get_text, path)
    for path, body in POSTS.items():
        yield f"POST {path}", partial(andon.client.post, path, body)
    for name in TOOLS:
        yield f"MCP {name}", partial(call_tool, andon, name)
    url = andon.run("open", "--print").stdout.strip()
    yield "The page, to its timeline", partial(load_page, watched_page(browser), url)


def times_an_empty_python(action):
    """The two take turns, so that both meet the same noise."""
    return statistics.median(timed(action) / timed(empty_python) for _ in range(PAIRS))


def run(folder):
    weather = Services()
    with Threaded(weather), andon_with_lamp(folder, "--name", "desk") as (andon, _), chromium() as browser:
        with (andon.folder / "config.toml").open("a") as settings:
            settings.write(f"\n{weather.settings()}")
        fill(andon.start(), SCALES[0])
        ratios = {f"andon {words}": times_an_empty_python(partial(command, andon, words)) for words in WITH_A_GOAL}
        usual = {name: median_ms(action) for name, action in actions(andon, browser)}
        fill(andon, SCALES[1])
        tenfold = {name: median_ms(action) for name, action in actions(andon, browser)}
    floor = empty_python_ms()
    print_row("An empty Python", f"{floor:.1f} ms")
    for name, milliseconds in usual.items():
        goal = ""
        compared = ""
        if name in ratios:
            goal = "5x"
            compared = f"{ratios[name]:.1f}x an empty Python"
        elif name.startswith("andon"):
            compared = f"{milliseconds / floor:.1f}x an empty Python"
        print_row(name, f"{milliseconds:.1f} ms, 10x: {tenfold[name]:.1f}", goal, compared)
