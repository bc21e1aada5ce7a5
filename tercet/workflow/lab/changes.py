"""What a merge changed, in words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tercet.io.formats.columns import quoted
from tercet.study import Reason, Removed, Study, Table
from tercet.study.history import edit_counts
from tercet.study.removing import was_erased
from tercet.words import counted, listed
from tercet.workflow.kinds.table import task_name
from tercet.workflow.results.direction import direction_answers
from tercet.workflow.setup.removal import BACKED_UP
from tercet.workflow.setup.settings import OPTIONS

_CONSTRUCT_FIELDS = {
    "name": "name",
    "low": "low end",
    "high": "high end",
    "instructions": "instructions",
    "n_attributes": "number of attributes",
    "dimensions": "dimensions",
}


def changes_in_words(before: Study, theirs: Study, after: Study) -> list[str]:
    """What was gained, in a few words, and then a line for each other change."""
    old_ids, new_ids = (_counted_ids(study.answers) for study in (before, after))
    counts = {
        "new answer": len(np.setdiff1d(new_ids, old_ids)),
        "undone answer": len(np.intersect1d(_undone(after, before), new_ids)),
        "new video": len(_only_in(after.videos, before.videos)),
        "new construct": len(_only_in(after.constructs, before.constructs)),
    }
    gains = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    lines = [gains or "no new answers", *_removals(before, after), *_edits(before, after)]
    if n_gone := len(np.setdiff1d(old_ids, new_ids)):
        lines.append(f"Taken out, as in that copy: {counted(n_gone, 'answer')}.")
    known = np.concatenate([new_ids, old_ids, after.removed(Removed.ANSWER)])
    if n_left_out := len(np.setdiff1d(_counted_ids(theirs.answers), known)):
        lines.append(
            f"Left out: {counted(n_left_out, 'answer')} about a video or construct, or by an "
            "annotator, that was removed. They are still in that file."
        )
    return lines


def losses_in_words(before: Study, after: Study) -> str:
    """A warning if the merge deletes answers or erases a video, and otherwise nothing."""
    n_lost = len(np.setdiff1d(before.real_answers["id"], after.answers["id"]))
    erasing = any(was_erased(after, video.key) for video in _only_in(before.videos, after.videos))
    if not (n_lost or erasing):
        return ""
    what = " ".join(_removals(before, after)) or "An import was undone."
    no_backup = "Erasing also deletes all backups here, and cannot be taken back."
    spare = no_backup if erasing else BACKED_UP
    return f"{what} Merging does the same here, and deletes {counted(n_lost, 'answer')}. {spare}"


def _counted_ids(answers: Table) -> Any:
    return answers["id"][answers["reason"] != Reason.PRACTICE]


def _undone(study: Study, but_not_in: Study) -> Any:
    return np.setdiff1d(study.retractions["answer"], but_not_in.retractions["answer"])


def _only_in(records: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    keys = {other.key for other in others}
    return [record for record in records if record.key not in keys]


def _in_both(old: Sequence[Any], new: Sequence[Any]) -> list[tuple[int, int]]:
    places = {record.key: place for place, record in enumerate(new)}
    return [(place, places[each.key]) for place, each in enumerate(old) if each.key in places]


def _removals(before: Study, after: Study) -> Iterator[str]:
    joined = {join.code for join in after.joins}
    held: dict[Removed, Sequence[Any]] = {
        Removed.VIDEO: before.videos,
        Removed.CONSTRUCT: before.constructs,
        Removed.ANNOTATOR: before.annotators,
    }
    for what, records in held.items():
        for each in records:
            if each.key in joined and _only_in([each], after.annotators):
                yield f'"{each.name}" was joined to another annotator in that copy.'
            elif after.was_removed(what, each.key):
                how = "erased" if was_erased(after, each.key) else "removed"
                yield f'The {what.name.lower()} "{each.name}" was {how} in that copy.'


def _edits(before: Study, after: Study) -> Iterator[str]:
    for option in OPTIONS:
        yield from _change(option.title, *(vars(s.settings)[option.name] for s in (before, after)))
    if before.phrases != after.phrases:
        yield "The wording has changed."
    skips_edited = before.skips["turn"].sum() < after.skips["turn"].sum()
    if skips_edited or len(before.skipped) != len(after.skipped):
        yield f"Skipped items: {len(before.skipped):,} are now {len(after.skipped):,}."
    for i, j in _in_both(before.videos, after.videos):
        yield from _change("A video's name", before.videos[i].name, after.videos[j].name)
    people = _in_both(before.annotators, after.annotators)
    for i, j in people:
        old, new = before.annotators[i], after.annotators[j]
        yield from _change("An annotator's name", old.name, new.name)
    for i, j in _in_both(before.constructs, after.constructs):
        yield from _construct_edits(before, i, after, j)
        was, now = before.excluded(i), after.excluded(j)
        for out, verb in ((True, "Excluded from"), (False, "Included again in")):
            if names := [after.annotators[b].name for a, b in people if was[a] != now[b] == out]:
                yield f'{verb} "{after.constructs[j].name}": {listed(names, 6)}.'


def _construct_edits(before: Study, i: int, after: Study, j: int) -> Iterator[str]:
    old, new = before.constructs[i], after.constructs[j]
    of = f'"{old.name}"'
    for field, words in _CONSTRUCT_FIELDS.items():
        yield from _change(f"The {words} of {of}", getattr(old, field), getattr(new, field))
    yield from _change(f"The questions about {of}", task_name(old), task_name(new))

    def others(study: Study, index: int) -> dict[str, object]:
        gold = study.not_retracted(study.gold_answers)
        sentinels = gold[(gold["construct"] == index) & (gold["reason"] == Reason.SENTINEL)]
        return {
            "stretch to ask more about": edit_counts(study.constructs[index]).get("focus"),
            "direction": set(direction_answers(study, index)["time"]),
            "sentinels": set(sentinels["id"]),
            "examples": study.examples_of(index)[["value", "turn"]].tolist(),
            "curves": {(each.name, each.edits) for each in study.curves if each.construct == index},
        }

    was, now = others(before, i), others(after, j)
    if changed := [what for what in was if was[what] != now[what]]:
        yield f"Changed for {of}: {', '.join(changed)}."


def _change(what: str, old: Any, new: Any) -> Iterator[str]:
    if old != new:
        was, now = (quoted(each) if isinstance(each, str) else f"{each:g}" for each in (old, new))
        yield f"{what}: {was} is now {now}."
