"""Browser packs: what choosing questions in rounds costs, and how quick the page is.

python -m benchmarks.rounds answers RATERS
python -m benchmarks.rounds page           # needs Chromium
"""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import tercet
from benchmarks.accuracy import FOLDER
from benchmarks.panels import (
    CLIPS,
    TURN,
    InMemory,
    clips_option,
    in_parallel,
    in_the_app,
    response_to,
    traces,
)
from tercet.engine.results.measures import correlation
from tercet.workflow.browser.round_plan import plan_round, questions_in
from tercet.workflow.results.labels import fit_label
from tercet.workflow.sitting.recording import as_rows
from tercet.workflow.sitting.sitting import SETTLE_S

PEOPLE, ROUNDS = 10, 3


def in_rounds(views: np.ndarray, questions: int, task: str, rng: np.random.Generator) -> np.ndarray:
    study, people = InMemory(views.shape[1], task).study.with_annotators(map(str, range(PEOPLE)))
    for _ in range(ROUNDS):
        reseeded = replace(study, settings=replace(study.settings, seed=int(rng.integers(2**31))))
        plan = plan_round(Path(), reseeded, 0, PEOPLE, questions)
        for person, steps in zip(people, plan.sittings, strict=True):
            for question in questions_in(steps):
                given = as_rows(study, question, response_to(question, views[person], rng))
                given.answers["annotator"] = person
                study = study.with_answers(*given)
    return fit_label(study, 0).values


def one_clip(folder: Path, clip: str, agree: bool, task: str, seed: int) -> list[float]:
    """The app's ρ after 2 answers a frame, and that of rounds with as many and with 1.3 times."""
    everyone, rng = traces(folder, clip), np.random.default_rng([seed, *clip.encode()])
    views = everyone[rng.choice(len(everyone), PEOPLE, replace=False)]
    truth = views.mean(axis=0)
    views = np.tile(truth / truth.std(), (PEOPLE, 1)) if agree else views
    each, store = round(2 * len(truth) / PEOPLE / ROUNDS), InMemory(len(truth), task)
    for turn, _ in enumerate(in_the_app(views, store, rng)):
        if turn * TURN >= each * PEOPLE * ROUNDS:
            break
    labels = [fit_label(store.study, 0).values]
    labels += [in_rounds(views, count, task, rng) for count in (each, int(1.3 * each))]
    return [abs(correlation(label, truth)) for label in labels]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("raters", type=FOLDER)
@clips_option
@click.option("--task", default="triplets")
@click.option("--seeds", default=10)
def answers(raters: Path, clips: str, task: str, seeds: int) -> None:
    for agree in (False, True):
        jobs = [(raters, clip, agree, task, seed) for clip in CLIPS[clips] for seed in range(seeds)]
        runs = in_parallel(one_clip, jobs)
        live, same, more = (f"{np.median(rho):.3f} ({rho.min():.3f})" for rho in runs)
        gain = runs[2] - runs[0]
        who = "People who agree" if agree else "Real raters' views"
        print(f"{who}: the app {live}; rounds {same}; rounds with 1.3 times {more}")
        error = gain.std(ddof=1) / len(gain) ** 0.5
        print(f"  The last minus the app: {gain.mean():+.4f} ± {error:.4f}", flush=True)


# From a key going down until the frame after the next question's pictures were put in place.
_TIMER = """
window.waits = [];
addEventListener("keydown", ({ timeStamp }) => {
  const before = document.querySelector(".question");
  const look = () => {
    // The page ignored the key, or a page of text comes next.
    if (before.isConnected || document.querySelector(".buttons")) return;
    if (!document.querySelector(".question")) requestAnimationFrame(look);
    else setTimeout(() => waits.push(performance.now() - timeStamp));
  };
  if (before) requestAnimationFrame(look);
}, true);
"""


@main.command()
def page() -> None:
    from benchmarks.sized_studies import SIZES, make_study
    from tests.workflow.browser.visitors import chromium, serving

    with TemporaryDirectory() as temporary, chromium() as browser:
        study, start = (
            tercet.open(make_study(Path(temporary) / "s.h5", SIZES["usual"])),
            time.perf_counter(),
        )
        file = study.browser_pack(Path(temporary) / "pack", 30, 300)
        size = sum(each.stat().st_size for each in file.parent.rglob("*")) / 1e6
        print(f"30 people with 300 questions: {size:.0f} MB in {time.perf_counter() - start:.0f} s")
        with serving(file.parent) as address:
            for way, home in (("disk", file.as_uri()), ("server", address)):
                tab = browser.new_page(viewport={"width": 1366, "height": 700})
                tab.goto(f"{home}?number=1")
                tab.evaluate(_TIMER)
                tab.locator("input").first.fill("one")
                tab.wait_for_timeout(1000 * SETTLE_S)
                start = time.perf_counter()
                tab.keyboard.press("Enter")
                tab.get_by_text("Begin").wait_for()
                first = time.perf_counter() - start
                while len(waits := tab.evaluate("waits")) < 250:
                    tab.wait_for_timeout(300)  # sooner, and the page takes it for a slip
                    tab.keyboard.press("Enter" if tab.locator(".primary").count() else "ArrowLeft")
                median, high = np.percentile(waits, [50, 99])
                print(f"From {way}: first page {first:.2f} s; next {median:.0f} ({high:.0f}) ms")


if __name__ == "__main__":
    main()
