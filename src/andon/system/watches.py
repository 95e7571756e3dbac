"""What every system's watches on folders offer."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from andon.system.exits import Stop


class Interest(NamedTuple):
    """What a watch is for. Its callbacks come on the loop, and may still come just after it has stopped."""

    folder: str
    on_file: Callable[[str], None]
    on_folder: Callable[[str], None]
    """Both take a path that begins with `folder`, even if that leads through a link."""
    on_lost: Callable[[], None]
    """The watch has missed something or no longer covers its folder, and must be set afresh."""
    depth: int = 0
    """How many levels of subfolders matter too."""
    writes: bool = False
    """Whether writes to files matter, or only names that come and go."""


class Watches(Protocol):
    """A set of watches. Make it inside the running loop."""

    def add(self, interest: Interest) -> Stop:
        """Returns how to stop. Raises `OSError`, as when no watches are left."""

    def close(self) -> None:
        """Free what is left, once every watch has stopped."""
