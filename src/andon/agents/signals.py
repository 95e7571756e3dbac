"""What a reader is told about the world. Live sensing and a replay deliver the very same values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

# andon adds these two events of its own, before and after those of each connection of a plugin.
PLUGIN_CONNECTED = "andon.connected"
PLUGIN_DISCONNECTED = "andon.disconnected"


@dataclass(frozen=True, slots=True)
class Written:
    """A file appeared or changed. `content` is empty unless the reader asked for it, and may be torn."""

    path: str
    content: bytes
    modified: float


@dataclass(frozen=True, slots=True)
class Removed:
    """A watched file is gone."""

    path: str


@dataclass(frozen=True, slots=True)
class Appended:
    """One whole line of a followed log. `backlog` lines were there before it was followed."""

    path: str
    line: bytes
    backlog: bool = False


@dataclass(frozen=True, slots=True)
class Rewound:
    """A followed log was rewritten. Its backlog comes again."""

    path: str


@dataclass(frozen=True, slots=True)
class Started:
    """One of the agent's own processes is running, as `Agent.identify` named it. Its exit is reported unasked."""

    pid: int
    name: str
    folder: str = ""
    fresh_since: float = 0
    """When the process started, or 0 if it was started to carry on an older session."""
    since: float = 0
    """When the process started."""


@dataclass(frozen=True, slots=True)
class ToolStarted:
    """A process that the agent started is running. `env` holds only the variables that the reader named."""

    pid: int
    command: str
    at: float
    env: Mapping[str, str] = field(default_factory=dict)
    parent: int = 0


@dataclass(frozen=True, slots=True)
class Exited:
    """A watched process has exited, or was gone before it could be watched."""

    pid: int


@dataclass(frozen=True, slots=True)
class Holds:
    """The files under the agent's folder that one of its processes has open."""

    pid: int
    paths: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Offline:
    """The process that the reader asked about has no network connection open."""

    pid: int


@dataclass(frozen=True, slots=True)
class Typed:
    """The terminal of this process has had input. That may be a key, or only a change of focus."""

    pid: int


@dataclass(frozen=True, slots=True)
class Redrew:
    """This process has answered input by writing so many bytes."""

    pid: int
    size: int
    answers: int = 1
    """Inputs that come close together, as from a key that is held down, are measured together."""
    columns: int = 0
    """The terminal's width."""


@dataclass(frozen=True, slots=True)
class Connected:
    """The socket that the reader asked for is open."""


@dataclass(frozen=True, slots=True)
class Disconnected:
    """The socket closed, or a first try found nobody there."""


@dataclass(frozen=True, slots=True)
class Received:
    """A message on the socket. A reply comes with the method and parameters of the request that it answers."""

    message: bytes
    method: str = ""
    params: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Hooked:
    """The agent ran a hook. `pid` is the agent's process, or 0 if that could not be found."""

    event: str
    payload: bytes
    pid: int = 0


@dataclass(frozen=True, slots=True)
class Plugged:
    """andon's plugin, inside this process, was handed an event."""

    event: bytes
    session: str = ""
    pid: int = 0


class Memo(NamedTuple):
    """A running turn, as only hooks told of it. It is stored, so it holds nothing of the user's."""

    pid: int
    began: float
    dialogs: tuple[tuple[str, float], ...] = ()
    """The reason and opening time of each open dialog."""


@dataclass(frozen=True, slots=True)
class Recalled:
    """A memo from before a restart, whose process still lives."""

    path: str
    memo: Memo


@dataclass(frozen=True, slots=True)
class Woken:
    """The time of the `WakeAt` with this key has come."""

    key: str


Signal = (
    Written
    | Removed
    | Appended
    | Rewound
    | Started
    | ToolStarted
    | Exited
    | Holds
    | Offline
    | Typed
    | Redrew
    | Connected
    | Disconnected
    | Received
    | Hooked
    | Plugged
    | Recalled
    | Woken
)
