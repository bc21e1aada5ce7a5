"""What commands share: arguments, options and the progress bar."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tercet.progress import Progress

PATH = click.Path(path_type=Path)


study_argument = click.argument("study", type=PATH)
construct_option = click.option(
    "--construct", metavar="NAME", help="Which construct, where the study has several."
)
codes_option = click.option("--codes", is_flag=True, help="Replace annotators' names by codes.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask before answers are deleted.")
replace_option = click.option(
    "--replace", is_flag=True, help="Overwrite a file that is no earlier output of this kind."
)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar with the time left, on a terminal only."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar:30}| {remaining} left"
    with tqdm(total=1, desc=description, bar_format=layout, disable=None, leave=False) as bar:

        def advance(done: float) -> None:
            if not math.isnan(done):
                bar.update(min(done, 1) - bar.n)

        yield advance


def hint_options(command: Callable[..., None]) -> Callable[..., None]:
    """What a file of values over time may leave open. The command gets them as `hints`."""

    @click.option("--video", metavar="NAME", help="Which video the files are of.")
    @click.option(
        "--column", metavar="NAME", help="Which column, where they hold different things."
    )
    @click.option(
        "--rate", type=float, metavar="HZ", help="Values a second, in files with no times."
    )
    @wraps(command)
    def with_hints(
        video: str | None, column: str | None, rate: float | None, **others: Any
    ) -> None:
        from tercet.workflow.results.trace_files import Hints

        command(hints=Hints(video, column, rate), **others)

    return with_hints


def go_ahead(question: str, yes: bool) -> None:
    """Say what will be lost, and stop unless the user agrees."""
    click.echo(question)
    if not (yes or sys.stdin.isatty()):
        raise click.ClickException("Nothing was changed. Add --yes to go ahead.")
    if not yes:
        click.confirm("Go ahead?", abort=True)
