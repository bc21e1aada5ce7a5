"""The `tercet` command. A command's module is loaded only to run it, so `--help` is quick."""

import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from tercet.cli import app
from tercet.cli.printing import echo_notes
from tercet.errors import StudyWarning, TercetError
from tercet.version import __version__

# Under each heading: a command's name, its module in this package, and what it is for.
_COMMANDS = {
    "Everyday": (
        ("new", "studies", "Make a study from videos, sound, images, or bare items."),
        ("open", "app", "Open the app, on a video or study if one is given."),
        ("info", "studies", "Say what a study holds."),
        ("export", "exchange", "Fit the label and write it, or write the answers."),
        ("report", "lab", "Write an HTML report: plots, annotators and methods."),
        ("demo", "app", "Try Tercet on a generated video whose signal is known."),
    ),
    "Setting up": (
        ("add", "studies", "Add videos or constructs to a study."),
        ("set", "lab", "Change settings, or list them."),
        ("reword", "lab", "Change a construct's name, and how it is explained."),
        ("wording", "lab", "Change or translate the texts that annotators read."),
        ("questions", "attributes", "Set what people are asked about a construct."),
        ("sentinel", "lab", "Add a question whose right answer you know."),
        ("sentinel-sort", "lab", "Add a sort whose right answer you know."),
        ("focus", "review", "Ask more about a stretch of a video."),
        ("skip", "review", "Never ask about a stretch, and give it no value."),
        ("example", "review", "Give an item a value, which sets the scale of exports."),
    ),
    "Annotators": (
        ("annotators", "lab", "Show each annotator's quality, and how far people agree."),
        ("exclude", "removal", "Leave people's answers out of the labels."),
        ("pack", "lab", "Make a self-contained copy for one annotator."),
        ("merge", "lab", "Add the answers of packs, copies and browsers' files."),
        ("import", "exchange", "Add answers from a table or another tool."),
        ("crowd", "exchange", "Write a round of questions that people answer in a browser."),
    ),
    "Results": (
        ("plot", "review", "Draw the label and its band."),
        ("direction", "lab", "Say or set which end of the label is high."),
        ("curves", "sliders", "List, add or remove the curves shown beside the label."),
        ("attributes", "attributes", "Find the attributes that people sorted by."),
        ("name", "attributes", "Make an attribute a construct of its own."),
        ("frames", "studies", "Write the frames as shown, and frames.csv."),
    ),
    "Methods": (
        ("simulate", "simulate", "Find how many answers a video needs."),
        ("evaluate", "scoring", "Score a label against a truth file."),
        ("compare", "scoring", "Rank methods by held-out violations."),
        ("fuse", "sliders", "Fuse slider ratings."),
    ),
    "Repair": (
        ("remove", "removal", "Take out a video, a construct or an annotator."),
        ("rename", "removal", "Change an annotator's name, or join two."),
        ("relink", "studies", "Find moved videos by their content."),
        ("restore", "removal", "Bring back a damaged or lost study from its backup."),
    ),
}
_MODULES = {name: module for group in _COMMANDS.values() for name, module, _ in group}


class _Commands(click.Group):
    """Takes a first word that is no command as a video or study to open."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found = vars(import_module(f"tercet.cli.{_MODULES[cmd_name]}")).values()
        return next(one for one in found if isinstance(one, click.Command) and one.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(13), about) for name, _, about in commands])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and app.looks_like_a_file(args[0]):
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


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A failure is one line on stderr and a non-zero exit status."""
    for stream in (sys.stdout, sys.stderr):
        # Windows gives redirected output a code page that lacks most of the world's letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with _warnings_as_notes():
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


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if category is StudyWarning:
            echo_notes([str(message)])
        else:
            show_others(message, category, *place)

    with warnings.catch_warnings(action="default", category=StudyWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"tercet: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
