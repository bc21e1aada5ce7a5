"""Who did how much in each browser round, as a table and in the forms that Prolific takes."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.csv_out import write_csv
from tercet.io.formats.outputs import Output, table
from tercet.progress import Progress, no_progress, step_of
from tercet.study import Round, Study, Visit
from tercet.workflow.lab.findings import first_findings
from tercet.workflow.lab.quality import Person
from tercet.workflow.lab.quality_table import unflagged
from tercet.workflow.lab.rounds import people_by_code, work_done

_COLUMNS = ("annotator", "round", "finished", "answers", "planned", "minutes", "checks", "id")
_LIST = table("list of participants", ",".join(_COLUMNS[:-1]) + "(,id)?")
_FOR_PROLIFIC = Output("list for Prolific", None)
_MOST_WAGE = 1000


def write_pay_lists(
    path: Path,
    study: Study,
    wage: float = 0.0,
    replace: bool = False,
    progress: Progress = no_progress,
) -> list[Path]:
    """Write a row for each person and round to `path`, and Prolific's lists beside it.

    With a `wage` for an hour, those who did not finish get a bonus for their time.
    """
    if not 0 <= wage <= _MOST_WAGE:
        raise InputError(f"The wage for an hour must be from 0 to {_MOST_WAGE:,}.")
    _LIST.check(path, replace)
    if not (work := work_done(study)):
        raise InputError("Nothing has come back from a browser pack yet.")
    bulk_lists = _for_prolific(path, study, wage)
    for file in bulk_lists:
        _FOR_PROLIFIC.check(file, replace)
    rounds, places = {each.key: each for each in study.rounds}, people_by_code(study)
    rows = []
    for visit, checks in zip(work, _checks(study, work, progress), strict=True):
        name = study.annotators[places[visit.code]].name if visit.code in places else visit.name
        made = rounds.get(visit.round)
        title, planned = (made.name, made.questions) if made else (visit.round, "")
        amount = (
            "yes" if visit.finished else "no",
            visit.n_answers,
            planned,
            round(visit.minutes, 1),
        )
        rows.append((name or "(deleted)", title, *amount, checks, _given_name(study, visit)))
    write_csv(path, _LIST, dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True)), replace)
    for file, lines in bulk_lists.items():
        with _FOR_PROLIFIC.writing(file, replace) as output:
            output.write("".join(f"{line}\n" for line in lines).encode())
    return [path, *bulk_lists]


def owes_bonuses(study: Study) -> bool:
    return any(
        not visit.finished for each in study.rounds for _, visit in _on_prolific(study, each)
    )


def _given_name(study: Study, visit: Visit) -> str:
    """A visit that an earlier release recorded has only the annotator's code."""
    if visit.name or (person := people_by_code(study).get(visit.code)) is None:
        return visit.name
    return study.annotators[person].name


def _on_prolific(study: Study, made: Round) -> list[tuple[str, Visit]]:
    """The id and the work of each person in a round on JATOS who came with an id."""
    visits = work_done(study) if made.way == "jatos" else []
    named = ((_given_name(study, visit), visit) for visit in visits if visit.round == made.key)
    return [(name, visit) for name, visit in named if re.fullmatch(r"\w+", name)]


def _for_prolific(path: Path, study: Study, wage: float) -> dict[Path, list[str]]:
    """Each round is a study of its own on Prolific, so each has its own files."""
    lists: dict[Path, list[str]] = {}
    for made in study.rounds:
        stem = f"{path.stem}-{re.sub(r'[^\w-]+', '_', made.name)}"
        for name, visit in _on_prolific(study, made):
            if visit.finished:
                lists.setdefault(path.with_name(f"{stem}-approve.txt"), []).append(name)
            elif (bonus := round(wage * visit.minutes / 60, 2)) > 0:
                line = f"{name},{bonus:.2f}"
                lists.setdefault(path.with_name(f"{stem}-bonus.txt"), []).append(line)
    return lists


def _checks(study: Study, work: list[Visit], progress: Progress) -> list[str]:
    """The flags on each piece of work alone, whether or not its person has been excluded."""
    apart, people = _with_an_annotator_for_each(study, work)
    theirs = np.isin(apart.real_answers["annotator"], people)
    constructs = np.unique(apart.real_answers["construct"][theirs]).tolist()
    assessed: dict[int, list[Person]] = {}
    for step, construct in enumerate(constructs):
        for person in first_findings(
            apart, construct, step_of(progress, step, len(constructs))
        ).people:
            assessed.setdefault(person.annotator, []).append(person)

    def in_words(own: list[Person]) -> str:
        concerns = (word for each in own for word in each.concerns(study.settings.sentinel_pass))
        return "; ".join(dict.fromkeys(concerns)) or unflagged(own)

    gone = "not checked, as the answers are not in the study"
    return [in_words(assessed[person]) if person in assessed else gone for person in people]


def _with_an_annotator_for_each(study: Study, work: list[Visit]) -> tuple[Study, list[int]]:
    """A study in which the answers of each visit belong to a new annotator, and those people."""
    places, answers = people_by_code(study), study.answers.copy()
    apart, people = study.with_annotators(f"{v.code} {v.began_at} {v.ended_at}" for v in work)
    # A visit that was paused may span a whole later one, so the shorter ones go last.
    spans = sorted(
        zip(work, people, strict=True), key=lambda each: each[0].began_at - each[0].ended_at
    )
    for visit, person in spans:
        own = np.flatnonzero(study.answers["annotator"] == places.get(visit.code))
        times = answers["time"][own]
        answers["annotator"][own[(visit.began_at <= times) & (times <= visit.ended_at)]] = person
    return replace(apart, answers=answers), people
