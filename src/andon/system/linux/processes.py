"""Reading `/proc` directly, where psutil is too slow or not exact enough."""

import os
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from andon.system.processes import Processes

assert sys.platform == "linux"

START_FIELD = 19
STOPPED = "T"
FIRST_PID_NAMESPACE = "pid:[4026531836]"
"""The kernel's own, in which the processes of every container are listed too."""
FIRST_PROCESS_ENTRY = 256
"""In the listing of `/proc`, a process's position is at least this much more than its pid."""
READ_BYTES = 4096
SLOWEST_START = 30
"""A program notes its start within so many seconds of the kernel."""


class LinuxProcesses(Processes):
    """The questions that are asked even at rest cost a tenth of what psutil's would."""

    def pids(self) -> set[int]:
        return self.pids_above(0)

    def pids_above(self, floor: int) -> set[int]:
        listing = os.open("/proc", os.O_RDONLY)
        try:
            if floor:
                os.lseek(listing, FIRST_PROCESS_ENTRY + floor, os.SEEK_SET)
            pids = map(int, filter(str.isdigit, os.listdir(listing)))
        finally:
            os.close(listing)
        return {pid for pid in pids if pid > floor}

    def newest_pid(self) -> int | None:
        try:
            return int(os.pread(_newest_pid_file(), READ_BYTES, 0))
        except (OSError, ValueError):
            return None  # A sandbox such as gVisor has no such file.

    def name(self, pid: int) -> str:
        return _read(f"{pid}/comm").strip()

    def command_line(self, pid: int) -> list[str]:
        text = _read(f"{pid}/cmdline")
        words = text.removesuffix("\0").split("\0")
        if text.endswith("\0") and len(words) > 1:
            return words
        if not text:
            return []
        return super().command_line(pid)  # A program may have written a title here, which psutil takes apart.

    def started_at(self, process: psutil.Process) -> float:
        # psutil counts from a boot time that is rounded to the second.
        seconds_after_boot = self.start_ticks(process.pid) / os.sysconf("SC_CLK_TCK")
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - seconds_after_boot
        # A clock that jumps forward makes every process look younger. Its folder is dated by the clock as it was.
        return min(time.time() - age, os.stat(f"/proc/{process.pid}").st_ctime)

    def start_ticks(self, pid: int) -> int:
        return int(_stat_fields(pid)[START_FIELD])

    def is_stopped(self, pid: int) -> bool:
        return _stat_fields(pid)[:1] == [STOPPED]

    def numbers_pids_as(self, machine_id: str, pid_namespace: str) -> bool:
        # Every machine's first namespace has the same name, so the machine's id must agree too.
        own_id = machine_id
        with suppress(OSError):
            own_id = Path("/etc/machine-id").read_text(errors="replace").strip()
        return pid_namespace == _own_pid_namespace() and machine_id in (own_id, "")

    def would_see(self, started: float, start_ticks: int) -> bool:
        # A container runs on this kernel, and so counts its ticks from the same boot.
        booted = started - start_ticks / os.sysconf("SC_CLK_TCK")
        return abs(booted - psutil.boot_time()) < SLOWEST_START and _own_pid_namespace() == FIRST_PID_NAMESPACE

    def inner_pid(self, pid: int) -> int:
        for line in Path(f"/proc/{pid}/status").read_bytes().splitlines():
            if line.startswith(b"NSpid:"):
                return int(line.split()[-1])
        return pid

    def as_seen_by(self, pid: int, path: str) -> str:
        if os.readlink(f"/proc/{pid}/ns/mnt") == os.readlink("/proc/self/ns/mnt"):
            return path
        return f"/proc/{pid}/root{path}"


@cache
def _newest_pid_file() -> int:
    """It stays open, because opening it would be most of what the daemon does at rest."""
    return os.open("/proc/sys/kernel/ns_last_pid", os.O_RDONLY)


def _stat_fields(pid: int) -> list[str]:
    """The fields that follow the program's name, which can hold spaces and brackets."""
    return _read(f"{pid}/stat").rpartition(")")[2].split()


def _own_pid_namespace() -> str:
    with suppress(OSError):
        return os.readlink("/proc/self/ns/pid")
    return ""


def _read(name: str) -> str:
    """A file object would double the cost. A read of `/proc` is short only at the file's end."""
    descriptor = os.open(f"/proc/{name}", os.O_RDONLY)
    try:
        chunks = [os.read(descriptor, READ_BYTES)]
        while len(chunks[-1]) == READ_BYTES:
            chunks.append(os.read(descriptor, READ_BYTES))
    finally:
        os.close(descriptor)
    return os.fsdecode(b"".join(chunks))
