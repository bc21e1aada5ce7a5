"""The packs that are out, and what has come back."""

import time
import uuid
from dataclasses import replace
from datetime import datetime

import numpy as np

from tercet.arrays import Ints
from tercet.study import Round, Study, Visit, name_key
from tercet.study.removing import who_was_joined
from tercet.words import counted

ROUND_HEADINGS = ("Pack", "Made", "For", "Come back")
_WAYS = {"browser": "in a browser", "jatos": "on JATOS"}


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


def work_done(study: Study) -> list[Visit]:
    """For each person and round, their visits added up. Each browser that they used made one."""
    planned = {each.key: each.questions for each in study.rounds}
    people: dict[tuple[str, str], list[Visit]] = {}
    for visit in study.visits:
        people.setdefault((visit.round, name_key(visit.name) or visit.code), []).append(visit)
    totals = []
    for own in people.values():
        n_answers = sum(visit.n_answers for visit in own)
        total = replace(
            max(own),
            finished=any(visit.finished for visit in own),
            n_answers=min(n_answers, planned.get(own[0].round, n_answers)),
            minutes=sum(visit.minutes for visit in own),
            began_at=min(visit.began_at for visit in own),
            ended_at=max(visit.ended_at for visit in own),
        )
        totals.append(total)
    return sorted(totals, key=lambda visit: visit.began_at)


def visits_by_person(study: Study) -> dict[int, list[Visit]]:
    """The work of each person who is still an annotator, round by round."""
    places, found = people_by_code(study), dict[int, list[Visit]]()
    for visit in work_done(study):
        if visit.code in places:
            found.setdefault(places[visit.code], []).append(visit)
    return found


def round_rows(study: Study) -> list[list[str]]:
    places, counts, rows = people_by_code(study), _answers_by_person(study), []
    visits = work_done(study)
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


def _answers_by_person(study: Study) -> Ints:
    return np.bincount(study.real_answers["annotator"], minlength=len(study.annotators))
