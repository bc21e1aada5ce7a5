"""What commands show on the terminal: tables, JSON, notes, progress and questions."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from tercet.progress import Progress

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def echo_table(header: Sequence[str], rows: Iterable[Sequence[str]], words: bool = False) -> None:
    """Align the first column to the left, and the rest to the right unless they hold `words`."""
    lines = [[_plain(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        cells = map(str.ljust if words else str.rjust, rest, widths[1:], strict=True)
        line = "  ".join([first.ljust(widths[0]), *cells])
        click.echo(line.rstrip() if words else line)


def echo_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Note: {_plain(note)}", err=True)


def echo_json(facts: Any) -> None:
    """Print indented JSON, with null for NaN, which JSON lacks."""
    without_nan = json.loads(json.dumps(facts), parse_constant=lambda _: None)
    click.echo(json.dumps(without_nan, indent=2))


def _plain(text: str) -> str:
    """Blank out control characters, which a name may hold and a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Show a bar with the time left, if the output is a terminal."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar:30}| {remaining} left"
    with tqdm(total=1, desc=description, bar_format=layout, disable=None, leave=False) as bar:

        def advance(done: float) -> None:
            if not math.isnan(done):
                bar.update(min(done, 1) - bar.n)

        yield advance


def go_ahead(question: str, yes: bool) -> None:
    """Say what will be lost, and stop unless the user agrees."""
    click.echo(question)
    if not (yes or sys.stdin.isatty()):
        raise click.ClickException("Nothing was changed. Add --yes to go ahead.")
    if not yes:
        click.confirm("Go ahead?", abort=True)
