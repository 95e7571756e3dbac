"""The command lines that run all day. Importing click would double the time of most, and stay in the daemon's memory.

Only the plain spelling of each is taken here. Any other goes through click to the same function, as does any mistake.
"""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial

from andon.values.errors import AndonError

Shortcut = Callable[[], None]


def find_shortcut(words: Sequence[str]) -> Shortcut | None:
    """What these arguments ask for, if it can be run without click."""
    match words:
        case ["--help" | "-h"]:
            return _print_overview
        case ["status", *options]:
            return _status(options)
        case ["emit", *arguments]:
            return _emit(arguments)
        case ["serve"] | ["serve", "--home", _]:
            from andon.cli.daemon.serve import run_daemon

            return partial(run_daemon, *words[2:])
    return None


def run_shortcut(shortcut: Shortcut) -> None:
    """It fails as a command of click's does."""
    try:
        shortcut()
    except AndonError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    except BrokenPipeError:
        # Python flushes the output once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _print_overview() -> None:
    from andon.cli.overview import overview

    print(overview(), flush=True)


def _status(options: Sequence[str]) -> Shortcut | None:
    from andon.cli.board.status import BARS, print_status

    match options:
        case []:
            return print_status
        case ["--json"]:
            return partial(print_status, as_json=True)
        case ["--short"]:
            return partial(print_status, short=True)
        case ["--format", bar] if bar in BARS:
            return partial(print_status, bar=bar)
    return None


def _emit(arguments: Sequence[str]) -> Shortcut | None:
    from andon.cli.board.emit import EVENTS, emit_event

    if any(not word.strip() or word.startswith("-") for word in arguments):
        return None
    match arguments:
        case [_, _, event] | [_, _, event, _] if event in EVENTS:
            return partial(emit_event, *arguments)
    return None
