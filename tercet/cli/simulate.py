"""The command that simulates studies."""

from pathlib import Path
from typing import Any

import click

from tercet.cli.method_options import methods_option, restarts_option
from tercet.cli.options import PATH, replace_option
from tercet.cli.printing import echo_table, progress_bar
from tercet.engine.results.method import Method
from tercet.io.atomic import explaining_write_errors
from tercet.words import counted, shown
from tercet.workflow.evaluation import simulation_plan as plans
from tercet.workflow.evaluation.method_names import PAPER_METHODS, shaped
from tercet.workflow.evaluation.processes import core_count
from tercet.workflow.evaluation.simulating import SIMULATION_TABLE, Simulation, run_plan


@click.command()
@click.option(
    "--signal",
    "signals",
    multiple=True,
    default=("varied",),
    metavar="NAME|CSV",
    help="The truth: varied, smooth, cuts, plateaus, peaks, noise, or a file with a frame a row.",
)
@click.option("--frames", default=180, help="Of a built-in signal: the video's seconds, at 1 Hz.")
@click.option("--column", metavar="NAME", help="Which, if the signal's file has several.")
@click.option(
    "--noise",
    "noises",
    multiple=True,
    metavar="KIND",
    help="standard, hard, logistic:SLOPE or constant:CHANCE.  [default: standard]",
)
@click.option("--annotators", default=1, metavar="N", help="How many people share the answers.")
@click.option(
    "--agreement",
    type=float,
    metavar="R",
    help="The correlation between two people's views.  [default: 0.4 for several people]",
)
@click.option("--answers", type=int, multiple=True, help="A budget.  [default: a useful range]")
@click.option(
    "--fraction",
    "fractions",
    type=float,
    multiple=True,
    help="A budget, as a share of all triplets.",
)
@methods_option
@restarts_option
@click.option(
    "--questions", type=click.Choice(["active", "random"]), multiple=True, help="[default: active]"
)
@click.option("--kind", type=click.Choice(plans.SIMULATED_KINDS), help="[default: triplets]")
@click.option("--repeats", type=int, help="Runs of each setting.  [default: 10]")
@click.option(
    "--target", type=float, help="The correlation with the truth to reach.  [default: 0.95]"
)
@click.option("--paper", is_flag=True, help="Take what is not given from the paper's grid.")
@click.option("--seed", default=0)
@click.option("--processes", type=click.IntRange(1, 61), help="[default: one a core]")
@click.option(
    "--out",
    type=PATH,
    metavar="CSV|DIR",
    help="Write the table, with its two plots beside it. A folder gets simulation.csv.",
)
@replace_option
def simulate(
    signals: tuple[str, ...],
    frames: int,
    column: str | None,
    noises: tuple[str, ...],
    methods: tuple[Method, ...],
    restarts: int | None,
    paper: bool,
    processes: int | None,
    out: Path | None,
    replace: bool,
    **given: Any,
) -> None:
    """Find how many answers a video needs, by simulation.

    Repeat --signal, --noise, --answers, --fraction, --method or --questions to try several.
    """
    given["noises"] = [plans.Noise.parse(noise) for noise in noises]
    given["methods"] = shaped(methods or (PAPER_METHODS if paper else [Method()]), [1], restarts)
    chosen = {name: value for name, value in given.items() if value not in (None, (), [])}
    if paper:
        if "answers" in chosen:  # they take the place of the paper's budgets
            chosen.setdefault("fractions", ())
        chosen = {**plans.PAPER_GRID, **chosen}
    plan = plans.Plan([plans.named_signal(name, frames, column) for name in signals], **chosen)
    files = _outputs(out, signals, replace) if out else None
    with progress_bar("Simulating") as progress:
        simulation = run_plan(plan, processes or core_count(), progress)
    if files:
        simulation.write_csv(files["table"], replace)
    _echo(simulation)
    if files:
        from tercet.gui.plots.figures import save_figure
        from tercet.gui.plots.simulation_plot import VIEWS, simulation_figure

        for view in VIEWS:
            save_figure(simulation_figure(simulation, view), files[view], replace)
        click.echo(f"Wrote {', '.join(map(str, files.values()))}.")


def _outputs(out: Path, signals: tuple[str, ...], replace: bool) -> dict[str, Path]:
    """The files to write. They are checked first, so that a long run does not fail at its end."""
    from tercet.gui.plots.figures import FIGURE

    if out.is_dir() or not out.suffix:
        with explaining_write_errors(out):
            out.mkdir(parents=True, exist_ok=True)
        out /= "simulation.csv"
    elif out.suffix.lower() != ".csv":
        raise click.UsageError("--out takes a .csv file or a folder.")
    if out.resolve() in {Path(name).resolve() for name in signals}:
        raise click.UsageError(f"{out} is the signal's own file. Use another name.")
    files = {
        "table": out,
        "mse": out.with_suffix(".png"),
        "rho": out.with_name(f"{out.stem}_correlation.png"),
    }
    for file in files.values():
        (SIMULATION_TABLE if file == out else FIGURE).check(file, replace)
    return files


def _echo(simulation: Simulation) -> None:
    header = ("answers", "of all", "MSE", "SD", "median rho", "worst rho", "violations", "expected")
    layouts = ["{:,}", "{:.3%}", "{:#.3g}", "{:#.2g}", "{:.3f}", "{:.3f}", "{:.1%}", "{:.1%}"]
    for series in simulation.series:
        signal, measures = series.signal, series.measures
        who = f"{counted(series.annotators, 'annotator')} at an agreement of {series.agreement:g}, "
        who = "" if series.annotators == series.agreement == 1 else who
        click.echo(
            f"{signal.name} ({signal.frames:,} frames), {who}{series.noise} noise, {series.way}"
        )
        budgets = zip(*measures.values(), strict=True)
        echo_table(header, [list(map(shown, cells, layouts, strict=True)) for cells in budgets])
        target = simulation.plan.target
        click.echo(f"{series.advice(target)}\n{series.caution(target)}\n")
