"""That a terminal has had input, and how much its program drew in answer. Neither tells what the input was."""

from collections.abc import Callable
from typing import NamedTuple

from andon.system.exits import Stop
from andon.system.visits import Visits


class Redraw(NamedTuple):
    """The bytes with which a program has answered so many inputs, on a terminal so wide."""

    size: int
    answers: int
    columns: int


class Keystrokes:
    """Polls each terminal's access time, and cannot measure drawing. Each watch may raise `OSError`."""

    def __init__(self) -> None:
        self._polled = Visits()

    def watch(self, device: str, on_input: Callable[[], None]) -> Stop:
        """Call back after each input to this terminal. Returns how to stop."""
        return self._polled.watch(device, lambda _is_from_person: on_input())

    def watch_redraws(self, device: str, pid: int, thread: str, on_redraw: Callable[[Redraw], None]) -> Stop:
        """Call back with the bytes that the process's threads of this name write in answer to input."""
        return lambda: None
