"""The command line of `andon serve`."""

import click


@click.command()
def serve() -> None:
    """Run the daemon alone, until it is stopped."""
    from andon.cli.daemon.serve import run_daemon

    run_daemon()
