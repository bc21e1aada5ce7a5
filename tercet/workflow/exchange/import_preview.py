"""What an import would do, for a user to check first."""

from collections.abc import Sequence
from dataclasses import dataclass

from tercet.io.formats.answer_files import AnswerFile
from tercet.progress import Progress, no_progress
from tercet.study import Choice, Kind, Study, name_key, triplet_rows
from tercet.workflow.exchange.importing import FileReport, ImportOptions, with_files
from tercet.workflow.exchange.item_texts import ItemTexts
from tercet.workflow.sources.table import source_of

_EXAMPLES = 5


@dataclass(frozen=True)
class Preview:
    reports: list[FileReport]
    examples: list[list[str]]  # annotator, reference, nearer and farther of the first answers
    changes_study: bool


def preview(
    study: Study,
    files: Sequence[AnswerFile],
    options: ImportOptions,
    progress: Progress = no_progress,
) -> Preview:
    changed, reports = with_files(study, files, options, progress)
    added = changed.answers[len(study.answers) :][:1000]
    added = added[(added["kind"] == Kind.TRIPLET) & (added["choice"] != Choice.CANT_TELL)]
    examples = [
        [changed.annotators[person].name, *(_item_in_words(changed, item) for item in triplet)]
        for person, triplet in zip(
            added["annotator"], triplet_rows(added[:_EXAMPLES]), strict=False
        )
    ]
    return Preview(reports, examples, changed is not study)


def items_needed(files: Sequence[AnswerFile]) -> tuple[int, bool]:
    """How many bare items a study needs for these answers, and whether they are numbered."""
    read = [ItemTexts(file.path, file.answers.items) for file in files]
    if not all(cells.are_frame_numbers for cells in read):
        return len({name_key(text) for cells in read for text in cells.texts}), False
    from_zero = any(
        cells.numbers.min() == 0 or (cells.counts_from == 0 and not cells.lacks_only_zero)
        for cells in read
    )
    return max(int(cells.numbers.max()) for cells in read) + from_zero, True


def _item_in_words(study: Study, item: int) -> str:
    video, time_s = study.videos[study.items["video"][item]], study.items["time_s"][item]
    if study.item_names and study.item_names[item]:
        return study.item_names[item]
    if not source_of(video).plays:
        return f"item {item}"
    return f"{video.name}, {time_s:g} s" if len(study.videos) > 1 else f"{time_s:g} s"
