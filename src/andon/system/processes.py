"""Asking about other processes. Each method may raise `psutil.Error` or `OSError`, unless it says otherwise."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import psutil

from andon.system import native


@contextmanager
def odd_errors_as_denial(pid: int | None = None) -> Iterator[None]:
    """On macOS psutil raises errors that are not its own when the kernel fails a call and gives no reason."""
    try:
        yield
    except (SystemError, RuntimeError) as error:
        raise psutil.AccessDenied(pid) from error


class Process(psutil.Process):
    """Use it in place of psutil's own, which on macOS raises `SystemError` for a process that it cannot read."""

    def cmdline(self) -> list[str]:
        with odd_errors_as_denial(self.pid):
            return super().cmdline()

    def environ(self) -> dict[str, str]:
        """It is empty for the programs that come with macOS, such as its shells."""
        with odd_errors_as_denial(self.pid):
            return super().environ() or native(Processes)().overlooked_environment(self.pid)


class Processes:
    """What psutil can say on every system."""

    home_variable = "HOME"
    """The environment variable that names a process's home folder."""
    lists_open_files_cheaply = True
    """Whether `open_files` may be called every few seconds."""

    def pids(self) -> set[int]:
        """Every process on this computer."""
        return set(psutil.pids())

    def pids_above(self, floor: int) -> set[int]:
        """The processes with a higher pid."""
        return {pid for pid in self.pids() if pid > floor}

    def find(self, pid: int) -> psutil.Process:
        """The process with this pid. Every process that andon asks about comes from here."""
        return Process(pid)

    def newest_pid(self) -> int | None:
        """The pid that was last given out, or `None` if the system does not say. It never raises."""
        return None

    def name(self, pid: int) -> str:
        """The name of the program that a process runs now."""
        return self.find(pid).name()

    def command_line(self, pid: int) -> list[str]:
        """The words of a process's command line. It is asked of every process that starts."""
        return self.find(pid).cmdline()

    def started_at(self, process: psutil.Process) -> float:
        """A process's start, by the wall clock."""
        return process.create_time()

    def overlooked_environment(self, pid: int) -> dict[str, str]:
        """The environment of a process for which psutil finds none. It never raises."""
        return {}

    def start_ticks(self, pid: int) -> int | None:
        """A process's exact start in the kernel's own ticks, or `None` if the system does not count so."""
        return None

    def open_files(self, pid: int) -> list[str]:
        """The paths of the files that a process holds open."""
        with odd_errors_as_denial(pid):
            return [file.path for file in self.find(pid).open_files()]

    def is_stopped(self, pid: int) -> bool:
        """Whether a process has been suspended, as by Ctrl+Z."""
        return self.find(pid).status() == psutil.STATUS_STOPPED

    def numbers_pids_as(self, machine_id: str, pid_namespace: str) -> bool:
        """Whether a pid of that Linux system means the same process here. It never raises."""
        return False

    def would_see(self, started: float, start_ticks: int) -> bool:
        """Whether a Linux process that started then would be listed here if it still lived. It never raises."""
        return False

    def inner_pid(self, pid: int) -> int:
        """The pid that a process knows itself by, which differs in a container."""
        return pid

    def as_seen_by(self, pid: int, path: str) -> str:
        """The path by which andon reaches what a process calls `path`, which differs in a container."""
        return path

    def is_online(self, pid: int) -> bool:
        """Whether a process has a TCP connection that is open or opening."""
        with odd_errors_as_denial(pid):
            connections = self.find(pid).net_connections("tcp")
        return any(each.status in (psutil.CONN_ESTABLISHED, psutil.CONN_SYN_SENT) for each in connections)

    def possible_children(self, processes: Sequence[psutil.Process], parents: Collection[int]) -> list[psutil.Process]:
        """Those of the processes that are worth asking for their parent. It never raises."""
        return list(processes)
