"""Fit labels and write them, or the answers, for other tools. Needs no lock on the study."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tercet.arrays import Floats
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.io.formats.carma import read_axis
from tercet.io.formats.exports import Content, FitFacts
from tercet.io.formats.series import Series
from tercet.io.formats.writers import WRITERS
from tercet.io.media.video import frame_times
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.study import Study, select
from tercet.words import counted
from tercet.workflow.exchange import resampling
from tercet.workflow.exchange.export_notes import elan_range, label_notes
from tercet.workflow.exchange.export_options import ExportOptions
from tercet.workflow.exchange.frame_names import frame_names
from tercet.workflow.kinds.odd_one import as_triplets
from tercet.workflow.label import Label
from tercet.workflow.results.labels import NO_SINGLE_LABEL, fit_label
from tercet.workflow.results.scale import on_scale, scale_in_words
from tercet.workflow.results.trace_files import matching_video
from tercet.workflow.setup.codes import for_outside, with_codes
from tercet.workflow.setup.people import excluded_names
from tercet.workflow.sources.table import is_all_film, source_of
from tercet.workflow.sources.video import video_file

MAX_ROWS = 5_000_000
_DEFAULTS = ExportOptions()

type _Group = Sequence[int]  # the videos, or the constructs, of one file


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
        with form.output.writing(out, options.replace) as file:
            form.write(file, Content(study, out.suffix.lower(), progress))
        return Exported((out,), ("The key says who is who. Keep it apart from what you publish.",))
    return _export_answers(study, out, options, progress)


def export_labels(
    study: Study,
    out: Path,
    options: ExportOptions = _DEFAULTS,
    progress: Progress = no_progress,
    study_path: Path | None = None,
) -> Exported:
    """`study_path` leads to the videos, which only a label at each video frame needs."""
    form, rate = options.format_for(out), options.rate_for(out)
    study = with_codes(study) if options.codes else study
    constructs, notes = _constructs_with_answers(study, options)
    check_options(study, out, options)
    files = planned_files(study, out, options)

    axis = read_axis(Path(options.like)) if options.like else None
    frames, fit_start = {}, 0.0
    if rate == "frames":
        frames, fit_start = _frame_times(study, study_path, part_of(progress, 0, 0.6)), 0.6
    labels, curves = {}, {}
    for step, construct in enumerate(constructs):
        fitting = step_of(part_of(progress, fit_start, 0.8), step, len(constructs))
        label = fit_label(study, construct, Method() if form.by_person else options.method, fitting)
        labels[construct] = (
            label.between(axis.low, axis.high) if axis else on_scale(study, label, options.scale)
        )
        if form is WRITERS["elan"]:
            notes.append(elan_range(labels[construct]))
        notes += label_notes(study, labels[construct])
        curves[construct] = (
            _views(study, labels[construct]) if form.by_person else {"": labels[construct]}
        )

    def series(video: int, label: Label, person: str) -> Series:
        sampled, period = (
            resampling.at_samples(study, video, label, form.in_ranges),
            1 / study.settings.rate,
        )
        if form.by_person:
            names = np.full(len(sampled.times), person, object)
            sampled = replace(sampled, columns={"annotator": names} | sampled.columns)
        if options.derivative:
            sampled = resampling.with_derivative(sampled)
        if axis:
            videos = [each.name for each in study.videos]
            same = len(videos) == 1 or matching_video(axis.video, videos, videos) == videos[video]
            return resampling.in_bins(
                sampled, period, 1 / axis.bin_s, axis.n_bins if same else None
            )
        if form.in_bins:
            return resampling.in_bins(
                sampled, period, 1 / period if isinstance(rate, str) else rate
            )
        if isinstance(rate, str):
            return resampling.resampled(sampled, frames[video], period) if frames else sampled
        times = resampling.regular_times(*resampling.covered(sampled, period), rate)
        return resampling.resampled(sampled, times, period)

    scales = {study.constructs[at].name: scale_in_words(study, at, options.scale) for at in labels}
    if options.scale is None:
        notes += [
            f'The scale of "{name}": {words}.'
            for name, words in scales.items()
            if "example" in words
        ]
    remarks = {
        "scale": "; ".join(dict.fromkeys(scales.values())),
        "rate": str(rate),
        "notes": "\n".join(notes),
    }
    remarks["excluded"], shared = "\n".join(excluded_names(study, *constructs)), for_outside(study)
    fits = [_facts(study, label) for label in labels.values()]
    for step, (path, (videos, held)) in enumerate(files.items()):
        writing = step_of(part_of(progress, 0.8, 1), step, len(files))
        writing(0)
        parts = [
            series(video, label, name)
            for construct in held
            for name, label in curves[construct].items()
            for video in videos
        ]
        with form.output.writing(path, options.replace) as file:
            form.write(
                file,
                Content(
                    shared,
                    path.suffix.lower(),
                    writing,
                    parts,
                    fits,
                    remarks,
                    settings=axis.settings if axis else {},
                ),
            )
    return Exported(tuple(files), tuple(dict.fromkeys(notes)), tuple(labels.values()))


def _export_answers(
    study: Study, out: Path, options: ExportOptions, progress: Progress
) -> Exported:
    form = options.format_for(out)
    study = with_codes(study) if options.codes else study
    files = planned_files(study, out, options)
    (_, notes), frames = _constructs_with_answers(study, options), frame_names(study)
    for step, (path, (_, constructs)) in enumerate(files.items()):
        writing = step_of(progress, step, len(files))
        evidence = np.concatenate([study.evidence(construct)["id"] for construct in constructs])
        about = [study.about(study.standing, construct) for construct in constructs]
        given = select(study.standing, np.any(about, axis=0))
        wanted = np.isin(given["kind"], form.kinds)
        answers = select(given, wanted & (form.every_answer or np.isin(given["id"], evidence)))
        rows = answers if form.every_answer else as_triplets(answers)
        with form.output.writing(path, options.replace) as file:
            form.write(
                file, Content(study, path.suffix.lower(), writing, answers=rows, frames=frames)
            )
        if n_others := len(given) - len(answers):
            why = "other kinds have formats of their own"
            why += "" if form.every_answer else ", and the label does not rest on all answers"
            notes.append(f"{path.name} leaves out {counted(n_others, 'answer')}: {why}.")
    return Exported(tuple(files), tuple(notes))


def planned_files(
    study: Study, out: Path, options: ExportOptions
) -> dict[Path, tuple[_Group, _Group]]:
    """Each file that an export writes. Several are named after `out`, their video and construct."""
    form = options.format_for(out)
    if form.is_key:
        return {out: ((), ())}
    constructs, _ = _constructs_with_answers(study, options)
    videos = [video for video in range(len(study.videos)) if study.items_of(video)]
    by_video = options.per_video or form.one_series
    by_construct = form.one_series or not (form.holds_labels or form.every_answer)
    video_groups = [[video] for video in videos] if by_video else [videos]
    construct_groups = [[construct] for construct in constructs] if by_construct else [constructs]
    files: dict[Path, tuple[_Group, _Group]] = {}
    taken: set[str] = set()
    suffix = form.suffixes[0]
    for video_group in video_groups:
        for construct_group in construct_groups:
            names = [study.videos[video_group[0]].name] if len(video_groups) > 1 else []
            names += (
                [study.constructs[construct_group[0]].name] if len(construct_groups) > 1 else []
            )
            tail = "".join("_" + re.sub(r"[^\w.-]+", "_", name)[:60] for name in names)
            while tail.casefold() in taken:
                tail += "_"
            taken.add(tail.casefold())
            if out.is_dir() and names:
                path = out / f"{tail[1:]}{suffix}"
            else:
                form.output.check(out, replace=True)  # it may only lend its name
                path = out.with_name(out.stem + tail + (out.suffix or (suffix if tail else "")))
            form.output.check(path, options.replace)
            files[path] = video_group, construct_group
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
    if options.format_for(out).is_key:
        return
    constructs = _constructs_with_answers(study, options)[0]
    form, rate, n_labels = options.format_for(out), options.rate_for(out), len(constructs)
    if form.by_person:
        n_labels = sum(len(np.unique(study.evidence(each)["annotator"])) for each in constructs)
        if options.method and options.method.name != "auto":
            raise InputError("Only the automatic method fits a view for each annotator.")
        if n_labels * study.n_items > MAX_ROWS:
            raise InputError(f"{n_labels:,} views make more than {MAX_ROWS:,} rows.")
    over_time = form.one_series or rate != "samples" or options.derivative
    at_items = form.in_ranges and rate == "samples" and not options.derivative
    if form.in_ranges and not (at_items and all(source_of(v).plays for v in study.videos)):
        raise InputError(
            "An ELAN tier has a value for each item of a recording: no rate or derivative."
        )
    if over_time and not at_items and any(video.segments for video in study.videos):
        raise InputError(
            "The study's items are segments, so the label has no rate or derivative. "
            "Export it as CSV, as HDF5, or as an ELAN tier (--format eaf)."
        )
    if over_time and not at_items and not all(video.ordered for video in study.videos):
        raise InputError(
            "The study has items in no time order, so the label has no rate or derivative. "
            "Export it at the samples, as CSV or HDF5."
        )
    if over_time and options.method and options.method.dimensions > 1:
        raise InputError("A map of several dimensions is exported at the samples, as CSV or HDF5.")
    if options.like and (
        not form.in_bins or options.rate or options.scale not in (None, "standard")
    ):
        raise InputError("--like is for --format carma, and sets the rate and the scale.")
    if form.in_bins and (options.derivative or rate == "frames"):
        raise InputError("A CARMA file has one value in even bins: no derivative or video frames.")
    if rate == "frames" and not is_all_film(study):
        raise InputError("The study has items that are not from a video, so they have no frames.")
    if (
        not isinstance(rate, str)
        and n_labels * study.n_items * rate / study.settings.rate > MAX_ROWS
    ):
        raise InputError(f"That makes more than {MAX_ROWS:,} rows. Choose a lower rate.")


def _views(study: Study, label: Label) -> dict[str, Label]:
    people = np.unique(label.fit.data.annotators).tolist()
    return {study.annotators[person].name: label.view(person) for person in people}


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
        *fit.with_everyone,
        *fit.with_panel,
        fit.agreement,
    )
