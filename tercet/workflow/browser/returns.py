"""Taking in what people sent back from a browser pack. Doing it again changes nothing."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.returned import Event, ReturnedFile
from tercet.study import NONE, Choice, Question, Reason, Removed, Response, Study, Unratable, Visit
from tercet.study.codes import code_for
from tercet.study.records import MAX_NAME_LENGTH, name_key
from tercet.study.removing import who_was_joined
from tercet.study.tables import joined, select
from tercet.words import counted
from tercet.workflow.browser.tokens import Tokens, response_in
from tercet.workflow.kinds.table import KINDS, by_kind
from tercet.workflow.lab.rounds import people_by_code
from tercet.workflow.sitting.recording import Given, as_rows

_DAMAGED = "damaged or changed"
_LONGEST_PAUSE_S = 300  # that still counts as time worked
_CHECKS = (Reason.PRACTICE, Reason.SENTINEL, Reason.REPEAT)


@dataclass
class _Sitting:
    """What one run's events come to."""

    visit: Visit
    given: list[Given]
    undone: list[int]  # answers' ids
    unlinked: bool


def with_returned(study: Study, file: ReturnedFile) -> tuple[Study, list[str]]:
    """Returns the study, and notes on who finished and on what was left out."""
    if not file.events:
        return study, ["The file is empty: this person gave no answers."]
    rounds = {title: Tokens(study, title) for title in {event.round for event in file.events}}
    if not any(tokens.is_ours for tokens in rounds.values()):
        raise InputError(f'{file.path.name} holds answers to another study than "{study.name}".')
    left_out, sittings = Counter({_DAMAGED: file.n_damaged}), []
    for events in _by_run(file.events):
        study, sitting = _read_sitting(study, rounds[events[0].round], events, left_out)
        sittings += [sitting] if sitting else []
    known = set(study.answers["id"].tolist())
    given = [each for sitting in sittings for each in sitting.given]
    new = [each for each in given if each.answers["id"][0] not in known]
    new.sort(key=lambda each: each.answers["time"][0])
    left_out["already in the study"] = len(given) - len(new)
    n_before = len(study.answers)
    study = _with_answers(study, new, [each for sitting in sittings for each in sitting.undone])
    study, n_repeats = _with_repeats_marked(study, n_before)
    study = _with_visits(study, [sitting.visit for sitting in sittings])
    return study, _notes(sittings, left_out, n_repeats)


def _notes(sittings: list[_Sitting], left_out: Counter[str], n_repeats: int) -> list[str]:
    n_finished = sum(sitting.visit.finished for sitting in sittings)
    count = counted(len(sittings), "sitting")
    notes = [f"{count}: {n_finished:,} finished, {len(sittings) - n_finished:,} not."]
    notes += [f"Left out {count:,}: {why}." for why, count in left_out.items() if count]
    if n_repeats:
        notes.append(
            f"Kept as repeats, which the label does not rest on: {counted(n_repeats, 'answer')} "
            "to a question that the same person had answered before."
        )
    if n_unlinked := sum(sitting.unlinked for sitting in sittings):
        notes.append(
            f"{counted(n_unlinked, 'sitting')} began with no Prolific id in the link. If the "
            "study is on Prolific, switch on its URL parameters."
        )
    return notes


def _by_run(events: list[Event]) -> list[list[Event]]:
    """Each run's events in order. Of an event that came twice, the first counts."""
    once = {(event.round, event.run, event.n): event for event in reversed(events)}
    runs = groupby(sorted(once), lambda key: key[:2])
    return [[once[key] for key in keys] for _, keys in runs]


def _read_sitting(
    study: Study, tokens: Tokens, events: list[Event], left_out: Counter[str]
) -> tuple[Study, _Sitting | None]:
    """Adds the person to the study if they are new, and counts what is `left_out`."""
    answers, run = [event for event in events if event.token], events[0].run
    if not tokens.is_ours:
        left_out["of another study"] += len(answers)
        return study, None
    read = {event.n: (event, *sound) for event in answers if (sound := _read(tokens, event))}
    left_out[_DAMAGED] += len(answers) - len(read)
    if not read:
        return study, None
    undone = {event.undo for event in events if event.undo is not None}
    work = {n for n, (_, question, _) in read.items() if question.reason != Reason.PRACTICE}
    visit = _visit(study, tokens, events, len(work - undone))
    if study.was_removed(Removed.ANNOTATOR, visit.code):
        left_out["by an annotator who was deleted"] += len(read)
        return study, None
    given = []
    for event, question, response in read.values():
        if question.construct == NONE:
            left_out["about a construct that was deleted"] += 1
        elif NONE in question.items or len(set(question.items)) < len(question.items):
            left_out["a frame that the study no longer has"] += 1
        else:
            given.append(as_rows(tokens.as_shown, question, response, tokens.number(run, event.n)))
            given[-1].answers["time"], given[-1].answers["response_s"] = event.time, event.seconds
    if given:
        study, person = _with_person(study, visit)
        visit = replace(visit, code=study.annotators[person].code)
        for each in given:
            each.answers["annotator"] = person
    ids = [tokens.number(run, n) for n in undone]
    return study, _Sitting(visit, given, ids, any(event.unlinked for event in events))


def _read(tokens: Tokens, event: Event) -> tuple[Question, Response | Unratable] | None:
    """None where the line was damaged or changed."""
    question, said = tokens.question(event.token, event.items), event.response
    if question is None:
        return None
    if event.marked is not None:
        is_shown = event.marked in range(len(question.items))
        return (question, Unratable((event.marked,))) if is_shown else None
    if said == Choice.CANT_TELL:
        return question, Choice.CANT_TELL
    response = response_in(question, said if isinstance(said, list) else [said])
    return None if response is None else (question, response)


def _visit(study: Study, tokens: Tokens, events: list[Event], n_answers: int) -> Visit:
    """The work that was done, whatever becomes of its answers."""
    first, times = events[0], [event.time for event in events]
    key = f"{tokens.number(first.run):x}"
    name = " ".join(first.who.encode(errors="replace").decode().replace("\0", "").split())
    name = name[:MAX_NAME_LENGTH] or f"number {first.share}"
    return Visit(
        key=key,
        finished=any(event.finished for event in events),
        n_events=len(events),
        round=tokens.key,
        share=first.share,
        code=_code_of(study, key, name),
        n_answers=n_answers,
        minutes=float(np.diff(times).clip(0, _LONGEST_PAUSE_S).sum() / 60),
        name=name,
        began_at=min(times),
        ended_at=max(times),
    )


def _code_of(study: Study, key: str, name: str) -> str:
    """Who gave this name, even if the lead has renamed, joined or deleted them since."""
    codes = [visit.code for visit in study.visits if visit.key == key]
    codes += [visit.code for visit in study.visits if name_key(visit.name) == name_key(name)]
    codes += [each.code for each in study.annotators if name_key(each.name) == name_key(name)]
    codes += [each.code for each in study.annotators if name_key(each.code) == name_key(name)]
    code = codes[0] if codes else code_for(study.id, name_key(name))
    return who_was_joined(study.joins).get(code, code)


def _with_person(study: Study, visit: Visit) -> tuple[Study, int]:
    person = people_by_code(study).get(visit.code)
    if person is None:
        study, (person,) = study.with_annotators([visit.name])
    return study, person


def _with_answers(study: Study, given: list[Given], undone: list[int]) -> Study:
    if given:
        answers, members, marks = zip(*given, strict=True)
        members = (study.members[:0], *(each for each in members if each is not None))
        study = study.with_answers(joined(*answers), joined(*members), joined(*marks))
    to_undo = np.intersect1d(np.array(undone, np.int64), study.standing["id"])
    return study.with_retraction(to_undo) if len(to_undo) else study


def _with_repeats_marked(study: Study, first: int) -> tuple[Study, int]:
    """Someone who starts again in another browser must not count twice in the label.

    Of the answers from `first` on, those to a question that the person has had become repeats.
    """
    answers = study.answers
    theirs = np.isin(answers["annotator"], answers["annotator"][first:])
    counting = ~np.isin(answers["reason"], _CHECKS) & ~np.isin(
        answers["id"], study.retractions["answer"]
    )
    places = np.flatnonzero(theirs & counting)
    rows, keys = select(answers, places), np.zeros(len(places), np.int64)
    for kind, own in by_kind(rows["kind"], KINDS):
        keys[own] = kind.keys_of(study, select(rows, own))
    questions = np.column_stack([keys, *(rows[c] for c in ("annotator", "construct", "kind"))])
    again = np.delete(places, np.unique(questions, axis=0, return_index=True)[1])
    again = again[again >= first]
    answers["reason"][again] = Reason.REPEAT  # these rows are new, so no other study shares them
    return replace(study), len(again)


def _with_visits(study: Study, new: list[Visit]) -> Study:
    """A sitting may come back several times, and the record that went furthest is kept."""
    visits = {visit.key: visit for visit in study.visits}
    for visit in new:
        visits[visit.key] = replace(max(visit, visits.get(visit.key, visit)), code=visit.code)
    return replace(study, visits=tuple(sorted(visits.values())))
