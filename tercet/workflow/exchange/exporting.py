"""Fit labels and write them, or the answers, for other tools. Needs no lock on the study."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tercet.arrays import Floats
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.io.formats.carma import Axis, read_axis
from tercet.io.formats.exports import Content, ExportFormat, FitFacts
from tercet.io.formats.writers import WRITERS
from tercet.io.media.frames import frame_times
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.study import Study, select
from tercet.words import counted
from tercet.workflow.exchange.export_notes import elan_range, label_notes
from tercet.workflow.exchange.export_options import ExportOptions
from tercet.workflow.exchange.frame_names import frame_names
from tercet.workflow.exchange.resampling import Timing
from tercet.workflow.kinds.choices import as_triplets
from tercet.workflow.label import Label
from tercet.workflow.results.labels import NO_SINGLE_LABEL, fit_label
from tercet.workflow.results.scale import on_scale, scale_in_words
from tercet.workflow.setup.people import excluded_names, with_codes, without_local_details
from tercet.workflow.sources.table import is_all_film, recording_name, recordings_of, source_of
from tercet.workflow.sources.video import video_file

MAX_ROWS = 5_000_000
_DEFAULTS = ExportOptions()


class FileScope(NamedTuple):
    """The videos and the constructs that one file holds."""

    videos: Sequence[int]
    constructs: Sequence[int]


@dataclass(frozen=True)
class Exported:
    files: tuple[Path, ...]
    notes: tuple[str, ...]  # what a user of the files needs to know
    labels: tuple[Label, ...] = ()  # as scaled, at the samples


def export(
    study: Study,
    out: Path,
    options: ExportOptions = _DEFAULTS,
    progress: Progress = no_progress,
    study_path: Path | None = None,
) -> Exported:
    """Labels or answers, whichever the format holds."""
    form = options.format_for(out)
    if form.holds_labels:
        return export_labels(study, out, options, progress, study_path)
    if options.rate or options.derivative or options.per_video or options.method:
        raise InputError("Only labels have a method, rate, derivative or file for each video.")
    if form.is_key:
        form.save(out, Content(study, out.suffix.lower(), progress), options.replace)
        return Exported((out,), ("The key says who is who. Keep it apart from what you publish.",))
    return _export_answers(study, out, options, progress)


def export_labels(
    study: Study,
    out: Path,
    options: ExportOptions = _DEFAULTS,
    progress: Progress = no_progress,
    study_path: Path | None = None,
) -> Exported:
    """Fit and write labels. `study_path` is needed only for a value at each video frame."""
    form, rate = options.format_for(out), options.rate_for(out)
    study = with_codes(study) if options.codes else study
    constructs, notes = _constructs_with_answers(study, options)
    check_options(study, out, options)
    files = planned_files(study, out, options)
    axis = read_axis(Path(options.like)) if options.like else None
    frames = _frame_times(study, study_path, part_of(progress, 0, 0.6)) if rate == "frames" else {}
    timing = Timing(study, form, rate, options.derivative, axis, frames)

    fitting = part_of(progress, 0.6 if frames else 0, 0.8)
    method = Method() if form.by_person else options.method
    labels = _fit_labels(study, constructs, method, axis or options.scale, fitting)
    for label in labels.values():
        if form is WRITERS["elan"]:
            notes.append(elan_range(label))
        notes += label_notes(study, label)

    scales = {study.constructs[at].name: scale_in_words(study, at, options.scale) for at in labels}
    for name, words in scales.items():
        if options.scale is None and "example" in words:
            notes.append(f'The scale of "{name}": {words}.')
    remarks = {
        "scale": "; ".join(dict.fromkeys(scales.values())),
        "rate": str(rate),
        "notes": "\n".join(notes),
        "excluded": "\n".join(excluded_names(study, *constructs)),
    }
    public, settings = without_local_details(study), axis.settings if axis else {}
    fits = [_facts(study, label) for label in labels.values()]

    for step, (path, scope) in enumerate(files.items()):
        writing = step_of(part_of(progress, 0.8, 1), step, len(files))
        writing(0)
        series = [one for at in scope.constructs for one in timing.series(labels[at], scope.videos)]
        content = Content(public, path.suffix.lower(), writing, series, fits, remarks, settings)
        form.save(path, content, options.replace)
    return Exported(tuple(files), tuple(dict.fromkeys(notes)), tuple(labels.values()))


def _fit_labels(
    study: Study,
    constructs: Sequence[int],
    method: Method | None,
    scale: Axis | str | None,
    progress: Progress,
) -> dict[int, Label]:
    labels = {}
    for step, construct in enumerate(constructs):
        label = fit_label(study, construct, method, step_of(progress, step, len(constructs)))
        if isinstance(scale, Axis):
            labels[construct] = label.between(scale.low, scale.high)
        else:
            labels[construct] = on_scale(study, label, scale)
    return labels


def _export_answers(
    study: Study, out: Path, options: ExportOptions, progress: Progress
) -> Exported:
    form = options.format_for(out)
    study = with_codes(study) if options.codes else study
    files = planned_files(study, out, options)
    _, notes = _constructs_with_answers(study, options)
    frames = frame_names(study)
    for step, (path, (_, constructs)) in enumerate(files.items()):
        writing = step_of(progress, step, len(files))
        evidence = np.concatenate([study.evidence(construct)["id"] for construct in constructs])
        about = [study.about(study.standing, construct) for construct in constructs]
        given = select(study.standing, np.any(about, axis=0))
        wanted = np.isin(given["kind"], form.kinds)
        answers = select(given, wanted & (form.every_answer or np.isin(given["id"], evidence)))
        rows = answers if form.every_answer else as_triplets(answers)
        content = Content(study, path.suffix.lower(), writing, answers=rows, frames=frames)
        form.save(path, content, options.replace)
        if n_others := len(given) - len(answers):
            why = "other kinds have formats of their own"
            why += "" if form.every_answer else ", and the label does not rest on all answers"
            notes.append(f"{path.name} leaves out {counted(n_others, 'answer')}: {why}.")
    return Exported(tuple(files), tuple(notes))


def planned_files(study: Study, out: Path, options: ExportOptions) -> dict[Path, FileScope]:
    """Each file that an export writes. Several are named after `out`, their video and construct."""
    form = options.format_for(out)
    if form.is_key:
        return {out: FileScope((), ())}
    constructs, _ = _constructs_with_answers(study, options)
    videos = [video for video in range(len(study.videos)) if study.items_of(video)]
    by_video = options.per_video or form.one_series
    by_construct = form.one_series or form.in_ranges or not (form.holds_labels or form.every_answer)
    together = recordings_of(study) if form.in_ranges else [videos]
    video_groups = [[video] for video in videos] if by_video else together
    construct_groups = [[construct] for construct in constructs] if by_construct else [constructs]
    files: dict[Path, FileScope] = {}
    taken: set[str] = set()
    suffix = form.suffixes[0]
    for scope in map(FileScope._make, product(video_groups, construct_groups)):
        held = [study.videos[video] for video in scope.videos]
        names = [recording_name(held)] if len(video_groups) > 1 else []
        if len(construct_groups) > 1:
            names.append(study.constructs[scope.constructs[0]].name)
        tail = "".join("_" + re.sub(r"[^\w.-]+", "_", name)[:60] for name in names)
        while tail.casefold() in taken:
            tail += "_"
        taken.add(tail.casefold())
        if out.is_dir() and names:
            path = out / f"{tail[1:]}{suffix}"
        else:
            form.output.check(out, replace=True)  # `out` may only lend its name to other files
            path = out.with_name(out.stem + tail + (out.suffix or (suffix if tail else "")))
        form.output.check(path, options.replace)
        files[path] = scope
    return files


def _constructs_with_answers(study: Study, options: ExportOptions) -> tuple[list[int], list[str]]:
    """The constructs to export, and notes on what the export goes without."""
    wanted: Sequence[int] = range(len(study.constructs))
    if options.construct is not None:
        wanted = [study.construct_index(options.construct)]
    form = WRITERS[options.format or "csv"]
    found = [index for index in wanted if form.every_answer or len(study.evidence(index))]
    if not found:
        unusable = np.isin(study.standing["construct"], wanted).any()
        raise InputError(
            'There is nothing to export: every answer is "can\'t tell", practice or excluded.'
            if unusable
            else "There is nothing to export yet: answer some questions, or import answers."
        )
    notes = [
        f'"{study.constructs[index].name}" has no answers, and is left out.'
        for index in wanted
        if index not in found
    ]
    if form.holds_labels:
        free = [index for index in found if not study.constructs[index].named]
        notes += [NO_SINGLE_LABEL.format(study.constructs[index].name) for index in free]
        if not (found := [index for index in found if index not in free]):
            raise InputError(notes[-1])
    excluded = {study.constructs[index].name: excluded_names(study, index) for index in found}
    if len(set(map(tuple, excluded.values()))) > 1:
        notes += [f'Excluded from "{of}": {", ".join(who)}.' for of, who in excluded.items() if who]
    elif who := excluded_names(study, *found):
        notes.append(f"Excluded from the label: {', '.join(who)}.")
    return found, notes


def check_options(study: Study, out: Path, options: ExportOptions) -> None:
    """Refuse what cannot be exported, before anything is fitted."""
    form, rate = options.format_for(out), options.rate_for(out)
    if form.is_key:
        return
    constructs, _ = _constructs_with_answers(study, options)
    n_labels = len(constructs)
    if form.by_person:
        n_labels = sum(len(np.unique(study.evidence(each)["annotator"])) for each in constructs)
        _check_views(study, options, n_labels)
    over_time = rate != "samples" or options.derivative
    if form.in_ranges:
        _check_tier(study, over_time)
    elif over_time or form.one_series:
        _check_time_axis(study)
    one_axis = over_time or form.one_series or form.in_ranges
    if one_axis and options.method and options.method.dimensions > 1:
        raise InputError("A map of several dimensions is exported at the samples, as CSV or HDF5.")
    _check_bins(form, options, rate)
    _check_rate(study, rate, n_labels)


def _check_views(study: Study, options: ExportOptions, n_views: int) -> None:
    if options.method and options.method.name != "auto":
        raise InputError("Only the automatic method fits a view for each annotator.")
    if n_views * study.n_items > MAX_ROWS:
        raise InputError(f"{n_views:,} views make more than {MAX_ROWS:,} rows.")


def _check_tier(study: Study, over_time: bool) -> None:
    if over_time or not all(source_of(video).plays for video in study.videos):
        raise InputError("A tier has a value for each item of a recording: no rate or derivative.")


def _check_time_axis(study: Study) -> None:
    if any(video.segments for video in study.videos):
        raise InputError(
            "The study's items are segments, so the label has no rate or derivative. "
            "Export it as CSV, as HDF5, or as tiers (--format eaf or textgrid)."
        )
    if not all(video.ordered for video in study.videos):
        raise InputError(
            "The study has items in no time order, so the label has no rate or derivative. "
            "Export it at the samples, as CSV or HDF5."
        )


def _check_bins(form: ExportFormat, options: ExportOptions, rate: float | str) -> None:
    sets_its_own = options.rate or options.scale not in (None, "standard")
    if options.like and (sets_its_own or not form.in_bins):
        raise InputError("--like is for --format carma, and sets the rate and the scale.")
    if form.in_bins and (options.derivative or rate == "frames"):
        raise InputError("A CARMA file has one value in even bins: no derivative or video frames.")


def _check_rate(study: Study, rate: float | str, n_labels: int) -> None:
    if rate == "frames" and not is_all_film(study):
        raise InputError("The study has items that are not from a video, so they have no frames.")
    n_values = n_labels * study.n_items
    if not isinstance(rate, str) and n_values * rate / study.settings.rate > MAX_ROWS:
        raise InputError(f"That makes more than {MAX_ROWS:,} rows. Choose a lower rate.")


def _frame_times(study: Study, study_path: Path | None, progress: Progress) -> dict[int, Floats]:
    if study_path is None:
        raise ValueError("A label at each video frame needs the study's path.")
    files = [video_file(study_path.resolve(), video) for video in study.videos]
    return {
        video: frame_times(file, step_of(progress, video, len(files)), study.videos[video].fps)
        for video, file in enumerate(files)
    }


def _facts(study: Study, label: Label) -> FitFacts:
    fit = label.fit
    return FitFacts(
        study.constructs[label.construct].name,
        label.direction_known,
        fit.method.name,
        fit.method.parameter_value,
        fit.method.restarts or 0,
        len(study.evidence(label.construct)),
        fit.violations,
        *fit.reliability_estimate,
        *fit.precision_estimate,
        fit.agreement,
    )
