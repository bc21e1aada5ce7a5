"""The packs that are out, what has come back, and who is to be paid."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from tercet.arrays import Ints
from tercet.io.formats.csv_out import write_csv
from tercet.io.formats.outputs import table
from tercet.study import Round, Study, Visit
from tercet.study.removing import who_was_joined
from tercet.words import counted
from tercet.workflow.lab.findings import Findings
from tercet.workflow.lab.quality import Person
from tercet.workflow.lab.quality_table import unflagged

ROUND_HEADINGS = ("Pack", "Made", "For", "Come back")
_WAYS = {"browser": "in a browser", "jatos": "on JATOS"}
_PAY_COLUMNS = ("annotator", "round", "finished", "answers", "planned", "minutes", "checks")
_PAY_LIST = table("list of participants", ",".join(_PAY_COLUMNS))


def with_desktop_pack(study: Study, name: str, folder: str) -> Study:
    study, (person,) = study.with_annotators([name])
    code, n_before = study.annotators[person].code, int(_answers_by_person(study)[person])
    key = uuid.uuid4().hex[:12]
    made = Round(time.time(), key, "desktop", folder, code=code, n_before=n_before)
    return replace(study, rounds=(*study.rounds, made))


def people_by_code(study: Study) -> dict[str, int]:
    """Each annotator's position by their code, and by any code from before a join."""
    places = {person.code: place for place, person in enumerate(study.annotators)}
    joined = who_was_joined(study.joins)
    return places | {code: places[into] for code, into in joined.items() if into in places}


def visits_by_person(study: Study) -> dict[int, list[Visit]]:
    """For each round that a person took part in, their furthest visit."""
    places, furthest = people_by_code(study), dict[tuple[int, str], Visit]()
    for visit in sorted(study.visits, key=lambda visit: (visit.finished, visit.n_answers)):
        if visit.code in places:
            furthest[places[visit.code], visit.round] = visit
    found: dict[int, list[Visit]] = {}
    for (person, _), visit in furthest.items():
        found.setdefault(person, []).append(visit)
    return found


def round_rows(study: Study) -> list[list[str]]:
    places, counts, rows = people_by_code(study), _answers_by_person(study), []
    visits = [visit for own in visits_by_person(study).values() for visit in own]
    for each in study.rounds:
        if each.way == "desktop":
            person = places.get(each.code)
            who = "Someone who was deleted" if person is None else study.annotators[person].name
            count = 0 if person is None else int(counts[person]) - each.n_before
            back = counted(count, "answer") if count > 0 else "Nothing yet"
        else:
            own = [visit for visit in visits if visit.round == each.key]
            who = f"{each.people:,} × {counted(each.questions, 'question')}, {_WAYS[each.way]}"
            n_finished = sum(visit.finished for visit in own)
            count = sum(visit.n_answers for visit in own)
            back = f"{n_finished:,} finished, {len(own) - n_finished:,} partly"
            back = f"{back}; {counted(count, 'answer')}" if own else "Nothing yet"
        rows.append([each.name, f"{datetime.fromtimestamp(each.added_at):%Y-%m-%d}", who, back])
    return rows


def write_pay_list(
    path: Path, study: Study, findings: Sequence[Findings], replace: bool = False
) -> None:
    """A row for each person and round. The checks are those of all the person's answers."""
    rounds, work = {each.key: each for each in study.rounds}, dict[int, list[Person]]()
    for person in (person for found in findings for person in found.people):
        work.setdefault(person.annotator, []).append(person)

    def checks(own: Sequence[Person]) -> str:
        concerns = (word for each in own for word in each.concerns(study.settings.sentinel_pass))
        return "; ".join(dict.fromkeys(concerns)) or unflagged(own)

    rows = [
        (
            study.annotators[person].name,
            rounds[visit.round].name if visit.round in rounds else visit.round,
            "yes" if visit.finished else "no",
            visit.n_answers,
            rounds[visit.round].questions if visit.round in rounds else "",
            round(visit.minutes, 1),
            checks(work.get(person, ())),
        )
        for person, visits in sorted(visits_by_person(study).items())
        for visit in visits
    ]
    columns = {name: [row[at] for row in rows] for at, name in enumerate(_PAY_COLUMNS)}
    write_csv(path, _PAY_LIST, columns, replace)


def _answers_by_person(study: Study) -> Ints:
    return np.bincount(study.real_answers["annotator"], minlength=len(study.annotators))
