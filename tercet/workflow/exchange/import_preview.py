"""What an import would do, for a user to check first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from tercet.io.formats.answer_files import AnswerFile
from tercet.progress import Progress, no_progress
from tercet.study import Choice, Study, Table, name_key
from tercet.workflow.exchange.importing import FileReport, ImportOptions, with_files
from tercet.workflow.exchange.item_texts import ItemTexts
from tercet.workflow.kinds.table import KINDS
from tercet.workflow.sources.table import source_of

_EXAMPLES = 5


@dataclass(frozen=True)
class Preview:
    reports: list[FileReport]
    examples: list[list[str]]  # who gave the first answers, and what they say
    changes_study: bool


def preview(
    study: Study,
    files: Sequence[AnswerFile],
    options: ImportOptions,
    progress: Progress = no_progress,
) -> Preview:
    changed, reports = with_files(study, files, options, progress)
    added = changed.answers[len(study.answers) :][:1000]
    added = added[added["choice"] != Choice.CANT_TELL][:_EXAMPLES]
    examples = [
        [changed.annotators[answer["annotator"][0]].name, _in_words(changed, answer)]
        for answer in added[:, None]
    ]
    return Preview(reports, examples, changed is not study)


def _in_words(study: Study, answer: Table) -> str:
    return KINDS[answer["kind"][0]].in_words(study, answer, partial(_item_in_words, study))


def items_needed(files: Sequence[AnswerFile]) -> tuple[int, bool]:
    """How many bare items a study needs for these answers, and whether they are numbered."""
    read = [ItemTexts(file.path, file.answers.items) for file in files]
    if not all(cells.are_frame_numbers for cells in read):
        return len({name_key(text) for cells in read for text in cells.texts}), False
    from_zero = any(
        0 in cells.numbers or (cells.counts_from == 0 and not cells.lacks_only_zero)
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
