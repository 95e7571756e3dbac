"""What andon is compared with: `rivals.py KIND FOLDER LAMP`. Each makes one request to the lamp for each change."""

import http.client
import json
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

HOOK = """
import json, socket, sys
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(sys.argv[1])
    connection.sendall(json.dumps(json.load(sys.stdin)).encode())
"""


class Lamp:
    def __init__(self, address):
        self.address = address
        self.waiting = False

    def show(self, status):
        if self.waiting != (status["status"] == "waiting"):
            self.waiting = not self.waiting
            connection = http.client.HTTPConnection(self.address)
            connection.request(
                "POST", "/json/state", json.dumps({"on": self.waiting}), {"Content-Type": "application/json"}
            )
            connection.getresponse().read()

    def show_file(self, path):
        with suppress(ValueError, OSError):
            self.show(json.loads(Path(path).read_bytes()))


def watcher(folder, lamp):
    """The floor: a bare folder watcher."""
    from watchdog.events import FileSystemEventHandler
    from watchdog.observers import Observer

    handler = FileSystemEventHandler()
    observer = Observer()
    handler.on_modified = lambda event: lamp.show_file(event.src_path)
    observer.schedule(handler, folder)
    observer.start()
    print(flush=True)
    threading.Event().wait()


def poller(folder, lamp):
    """A rival's way: read the files five times a second."""
    print(flush=True)
    while True:
        for path in Path(folder).glob("*.json"):
            lamp.show_file(path)
        time.sleep(0.2)


def sleeper(folder, lamp):
    """The floor at rest: an event loop that wakes as often as andon looks for new agents, and does nothing."""
    import asyncio

    def wake():
        loop.call_later(5, wake)

    loop = asyncio.new_event_loop()
    wake()
    print(flush=True)
    loop.run_forever()


def process_poller(folder, lamp):
    """The floor while programs start: no event loop, and only the reading of each new process's command line."""
    from andon.system.linux.processes import LinuxProcesses

    processes = LinuxProcesses()
    newest = processes.newest_pid()
    print(flush=True)
    while True:
        time.sleep(5)
        before = newest
        newest = processes.newest_pid()
        if newest != before:
            for pid in processes.pids_above(before):
                with suppress(OSError):
                    processes.command_line(pid)


def hook_server(folder, lamp):
    """The other rival's way: a Python hook for each event, into a socket server."""
    with socket.create_server(f"{folder}/hook.sock", family=socket.AF_UNIX) as server:
        print(flush=True)
        while True:
            with server.accept()[0] as connection:
                lamp.show(json.load(connection.makefile()))


if __name__ == "__main__":
    kind, folder, address = sys.argv[1:]
    rivals = {rival.__name__: rival for rival in (watcher, poller, sleeper, process_poller, hook_server)}
    rivals[kind](folder, Lamp(address))
