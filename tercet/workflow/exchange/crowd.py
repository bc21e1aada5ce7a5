"""The next questions as a Mechanical Turk batch, whose results `importing` reads."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from tercet.errors import InputError
from tercet.io.atomic import explaining_write_errors
from tercet.io.formats import mturk
from tercet.io.formats.csv_out import write_csv
from tercet.io.formats.outputs import Output, table
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Kind, Question, Reason, Study
from tercet.workflow.exchange.frames import check_frames_folder, frame_files, write_frames
from tercet.workflow.kinds.asked import AskedQuestions
from tercet.workflow.kinds.table import KINDS
from tercet.workflow.sitting.live import LiveLabel, LiveRequest, Wanted
from tercet.workflow.sources.preparing import videos_to_prepare
from tercet.workflow.sources.table import has_pictures

INPUT, TEMPLATE, IMAGES = "input.csv", "template.html", "frames"
MAX_QUESTIONS = 100_000
NO_URL = "https://example.org/replace-this/"
_PAGE = Output("page of a batch", r"<style>\s*\.tercet ")
_INPUT = table("input of a batch", "url,Reference,A,B")


@dataclass(frozen=True)
class Batch:
    folder: Path
    n_questions: int
    notes: tuple[str, ...]

    def lines(self) -> list[str]:
        return [
            f"Wrote {self.n_questions:,} questions to {self.folder}.",
            f"1. Put the pictures in {IMAGES} on a web server.",
            f"2. Paste {TEMPLATE} into a Mechanical Turk project's layout.",
            f"3. Publish a batch with {INPUT}, and import its results here.",
        ]


def write_batch(
    study_path: Path,
    study: Study,
    folder: Path,
    n_questions: int,
    url: str = "",
    construct: str | None = None,
    progress: Progress = no_progress,
) -> Batch:
    """`url` is where the pictures will be. The input file comes last, and vouches for the rest."""
    index = study.construct_index(construct)
    check_batch(study_path, study, index, n_questions, url)
    if (folder / INPUT).exists():
        raise InputError(f"{folder} holds a batch already. Give each batch a folder of its own.")
    if (folder / TEMPLATE).exists():
        _PAGE.check(folder / TEMPLATE)
    check_frames_folder(folder / IMAGES)
    progress(float("nan"))
    request = LiveRequest(
        study,
        [
            Wanted(
                Kind.TRIPLET, n_questions, AskedQuestions(KINDS[Kind.TRIPLET], study, index).allowed
            )
        ],
    )
    questions = LiveLabel(index).update(request, part_of(progress, 0, 0.3)).questions
    if not questions:
        raise InputError("Every possible question has been asked.")

    with explaining_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    write_frames(study_path, study, folder / IMAGES, part_of(progress, 0.3, 1))
    active = any(question.reason == Reason.ACTIVE for question in questions)
    page = mturk.template(
        study.family,
        study.constructs[index],
        study.settings.instructions,
        "active" if active else "random",
    )
    with _PAGE.writing(folder / TEMPLATE) as file:
        file.write(page.encode("ascii", "xmlcharrefreplace"))
    names = _shuffled_names(questions, frame_files(study))
    write_csv(folder / INPUT, _INPUT, mturk.input_columns(_base_url(url), names))

    notes = []
    if not url:
        notes.append(f"In {INPUT}, replace {NO_URL} by the pictures' web address.")
    if len(questions) < n_questions:
        notes.append(f"Only {len(questions):,} questions were left to ask.")
    if study.settings.clip_s:
        notes.append("Workers see stills, where this study's annotators see clips.")
    return Batch(folder, len(questions), tuple(notes))


def check_batch(study_path: Path, study: Study, construct: int, n_questions: int, url: str) -> None:
    if not 1 <= n_questions <= MAX_QUESTIONS:
        raise InputError(f"A batch has from 1 to {MAX_QUESTIONS:,} questions.")
    if not study.constructs[construct].named:
        raise InputError("A batch asks triplets about a named construct. Name an attribute first.")
    if not has_pictures(study):
        raise InputError("The study has items with no pictures, so there is nothing to show.")
    if videos_to_prepare(study_path, study):
        raise InputError("The study's frames are not all sampled yet. Try again when they are.")
    _base_url(url)


def _base_url(url: str) -> str:
    parts = urlsplit(url.strip() or NO_URL)
    plain = not (parts.query or parts.fragment or set(url.strip()) & set("\"'<> "))
    if parts.scheme != "https" or not parts.netloc or not plain:
        raise InputError(
            f"The pictures' address must be a folder that starts with https://, and {url} is not."
        )
    return parts.geturl().rstrip("/") + "/"


def _shuffled_names(questions: tuple[Question, ...], files: list[str]) -> list[list[str]]:
    """Questions and sides in random order, so that no habit of a worker becomes a bias."""
    rng = np.random.default_rng()
    rows = rng.permutation([question.items for question in questions])
    rows[:, 1:] = rng.permuted(rows[:, 1:], axis=1)
    return [[files[item] for item in row] for row in rows.tolist()]
