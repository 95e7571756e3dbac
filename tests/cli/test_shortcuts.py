import os
import subprocess
import sys

import pytest

from andon.cli.shortcuts import find_shortcut
from tests.cli.test_help import imported_by

HEAVY = {"click", "asyncio", "msgspec", "http.client", "pathlib", "subprocess", "andon.plugins"}
PLAIN = ["status", "status --json", "status --short", "status --format tmux", "emit make 1 waiting 7"]


def outcome(andon, *words):
    result = andon.run(*words, check=False)
    return result.returncode, result.stdout, result.stderr


@pytest.mark.parametrize("line", PLAIN)
def test_a_quick_command_imports_nothing_heavy(andon, line):
    imported = imported_by(andon, *line.split())
    assert "andon.cli.client" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize("home", [[], ["--home", ".andon"]])
def test_the_daemon_loads_no_click(andon, home):
    andon.start()
    imported = imported_by(andon, "serve", *home)  # It finds that one runs already.
    assert "andon.daemon.daemon" in imported
    assert "click" not in imported


@pytest.mark.parametrize("line", ["--help", "status", "status --format waybar", "emit make 1 done"])
def test_with_no_daemon_a_shortcut_ends_as_it_would_through_click(andon, line):
    assert outcome(andon, *line.split()) == outcome(andon, "--home", andon.folder, *line.split())


def test_a_shortcut_prints_what_it_would_through_click(andon):
    andon.start().run("emit", "make", "1", "waiting", "7")
    for option in (["--short"], ["--format", "tmux"]):
        printed = outcome(andon, "status", *option)
        assert "1 waiting (make)" in printed[1]
        assert printed == outcome(andon, "--home", andon.folder, "status", *option)


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["status", "--json", "--short"],
        ["status", "--format", "TMUX"],
        ["status", "--help"],
        ["emit", "make", "1"],
        ["emit", "make", "", "done"],
        ["emit", "make", "1", "finished"],
        ["emit", "make", "1", "done", "--help"],
        ["emit", "--home", "there", "done"],
        ["emit", "make", "1", "done", "7", "8"],
    ],
)
def test_any_other_spelling_is_left_to_click(words):
    assert find_shortcut(words) is None


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe gives another error there")
def test_a_reader_that_has_gone_gets_no_complaint(andon):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as output:
        result = andon.run("--help", check=False, capture_output=False, stdout=output, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (1, "")
