"""What `andon serve` does. A daemon that shortcuts.py starts never loads click, and is smaller for it."""

import logging

from andon.cli.home_option import use_home
from andon.cli.output import echo
from andon.server.host import host
from andon.storage.home import Home
from andon.values.errors import AlreadyRunningError


def run_daemon(folder: str | None = None) -> None:
    """Until it is stopped."""
    use_home(folder)
    home = Home()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    try:
        host(home, lambda _: echo(f"andon is running in {home.folder}. Ctrl+C stops it.", err=True))
    except AlreadyRunningError as running:
        echo(str(running), err=True)  # This is no failure, or a service manager would go on starting it.
