"""What an import would do, for a user to check first."""

from collections.abc import Sequence
from dataclasses import dataclass

from tercet.io.formats.answer_files import AnswerFile
from tercet.progress import Progress, no_progress
from tercet.study import WITH_MEMBERS, Choice, Kind, Study, Table, name_key, triplet_rows
from tercet.words import listed
from tercet.workflow.exchange.importing import FileReport, ImportOptions, with_files
from tercet.workflow.exchange.item_texts import ItemTexts
from tercet.workflow.kinds.sort_rows import as_bins
from tercet.workflow.sources.table import source_of

_EXAMPLES = 5
_SAYS = {
    Kind.TRIPLET: "{0} is more like {1} than {2}",
    Kind.PAIR: "{1} shows more than {2}",
    Kind.ODD: "{0} is unlike {1} and {2}",
}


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
    kind = answer["kind"][0]
    if kind in WITH_MEMBERS:
        bins = as_bins(study.members_of(answer)[0])
        groups = (listed([_item_in_words(study, item) for item in each], 4) for each in bins)
        return ("  |  " if kind == Kind.SORT else "  >  ").join(groups)
    return _SAYS[kind].format(*(_item_in_words(study, item) for item in triplet_rows(answer)[0]))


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
