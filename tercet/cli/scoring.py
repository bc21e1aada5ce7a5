"""Commands that judge a label: against a truth, or against other methods."""

import math
from dataclasses import asdict
from pathlib import Path

import click

from tercet.cli.method_options import hint_options, method_options, methods_option, restarts_option
from tercet.cli.options import PATH, construct_option, study_argument
from tercet.cli.printing import echo_json, echo_notes, echo_table, json_option, progress_bar
from tercet.engine.results.method import Method
from tercet.io.study.recovery import read_whole
from tercet.words import shown
from tercet.workflow.evaluation.comparing import compare_methods
from tercet.workflow.evaluation.method_names import COMPARED_METHODS, method_text, shaped
from tercet.workflow.evaluation.scoring import evaluate_file
from tercet.workflow.results.evidence import evidence_of
from tercet.workflow.results.trace_files import Hints


@click.command()
@click.argument("labelled", metavar="STUDY_OR_LABEL", type=PATH)
@click.argument("truth", type=PATH)
@construct_option
@hint_options
@method_options
@json_option
def evaluate(
    labelled: Path,
    truth: Path,
    construct: str | None,
    hints: Hints,
    method: Method | None,
    as_json: bool,
) -> None:
    """Score a label against a truth file.

    TRUTH has a time column and a column of values. MSE is taken after the best scale and shift.
    """
    with progress_bar("Fitting") as progress:
        result = evaluate_file(labelled, truth, construct, hints, method, progress)
    echo_notes(result.notes)
    if as_json:
        label, *others = (
            {"name": score.name, **asdict(score.agreement), "violations": score.violations}
            for score in result.scores
        )
        noise = {
            name: getattr(result, name) for name in ("truth_violations", "expected_violations")
        }
        echo_json({**label, **noise, "others": others})
        return
    rows = [
        (
            score.name,
            f"{score.agreement.frames:,}",
            shown(score.agreement.correlation, "{:.4f}"),
            shown(score.agreement.mse, "{:#.3g}"),
            shown(score.agreement.lag_s, "{:.1f}"),
            shown(score.violations, "{:.1%}"),
        )
        for score in result.scores
    ]
    echo_table(("", "frames", "correlation", "MSE", "lag (s)", "violations"), rows)
    if not math.isnan(result.truth_violations):
        click.echo(f"The truth contradicts {result.truth_violations:.1%} of the answers.")
    if not math.isnan(result.expected_violations):
        click.echo(f"From the noise that the fit found, expect {result.expected_violations:.1%}.")


@click.command()
@study_argument
@construct_option
@methods_option
@click.option("--dimensions", type=int, multiple=True, default=(1,), help="Repeat for more.")
@restarts_option
@click.option("--folds", default=5, help="Hold out this many parts of the answers in turn.")
@json_option
def compare(
    study: Path,
    construct: str | None,
    methods: tuple[Method, ...],
    dimensions: tuple[int, ...],
    restarts: int | None,
    folds: int,
    as_json: bool,
) -> None:
    """Rank methods by held-out violations.

    By default: auto, and the paper's six.
    """
    records = read_whole(study)
    data = evidence_of(records, records.construct_index(construct))
    chosen = shaped(methods or COMPARED_METHODS, dimensions, restarts)
    with progress_bar("Comparing") as progress:
        ranking = compare_methods(data, chosen, folds, records.settings.seed, progress)
    if as_json:
        echo_json([contender.row for contender in ranking])
        return
    rows = []
    for contender in ranking:
        method = contender.method
        shares = [shown(share, "{:.1%}") for share in contender.shares.values()]
        rows.append([method_text(method), str(method.dimensions), *shares, contender.verdict])
    header = ("method", "dimensions", "held-out violations", "s.e.", "violations", "expected", "")
    echo_table(header, rows)
