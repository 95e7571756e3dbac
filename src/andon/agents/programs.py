"""Telling which program a command line runs. No folder's name and no argument may decide that."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import pairwise

from andon.agents.paths import base_name, path_parts

INTERPRETERS = ("node", "nodejs", "bun")
WINDOWS_SUFFIX = re.compile(r"\.exe$", re.IGNORECASE)  # A search of the PATH adds it in capitals.
UNATTENDED = "unattended"
"""The name of a `Program` that runs one turn for a script, and exits."""


@lru_cache(maxsize=1)  # Every agent asks this of each new process.
def program_name(path: str) -> str:
    """The name of a program's file, the same on every system."""
    return WINDOWS_SUFFIX.sub("", base_name(path))


def script_in(argv: Sequence[str]) -> str:
    """The script that an interpreter runs, after the interpreter's own options."""
    return next((word for word in argv[1:] if not word.startswith("-")), "")


def runs_script(argv: Sequence[str], *, command: str, package: str) -> bool:
    """Whether Node or Bun runs an npm package's program, by the link to its command or from the package's folder."""
    if program_name(argv[0]) not in INTERPRETERS:
        return False
    script = script_in(argv)
    if base_name(script) == command:
        return True
    # A package's dependencies lie within its folder, and are other programs.
    innermost_package = "/".join(path_parts(script)).rpartition("node_modules/")[2]
    return innermost_package.startswith(f"{package}/")


def has_option(argv: Sequence[str], *options: str) -> bool:
    """Whether one of these options is given, with its value after it or after an equals sign."""
    return any(word.partition("=")[0] in options for word in argv[1:])


def positional_words(argv: Sequence[str], take_a_value: Container[str]) -> list[str]:
    """The words after the program's name that are neither an option nor the value of one."""
    return [word for before, word in pairwise(argv) if not word.startswith("-") and before not in take_a_value]
