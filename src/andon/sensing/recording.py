"""The format of a recording, and reading it back as signals. `recorder.py` writes it."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from andon.agents import signals
from andon.agents.decoding import decode
from andon.agents.signals import Signal
from andon.values.errors import AndonError

NULL = msgspec.Raw(b"null")
EVERY_AGENT = "all"
"""The agent of a first line, when each later line names its own."""
TEXT = msgspec.json.Decoder(str)


class Request(msgspec.Struct):
    """The request that a message on a socket answers."""

    method: str
    params: dict[str, object] = {}


class Line(msgspec.Struct):
    """One line of a recording. Its channel says which of the other fields it has."""

    channel: str
    t: float = 0
    """Seconds since the first line's `started_at`."""
    agent: str = ""
    place: int = 0
    """Which of the agent's folders."""
    asked: bool = False
    """It came while the reader's wants were still being fulfilled, and so before its next wake-up."""
    started_at: float = 0
    path: str = ""
    paths: tuple[str, ...] = ()
    record: msgspec.Raw = NULL
    backlog: bool = False
    content: msgspec.Raw = NULL
    at: float | None = None
    event: msgspec.Raw = NULL
    session: str | None = None
    payload: msgspec.Raw = NULL
    agent_pid: int | None = None
    message: msgspec.Raw = NULL
    request: Request | None = None
    change: str = ""
    pid: int = 0
    parent: int | None = None
    since: float = 0
    size: int = 0
    answers: int = 1
    columns: int = 0
    role: str = ""
    name: str = ""
    folder: str = ""
    env: dict[str, str] = {}


LINE = msgspec.json.Decoder(Line)


def read_lines(path: Path) -> Iterator[Line]:
    """The lines of a recording. Raises `AndonError`."""
    try:
        with path.open("rb") as file:
            for number, text in enumerate(file, 1):
                if not text.strip():
                    continue
                line = decode(text, LINE)
                if line:
                    yield line
                elif text.endswith(b"\n"):  # A last line with no end is where the recorder was stopped.
                    raise AndonError(f"{path}, line {number}: this is not a line of a recording.")
    except OSError as error:
        raise AndonError(f"{path} cannot be read: {error.strerror}.") from error


def signal_of(line: Line, now: float) -> Signal | None:
    """The signal that a line stands for, if any. `now` is the line's own time."""
    at = now if line.at is None else line.at
    match line.channel, line.change:
        case "write", _:
            return signals.Written(line.path, _content_of(line), at)
        case "append", _:
            return signals.Appended(line.path, bytes(line.record), line.backlog)
        case "rewind", _:
            return signals.Rewound(line.path)
        case "remove", _:
            return signals.Removed(line.path)
        case "process", "start" if line.role == "tool":
            return signals.ToolStarted(line.pid, line.name, at, line.env, line.parent or 0)
        case "process", "start":
            return signals.Started(line.pid, line.name, line.folder, line.at or 0, line.since)
        case "process", "holds":
            return signals.Holds(line.pid, line.paths)
        case "process", "offline":
            return signals.Offline(line.pid)
        case "process", "exit":
            return signals.Exited(line.pid)
        case "input", _:
            return signals.Typed(line.pid)
        case "redraw", _:
            return signals.Redrew(line.pid, line.size, line.answers, line.columns)
        case "socket", "open":
            return signals.Connected()
        case "socket", "close":
            return signals.Disconnected()
        case "socket", _:
            request = line.request or Request("")
            return signals.Received(bytes(line.message), request.method, request.params)
        case "hook", _:
            return signals.Hooked(decode(line.event, TEXT) or "", bytes(line.payload), line.agent_pid or 0)
        case "plugin", _:
            return signals.Plugged(bytes(line.event), line.session or "", line.agent_pid or 0)
    return None


def _content_of(line: Line) -> bytes:
    if line.content == NULL:
        return b""
    text = decode(line.content, TEXT)  # A file that is not JSON is recorded as a string.
    if text:
        return text.encode()
    return bytes(line.content)
