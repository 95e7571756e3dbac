"""Writing signals as the lines of a recording. `recording.py` has the format, and reads it."""

import json
import os
from collections.abc import Callable

import msgspec

from andon import __version__
from andon.agents import signals
from andon.agents.decoding import decode
from andon.agents.reader import Reader
from andon.agents.scrubbing import Scrubber
from andon.agents.signals import Signal
from andon.sensing.recording import EVERY_AGENT

ANY_JSON = msgspec.json.Decoder()
TELLING_SUFFIXES = (".jsonl", ".lock", ".hold")
"""An agent can hold any file open, and a file's name is not scrubbed. Logs and locks are what readers look for."""

Fields = dict[str, object]


class Recorder:
    """Nothing of a signal's content is written but what its reader declares, as that declaration says."""

    def __init__(self, write: Callable[[bytes], None], started_at: float) -> None:
        self._write = write
        self._started_at = started_at
        self._scrubber = Scrubber(os.urandom(32))
        self._places: dict[tuple[str, str], int] = {}
        self._put({"channel": "meta", "agent": EVERY_AGENT, "version": __version__, "started_at": started_at})

    def add(self, agent: str, folder: str, reader: Reader, signal: Signal | None, now: float, asked: bool) -> None:
        """Write one signal or, with none, that the reader has started. `Line.asked` explains `asked`."""
        fields: Fields = {"channel": "start"}
        if signal is not None:
            fields = self._fields(signal, reader.shape_of(signal))
        if not fields:
            return
        if asked:
            fields["asked"] = True
        place = self._places.setdefault((agent, folder), len(self._places))
        self._put({"t": round(now - self._started_at, 6), "agent": agent, "place": place, **fields})

    def _put(self, line: Fields) -> None:
        self._write(json.dumps(line, separators=(",", ":")).encode() + b"\n")

    def _fields(self, signal: Signal, shape: object) -> Fields:
        file = self._scrubber.file
        match signal:
            case signals.Written(path, content, at):
                return {"channel": "write", "path": file(path), "content": self._keep(content, shape), "at": at}
            case signals.Appended(path, line, backlog):
                return {"channel": "append", "path": file(path), "record": self._keep(line, shape), "backlog": backlog}
            case signals.Rewound(path):
                return {"channel": "rewind", "path": file(path)}
            case signals.Removed(path):
                return {"channel": "remove", "path": file(path)}
            case signals.Started() | signals.ToolStarted() | signals.Holds() | signals.Exited():
                return {"channel": "process", "pid": signal.pid, **self._process_fields(signal, shape)}
            case signals.Offline(pid):
                return {"channel": "process", "pid": pid, "change": "offline"}
            case signals.Typed(pid):
                return {"channel": "input", "pid": pid}
            case signals.Redrew(pid, size, answers, columns):
                return {"channel": "redraw", "pid": pid, "size": size, "answers": answers, "columns": columns}
            case signals.Connected():
                return {"channel": "socket", "change": "open"}
            case signals.Disconnected():
                return {"channel": "socket", "change": "close"}
            case signals.Received(message, method, params):
                fields: Fields = {"channel": "socket", "message": self._keep(message, shape)}
                if method:
                    fields["request"] = {"method": method, "params": params}
                return fields
            case signals.Hooked(event, payload, pid):
                return {"channel": "hook", "event": event, "payload": self._keep(payload, shape), "agent_pid": pid}
            case signals.Plugged(plugged, session, pid):
                return {"channel": "plugin", "event": self._keep(plugged, shape), "session": session, "agent_pid": pid}
        return {}

    def _process_fields(self, signal: Signal, shape: object) -> Fields:
        scrubber = self._scrubber
        match signal:
            case signals.Started(_, name, folder, at, since):
                folder = scrubber.folder(folder)
                return {"change": "start", "role": "agent", "name": name, "folder": folder, "at": at, "since": since}
            case signals.ToolStarted(_, command, at, env, parent):
                return {
                    "change": "start",
                    "role": "tool",
                    "parent": parent,
                    "name": scrubber.keep(command, shape) or "",
                    "env": scrubber.keep(dict(env), dict[str, str]),
                    "at": at,
                }
            case signals.Holds(_, paths):
                telling = [scrubber.file(path) for path in paths if path.endswith(TELLING_SUFFIXES)]
                return {"change": "holds", "paths": telling}
        return {"change": "exit"}

    def _keep(self, content: bytes, shape: object) -> object:
        if shape is None or not content:
            return None
        value = decode(content, ANY_JSON)
        if value is None:
            value = content.decode(errors="replace")
        try:
            return self._scrubber.keep(value, shape)
        except RecursionError:
            return True  # This fits no shape, and neither did the content.
