"""Results on the terminal: a table for people, or JSON for scripts."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def echo_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column to the left, and the numbers after it to the right."""
    lines = [[_plain(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        click.echo("  ".join([first.ljust(widths[0]), *cells]))


def echo_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Note: {_plain(note)}", err=True)


def echo_json(facts: Any) -> None:
    """JSON has no NaN, so that becomes null."""
    without_nan = json.loads(json.dumps(facts), parse_constant=lambda _: None)
    click.echo(json.dumps(without_nan, indent=2))


def _plain(text: str) -> str:
    """Names come from users' files, and a terminal obeys control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
