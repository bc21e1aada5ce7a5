"""Commands that start the app, or run its demo."""

import os
import sys
from pathlib import Path

import click

from tercet.cli.options import PATH
from tercet.cli.printing import progress_bar
from tercet.errors import TercetError


def looks_like_a_file(word: str) -> bool:
    return bool(Path(word).suffix) or Path(word).exists()


def _show_window(path: Path | None = None, demo: bool = False, sorts: bool = False) -> None:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    # Qt would abort the process.
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise TercetError(
            "There is no display for the window. Try `tercet demo --auto`, or --help."
        )
    from tercet.gui.shell.window import run

    run(path, demo, sorts)


@click.command("open")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
def open_window(path: Path | None) -> None:
    """Open the app, on a video or study if one is given."""
    _show_window(path)


@click.command()
@click.option("--auto", is_flag=True, help="No window: a simulated annotator answers.")
@click.option("--out", type=PATH, metavar="DIR", help="Where --auto writes. Default: a new folder.")
@click.option("--sorts", is_flag=True, help="Sort frames, and discover two attributes.")
def demo(auto: bool, out: Path | None, sorts: bool) -> None:
    """Try Tercet on a generated video whose signal is known."""
    if not auto:
        if out:
            raise click.UsageError("--out goes with --auto.")
        _show_window(demo=True, sorts=sorts)
        return
    from tercet.workflow.evaluation.demo import new_demo_folder

    (_run_discovery_demo if sorts else _run_label_demo)(out or new_demo_folder())


def _run_label_demo(folder: Path) -> None:
    from tercet.engine.results.measures import correlation
    from tercet.gui.plots.figures import label_figure, save_figure
    from tercet.workflow.evaluation.demo import demo_signal, run_demo
    from tercet.workflow.exchange.exporting import export

    with progress_bar("A simulated annotator is answering") as progress:
        study = run_demo(folder, progress)
        (label,) = export(study, folder / "label.csv").labels
    save_figure(label_figure(study, label, {"Truth": demo_signal()}), folder / "label.png")
    click.echo(
        f"{len(study.answers)} simulated answers gave a label that correlates "
        f"{correlation(label.values, demo_signal()):.3f} with the truth.\n"
        f"label.csv, truth.csv, label.png and the study are in {folder.resolve()}"
    )


def _run_discovery_demo(folder: Path) -> None:
    from tercet.workflow.evaluation.demo import DISCOVERY_DEMO, demo_match, run_demo
    from tercet.workflow.exchange.attribute_files import write_attributes
    from tercet.workflow.results.attributes import count_in_words, discover

    with progress_bar("Simulated people are sorting") as progress:
        study = run_demo(folder, progress, DISCOVERY_DEMO)
        found = discover(study, 0)
    write_attributes(folder / "attributes.csv", study, found)
    click.echo(f"{count_in_words(found)}\n{demo_match(study, found)}")
    click.echo(f"attributes.csv, truth.csv and the study are in {folder.resolve()}")
