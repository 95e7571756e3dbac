"""The click group that finds each command, and what holds for all of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from andon import __version__
from andon.cli import COMMANDS
from andon.cli.home_option import use_home
from andon.cli.overview import ABOUT, HOME_HELP, POPUP_HELP, overview
from andon.values.errors import AndonError


def _use_home(_context: click.Context, _option: click.Parameter, folder: str | None) -> None:
    use_home(folder)


def _accept_home(command: click.Command) -> click.Command:
    """`--home` may stand before or after any command."""
    if not any(parameter.name == "home" for parameter in command.params):
        option = click.Option(["--home"], metavar="FOLDER", help=HOME_HELP, expose_value=False, callback=_use_home)
        command.params.append(option)
    for inner in getattr(command, "commands", {}).values():
        _accept_home(inner)
    return command


@contextmanager
def _short_errors() -> Iterator[None]:
    """An error is its cause and the next step. Left alone, click puts three lines of usage before the cause."""
    try:
        yield
    except AndonError as error:
        raise click.ClickException(str(error)) from error
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        if isinstance(error, click.exceptions.NoSuchCommand) and error.ctx and not error.ctx.parent:
            error = click.exceptions.NoSuchCommand(error.command_name, possibilities=COMMANDS, ctx=error.ctx)
        cause = " ".join(map(str.strip, error.format_message().splitlines()))
        command = error.ctx.command_path if error.ctx else "andon"
        raise click.UsageError(f"{cause}\nSee `{command} --help`.") from None


class Commands(click.Group):
    """Imports a command's module only to run it."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _ = COMMANDS[cmd_name]
        return _accept_home(getattr(import_module(f"{__package__}.{module}"), cmd_name))

    def get_help(self, ctx: click.Context) -> str:
        return overview()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _short_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _short_errors():
            return super().invoke(ctx)


@click.group(
    cls=Commands,
    help="\n\n".join(ABOUT),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="andon %(version)s")
@click.option("--popup", is_flag=True, help=POPUP_HELP)
@click.pass_context
def andon(context: click.Context, popup: bool) -> None:
    if context.invoked_subcommand is None:
        from andon.cli.board.live import show_live_board

        show_live_board(is_popup=popup)


_accept_home(andon)
