"""`andon run` on a real terminal, with the real daemon."""

import os
import random
import shlex
import signal
import sys
from contextlib import ExitStack, closing

import psutil
import pytest

from andon.relays.program_status.sequences import ANSWER
from tests.relays.support import lists, noise, report
from tests.sensing.support import ClaudeSession
from tests.support import PATIENCE, eventually

if sys.platform == "win32":
    pytest.skip("Windows has no relay", allow_module_level=True)

import termios

from tests.ttys import FOCUS_IN, FOCUS_OUT, Pty

PYTHON = [sys.executable, "-I", "-S", "-c"]
HEED = "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); os.execvp('bash', sys.argv[1:])"
#: A test run in the background inherits an ignored SIGINT.
HEEDING_BASH = [*PYTHON, HEED, "bash"]
#: Writes out whatever is written to the pipe that it is given, and adds its input to the file beside that.
PUPPET = """
import os, select, sys, tty
tty.setraw(0)
pipe = os.open(sys.argv[1], os.O_RDWR)
keys = open(sys.argv[1] + ".keys", "ab", buffering=0)
sys.stdout.buffer.write(b"pid %d ready" % os.getpid())
while True:
    sys.stdout.flush()
    if pipe in select.select([0, pipe], [], [])[0]:
        sys.stdout.buffer.write(os.read(pipe, 65536))
    elif not keys.write(os.read(0, 65536)):
        break
"""
#: Two processes of one job, which count and name the signals that they get.
FAMILY = """
import os, signal
heeded = {signal.SIGTERM, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, heeded)
name = "parent" if os.fork() else "child"
os.write(1, f"{name} ready\\n".encode())
for count in range(1, 9):
    os.write(1, f"{name} had {signal.sigwait(heeded).name} {count}\\n".encode())
"""
ASKING = report("state=blocked:kind=permission:app=deploy:msg=TUFSS0VSV09SRA==")


class Terminal(Pty):
    def shows(self, text):
        eventually(lambda: text in self.output, explain=lambda: repr(self.output))

    def modes(self):
        return termios.tcgetattr(self._master)

    def is_raw(self):
        return not self.modes()[3] & termios.ISIG


class Puppet:
    def __init__(self, folder):
        self._pipe = folder / "puppet"
        self._keys = folder / "puppet.keys"
        os.mkfifo(self._pipe)
        (folder / "puppet.py").write_text(PUPPET)
        self.command = [sys.executable, "-I", "-S", str(folder / "puppet.py"), str(self._pipe)]

    def wait_in(self, terminal):
        terminal.shows(b" ready")
        self.pid = int(terminal.output.rpartition(b"pid ")[2].split()[0])

    def say(self, output):
        self._pipe.write_bytes(output)

    def gets(self, keys):
        eventually(lambda: self._keys.read_bytes() == keys, explain=lambda: repr(self._keys.read_bytes()[-200:]))


@pytest.fixture
def open_terminal(andon):
    with ExitStack() as stack:
        yield lambda *command: stack.enter_context(closing(Terminal(command, andon.environment | {"PS1": "$ "})))


@pytest.fixture
def run(andon, open_terminal):
    return lambda *arguments: open_terminal(*andon.program, "run", *arguments)


@pytest.fixture
def puppet(tmp_path):
    return Puppet(tmp_path)


@pytest.fixture
def terminal(run, puppet):
    terminal = run("--", *puppet.command)
    puppet.wait_in(terminal)
    eventually(terminal.is_raw)
    return terminal


def destination(andon):
    return andon.client.post("/go/way")["way"]["terminal"]["tty"]


def test_output_and_input_pass_unchanged_however_they_are_cut_up(terminal, puppet):
    chance = random.Random(1)
    pieces = noise(chance, 3000)
    start = terminal.output
    for piece in pieces:
        terminal.send(piece)
    puppet.gets(b"".join(pieces))
    for piece in pieces:
        puppet.say(piece)
    eventually(lambda: terminal.output == start + b"".join(pieces))


def test_a_probe_is_answered_before_the_terminal_can_and_still_reaches_it(terminal, puppet):
    puppet.say(report("?") + b"\x1b[6n")
    puppet.gets(ANSWER + b"\x1b[1;1R")
    terminal.shows(report("?"))


@pytest.mark.journey
def test_reports_replace_the_runs_row_and_their_text_goes_nowhere(andon, terminal, puppet):
    lists(andon.start(), ("run", "working"))
    puppet.say(ASKING)
    lists(andon, ("deploy", "waiting", "approval"), fields=("agent", "state", "reason"))
    puppet.say(report("state=error:app=deploy"))
    lists(andon, ("deploy", "failed"))
    puppet.say(report("state=clear"))
    lists(andon)
    andon.stop()
    stored = b"".join(path.read_bytes() for path in andon.folder.iterdir() if path.is_file())
    assert b"MARKERWORD" not in stored
    assert b"TUFSS0VSV09SRA" not in stored


def test_a_hung_daemon_delays_no_key_and_a_new_one_is_told_the_present(andon, terminal, puppet):
    lists(andon.start(), ("run", "working"))
    andon.process.send_signal(signal.SIGSTOP)
    puppet.say((report("state=working") + report("state=done")) * 3000 + ASKING)
    terminal.shows(ASKING)
    terminal.send(b"key")
    puppet.gets(b"key")
    andon.kill()
    lists(andon.start(), ("deploy", "waiting"))
    assert andon.states() == ["waiting"]


def test_a_turn_is_unread_unless_the_terminal_has_the_focus_and_stays_so_over_a_restart(andon, terminal, puppet):
    andon.start()
    terminal.send(FOCUS_IN)
    puppet.gets(FOCUS_IN)
    puppet.say(report("state=working:app=a") + report("state=done:app=a"))
    lists(andon, ("a", "done", False), fields=("agent", "state", "unread"))
    puppet.say(report("state=working:app=a"))
    terminal.send(FOCUS_OUT)
    puppet.gets(FOCUS_IN + FOCUS_OUT)
    puppet.say(report("state=done:app=a"))
    lists(andon, ("done", True), fields=("state", "unread"))
    andon.stop()
    lists(andon.start(), ("done", True), fields=("state", "unread"))
    terminal.send(FOCUS_IN)
    lists(andon, (False,), fields=("unread",))


def test_an_agent_that_is_also_read_is_one_session_in_the_persons_terminal(andon, terminal, puppet):
    andon.start()
    puppet.say(report("state=blocked:app=claude-code"))
    lists(andon, ("claude", "waiting"))
    ClaudeSession(andon.home / ".claude", puppet.pid).status("busy")
    puppet.say(report("state=idle:app=claude-code"))
    lists(andon, ("claude", "working"))
    puppet.say(report("state=blocked:app=claude-code"))
    lists(andon, ("claude", "waiting"))
    assert destination(andon) == terminal.device
    os.kill(puppet.pid, signal.SIGKILL)
    lists(andon)


def test_an_agent_that_is_only_read_replaces_the_runs_row(andon, terminal, puppet):
    lists(andon.start(), ("run", "working"))
    ClaudeSession(andon.home / ".claude", puppet.pid).status("busy")
    lists(andon, ("claude", "working"))


def test_a_wrapped_shell_has_a_row_only_while_a_program_reports(andon, run, puppet):
    andon.start()
    terminal = run("--only-reports", "--", "bash", "--norc")
    terminal.send(shlex.join(puppet.command).encode() + b"\n")
    puppet.wait_in(terminal)
    puppet.say(ASKING)
    lists(andon, ("deploy", "waiting"))
    os.kill(puppet.pid, signal.SIGKILL)
    lists(andon)
    terminal.send(b"exit 3\n")
    assert terminal.process.wait(PATIENCE) == 3
    assert andon.states() == ["waiting", "gone"]


def test_a_relay_inside_a_relay_shows_one_row(andon, run, puppet):
    andon.start()
    terminal = run("--only-reports", "--", *andon.program, "run", "--", *puppet.command)
    puppet.wait_in(terminal)
    lists(andon, ("run", "working"))
    puppet.say(ASKING)
    terminal.shows(ASKING)
    lists(andon, ("deploy", "waiting"))
    assert destination(andon) == terminal.device


def test_a_command_that_never_reports_ends_by_its_status(andon, run):
    andon.start()
    terminal = run("--", "sh", "-c", "echo last words; exit 7")
    assert terminal.process.wait(PATIENCE) == 7
    terminal.shows(b"last words\r\n")
    lists(andon, ("run", "failed"))


def test_gpg_is_pointed_at_the_commands_own_terminal(andon, run):
    andon.environment["GPG_TTY"] = "/dev/tty0"
    run("--", "sh", "-c", 'test "$GPG_TTY" = "$(tty)" && echo same').shows(b"same")


def test_what_the_command_leaves_running_lives_on(run, tmp_path):
    gate = tmp_path / "gate"
    terminal = run("--", "sh", "-c", f"(until test -e {gate}; do sleep 0.05; done; rm {gate}) &")
    assert terminal.process.wait(PATIENCE) == 0
    gate.touch()
    eventually(lambda: not gate.exists())


def test_the_size_and_its_changes_reach_the_command(run):
    terminal = run("--", "sh", "-c", "trap 'stty size' WINCH; stty size; while :; do sleep 0.05; done")
    terminal.shows(b"50 160")
    terminal.resize(90, 30)
    terminal.shows(b"30 90")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_ends_the_command_and_the_terminal_is_restored(andon, open_terminal, puppet, number):
    command = shlex.join([*andon.program, "run", "--", *puppet.command])
    terminal = open_terminal("sh", "-c", f"echo before; read line; {command}; echo status $?; exec sleep 600")
    terminal.shows(b"before")
    modes = terminal.modes()
    terminal.send(b"\n")
    puppet.wait_in(terminal)
    eventually(terminal.is_raw)
    [relay] = psutil.Process(terminal.pid).children()
    relay.send_signal(number)
    terminal.shows(b"status %d" % (128 + number))
    eventually(lambda: terminal.modes() == modes and not psutil.pid_exists(puppet.pid))


def test_a_signal_reaches_the_commands_children_only_if_it_was_sent_to_the_whole_job(run, tmp_path):
    script = tmp_path / "family.py"
    script.write_text(FAMILY)
    terminal = run("--", sys.executable, str(script))
    terminal.shows(b"parent ready")
    terminal.shows(b"child ready")
    os.killpg(terminal.pid, signal.SIGTERM)
    terminal.shows(b"parent had SIGTERM 1")
    terminal.shows(b"child had SIGTERM 1")
    os.kill(terminal.pid, signal.SIGTERM)
    terminal.shows(b"parent had SIGTERM 2")
    os.killpg(terminal.pid, signal.SIGUSR1)
    terminal.shows(b"child had SIGUSR1 2")
    assert terminal.output.count(b"child had SIGTERM") == 1


def test_ctrl_c_also_stops_the_script_that_called_it(andon, open_terminal):
    command = shlex.join([*andon.program, "run", "--", *PYTHON, "print('ready'); input()"])
    terminal = open_terminal(*HEEDING_BASH, "-c", f"{command}; sleep 600; true")
    terminal.shows(b"ready")
    terminal.send(b"\x03")
    assert terminal.process.wait(PATIENCE) == -signal.SIGINT


def test_ctrl_z_bg_and_fg_work_as_without_it(andon, open_terminal):
    andon.start()
    terminal = open_terminal("bash", "--norc", "-b")
    terminal.send(shlex.join([*andon.program, "run", "--", "sed", "s/in/out/"]).encode() + b"\n")
    lists(andon, ("run", "working"))
    eventually(terminal.is_raw)
    terminal.send(b"\x1a")
    terminal.shows(b"Stopped")
    lists(andon, ("run", "idle"))
    terminal.send(b"bg\n")
    eventually(lambda: terminal.output.count(b"Stopped") == 2, explain=lambda: repr(terminal.output))
    terminal.send(b"fg\n")
    eventually(terminal.is_raw)
    terminal.send(b"inside\n\x04")
    terminal.shows(b"outside")
    lists(andon, ("run", "done"))


def test_what_the_command_leaves_running_still_reaches_the_terminal(andon, open_terminal, tmp_path):
    gate = tmp_path / "gate"
    script = f"(until test -e {gate}; do sleep 0.05; done; echo late) &"
    command = shlex.join([*andon.program, "run", "--", "sh", "-c", script])
    terminal = open_terminal("sh", "-c", f"{command}; echo over; exec sleep 600")
    terminal.shows(b"over")
    gate.touch()
    terminal.shows(b"late")


def test_a_ctrl_c_that_the_command_catches_is_no_failure_and_reaches_the_caller(andon, open_terminal):
    andon.start()
    catching = shlex.join([*andon.program, "run", "--", "sh", "-c", "trap 'exit 2' INT; echo ready; read line"])
    terminal = open_terminal(*HEEDING_BASH, "-c", f"trap 'echo caller heard' INT; {catching}; echo status $?")
    terminal.shows(b"ready")
    lists(andon, ("run", "working"))
    terminal.send(b"\x03")
    terminal.shows(b"status 2")
    lists(andon)
    assert andon.states() == ["working", "gone"]
    assert b"caller heard" in terminal.output


def test_killing_a_stopped_job_ends_all_of_it(andon, open_terminal, tmp_path):
    script = tmp_path / "build.sh"
    script.write_text("sh -c 'echo pid $$ ready; exec sleep 600'; true")
    terminal = open_terminal("bash", "--norc", "-b")
    terminal.send(shlex.join([*andon.program, "run", "--", "sh", str(script)]).encode() + b"\n")
    terminal.shows(b" ready")
    step = psutil.Process(int(terminal.output.rpartition(b"pid ")[2].split()[0]))
    terminal.send(b"\x1a")
    terminal.shows(b"Stopped")
    terminal.send(b"kill %1\n")
    eventually(lambda: not step.is_running())


def test_with_no_terminal_to_spare_the_command_just_runs(open_terminal):
    program = "import os, andon.cli; os.openpty = lambda: os.close(-1); andon.cli.main()"
    terminal = open_terminal(sys.executable, "-c", program, "run", "--", "tty")
    terminal.shows(terminal.device.encode() + b"\r\n")
