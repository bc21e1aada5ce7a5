"""Commands that start the app."""

from pathlib import Path

import click


def looks_like_a_file(word: str) -> bool:
    return bool(Path(word).suffix) or Path(word).exists()


@click.command("open")
@click.argument("path", required=False, type=click.Path(path_type=Path))
def open_window(path: Path | None) -> None:
    """Open the app, on a video or study if one is given."""
    raise click.UsageError("The window is not built yet.")


COMMANDS = (open_window,)
