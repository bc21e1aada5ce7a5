"""Studies of three sizes, with simulated answers and frames as hard to decode as real ones."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tercet.engine.simulation.annotators import STANDARD, make_signal
from tercet.io.study.file import write_study
from tercet.study import Construct, Study, Video, blank_answers, joined
from tercet.workflow.results.direction import with_direction
from tercet.workflow.results.labels import fit_label, with_label
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.items import sampled_items


@dataclass(frozen=True)
class Size:
    n_videos: int
    seconds_each: int
    n_answers: int
    n_annotators: int

    def truth(self) -> np.ndarray:
        return make_signal("cuts", self.n_videos * self.seconds_each, seed=901)


SIZES = {
    "small": Size(1, 180, 1_000, 2),
    "usual": Size(1, 3_600, 15_000, 5),
    "large": Size(40, 900, 150_000, 50),
}


def make_study(path: Path, size: Size, fitted: bool = True) -> Path:
    """As the window leaves a study: answers, cached frames and the last label.

    As many answers again are put beside it, as a CSV file to import.
    """
    rng, times = np.random.default_rng(902), np.arange(float(size.seconds_each))
    study = Study(
        name=path.stem,
        constructs=(Construct("arousal", "calm", "excited"),),
        videos=tuple(
            Video(f"video {k + 1}", fingerprint=str(k), complete=True) for k in range(size.n_videos)
        ),
        items=joined(*(sampled_items(k, times, 1) for k in range(size.n_videos))),
    )
    study, _ = study.with_annotators(f"simulated {k + 1}" for k in range(size.n_annotators))
    rows = STANDARD.answer_random(size.truth(), size.n_answers, rng)
    answers = blank_answers(size.n_answers)
    answers["choice"] = swapped = rng.integers(2, size=size.n_answers)
    rows[swapped == 1] = rows[swapped == 1][:, [0, 2, 1]]
    answers["reference"], answers["left"], answers["right"] = rows.T
    answers["annotator"] = rng.integers(size.n_annotators, size=size.n_answers)
    study = with_direction(study.with_answers(answers), 0, size.truth())
    study = with_label(study, fit_label(study, 0)) if fitted else study
    write_study(path, study)
    _cache_frames(path, study, rng)
    more = STANDARD.answer_random(size.truth(), size.n_answers, rng)
    header = "reference,nearer,farther"
    np.savetxt(path.with_suffix(".csv"), more, "%d", ",", header=header, comments="")
    return path


def _cache_frames(path: Path, study: Study, rng: np.random.Generator) -> None:
    from tercet.io.media.picture import fitted, jpeg

    width, height = fitted(1920, 1080)
    originals = [path.with_name(f"{path.stem}-{k}.jpg") for k in range(50)]
    for original in originals:
        blocks = rng.integers(30, 220, (height // 8 + 1, width // 8 + 1, 3))
        picture = blocks.repeat(8, 0).repeat(8, 1)[:height, :width]
        original.write_bytes(jpeg((picture + rng.integers(-6, 7, (height, width, 1))).astype("u1")))
    for item in range(study.n_items):
        file = frame_file(path, study, item)
        file.parent.mkdir(parents=True, exist_ok=True)
        os.link(originals[item % len(originals)], file)
