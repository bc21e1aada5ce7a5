"""The first paper's slider baselines, with each kind of feature, against its Table 1.

    python -m benchmarks.sliders DATA

DATA holds sliders/, truth_a.csv, truth_b.csv, task_b.mp4 and task_b_answers.csv. Times include
reading the ten files and measuring the feature.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import tercet
from tercet.engine.sliders.fusion import FusionSettings
from tercet.io.formats.csv_out import write_csv
from tercet.io.formats.outputs import Output
from tercet.io.formats.traces import read_traces
from tercet.study import Construct, Settings, Study
from tercet.workflow.evaluation.sliders import FusedRatings, fuse_files, fuse_for_study
from tercet.workflow.results.curves import agreement_of
from tercet.workflow.setup.create import new_study
from tercet.workflow.sources.preparing import prepare

FUSIONS = {
    "mean": FusionSettings(("mean",)),
    "EvalDep": FusionSettings(("evaldep",)),
    **{f"EM {window}": FusionSettings(("em",), window) for window in (4, 8, 16, 32)},
}


def features_of(task: str, data: Path, scratch: Path) -> Iterator[tuple[str, list[Path]]]:
    truth_file = data / f"truth_{task}.csv"
    (truth,), _ = read_traces(truth_file)
    yield "none", []
    yield "the truth", [truth_file]
    # As much noise as signal: it correlates about 0.7 with the truth.
    noisy = truth.values + np.random.default_rng(0).normal(0, truth.values.std(), len(truth.times))
    write_csv(
        scratch / "noisy.csv", Output("feature", ""), {"time_s": truth.times, "feature": noisy}
    )
    yield "truth + equal noise", [scratch / "noisy.csv"]
    if task == "b":
        rows = np.loadtxt(
            data / "task_b_answers.csv", int, delimiter=",", skiprows=1, usecols=range(3)
        )
        label = tercet.fit(rows, len(truth.times)).values
        # The frames that people were shown were taken half a second after each whole one.
        write_csv(
            scratch / "label.csv",
            Output("feature", ""),
            {"time_s": truth.times + 0.5, "label": label},
        )
        yield "the triplet label", [scratch / "label.csv"]


def sampled_video(data: Path, path: Path) -> Study:
    with new_study(path, [data / "task_b.mp4"], [Construct("green")], Settings()) as store:
        prepare(store)
    return store.study


def report(task: str, feature: str, results: list[tuple[FusedRatings, float]], data: Path) -> None:
    (truth,), _ = read_traces(data / f"truth_{task}.csv")
    curves = [next(iter(fused.traces(*fused.methods).values())) for fused, _ in results]
    scores = [agreement_of([(curve, truth)]) for curve in curves]
    cells = (f"{score.correlation:.3f} {score.mse:.5f}" for score in scores)
    print(f"{task.upper()} {feature:20}", *cells, f"{max(s for _, s in results):5.2f} s", sep="  ")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    print(f"{'ρ and MSE':22}", *(f"{name:13}" for name in FUSIONS), "slowest", sep="  ")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "b.h5"
        for task in "ab":
            files = sorted(data.glob(f"sliders/task_{task}_*.csv"))
            ways = {
                name: (features, None) for name, features in features_of(task, data, path.parent)
            }
            if task == "b":
                study = sampled_video(data, path)
                ways |= {f"frames' {name}": ([name], study) for name in ("brightness", "motion")}
            for name, (features, study) in ways.items():
                results = []
                for settings in FUSIONS.values():
                    start = time.perf_counter()
                    fused = (
                        fuse_for_study(path, study, 0, files, features, settings)
                        if study
                        else fuse_files(files, features, settings)
                    )
                    results.append((fused, time.perf_counter() - start))
                report(task, name, results, data)


if __name__ == "__main__":
    main()
