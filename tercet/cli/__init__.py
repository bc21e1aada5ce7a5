"""The `tercet` command. Commands import their work when run, so that `--help` is quick."""

import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from tercet.cli import app, attributes, exchange, lab, review, scoring, simulate, sliders, studies
from tercet.errors import TercetError
from tercet.version import __version__


class _Commands(click.Group):
    """Takes a first word that is no command as a video or study to open."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and app.looks_like_a_file(args[0]):
            args = ["open", *args]
        return super().resolve_command(ctx, args)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[VIDEO | STUDY | COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="Tercet")
@click.pass_context
def tercet(ctx: click.Context) -> None:
    """Turn a video into a continuous-time label by asking people to compare its frames.

    With no command, open the app.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(app.open_window)


for _module in (app, studies, exchange, lab, attributes, review, scoring, simulate, sliders):
    for _command in _module.COMMANDS:
        tercet.add_command(_command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A failure is one line on stderr and a non-zero exit status."""
    try:
        tercet.main(arguments, prog_name="tercet", standalone_mode=False)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("Cancelled.", 130)
    except (TercetError, OSError) as error:
        _fail(str(error), 1)
    except Exception as error:  # noqa: BLE001
        from tercet.workflow.log import log_unexpected

        _fail(f"Unexpected error: {error!r}. The details are in {log_unexpected(error)}", 1)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"tercet: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
