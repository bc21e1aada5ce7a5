"""What commands share: arguments, options and the progress bar."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from tercet.progress import Progress

PATH = click.Path(path_type=Path)


study_argument = click.argument("study", type=PATH)
construct_option = click.option(
    "--construct", metavar="NAME", help="Which construct, where the study has several."
)
codes_option = click.option("--codes", is_flag=True, help="Replace annotators' names by codes.")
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
