"""Taking in what people sent back from a browser pack. Doing it again changes nothing."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.returned import Event, ReturnedFile
from tercet.study import (
    MAX_NAME_LENGTH,
    NONE,
    Choice,
    Question,
    Reason,
    Removed,
    Response,
    Study,
    Unratable,
    Visit,
    joined,
)
from tercet.study.removing import who_was_joined
from tercet.words import counted
from tercet.workflow.browser.tokens import Tokens, response_in
from tercet.workflow.lab.rounds import people_by_code
from tercet.workflow.sitting.recording import Given, as_rows

_DAMAGED = "damaged or changed"
_LONGEST_PAUSE_S = 300  # that still counts as time worked


@dataclass
class _Sitting:
    """What one sitting's events come to."""

    visit: Visit
    given: list[Given]
    undone: list[int]  # answers' ids


def with_returned(study: Study, file: ReturnedFile) -> tuple[Study, list[str]]:
    """Returns the study, and notes on who finished and on what was left out."""
    rounds = {title: Tokens(study, title) for title in {event.round for event in file.events}}
    if not any(tokens.is_ours for tokens in rounds.values()):
        raise InputError(f'{file.path.name} holds answers to another study than "{study.name}".')
    left_out, sittings = Counter({_DAMAGED: file.n_damaged}), []
    for events in _by_sitting(file.events):
        study, sitting = _read_sitting(study, rounds[events[0].round], events, left_out)
        sittings += [sitting] if sitting else []
    known = set(study.answers["id"].tolist())
    given = [each for sitting in sittings for each in sitting.given]
    new = [each for each in given if each.answers["id"][0] not in known]
    left_out["already in the study"] = len(given) - len(new)
    study = _with_answers(study, new, [each for sitting in sittings for each in sitting.undone])

    n_finished = sum(sitting.visit.finished for sitting in sittings)
    count = counted(len(sittings), "sitting")
    notes = [f"{count}: {n_finished:,} finished, {len(sittings) - n_finished:,} not."]
    notes += [f"Left out {count:,}: {why}." for why, count in left_out.items() if count]
    return _with_visits(study, [sitting.visit for sitting in sittings]), notes


def _by_sitting(events: list[Event]) -> list[list[Event]]:
    """Each sitting's events in order. Of an event that came twice, the first counts."""
    once = {(event.round, event.run, event.n): event for event in reversed(events)}
    runs = groupby(sorted(once), lambda key: key[:2])
    return [[once[key] for key in keys] for _, keys in runs]


def _read_sitting(
    study: Study, tokens: Tokens, events: list[Event], left_out: Counter[str]
) -> tuple[Study, _Sitting | None]:
    """Adds the person to the study if they are new, and counts what is `left_out`."""
    first = events[0]
    key = f"{tokens.number(first.run):x}"
    earlier = next((visit for visit in study.visits if visit.key == key), None)
    if why := _reason_to_leave_out(study, tokens, earlier):
        left_out[why] += sum(bool(event.token) for event in events)
        return study, None
    read = {event.n: _read(tokens, event) for event in events if event.token}
    left_out.update(each for each in read.values() if isinstance(each, str))
    given = {n: each for n, each in read.items() if not isinstance(each, str)}
    if not given and not earlier:
        return study, None
    study, person = _with_person(study, first, earlier)
    for each in given.values():
        each.answers["annotator"] = person
    undone = {event.undo for event in events if event.undo is not None}
    real = {n for n, each in given.items() if each.answers["reason"][0] != Reason.PRACTICE}
    seconds = np.diff([event.time for event in events]).clip(0, _LONGEST_PAUSE_S).sum()
    finished, code = any(event.finished for event in events), study.annotators[person].code
    work = len(real - undone), float(seconds / 60)
    visit = Visit(key, finished, len(events), tokens.key, first.share, code, *work)
    return study, _Sitting(visit, [*given.values()], [tokens.number(first.run, n) for n in undone])


def _with_answers(study: Study, given: list[Given], undone: list[int]) -> Study:
    if given:
        answers, members, marks = zip(*given, strict=True)
        members = (study.members[:0], *(each for each in members if each is not None))
        study = study.with_answers(joined(*answers), joined(*members), joined(*marks))
    to_undo = np.intersect1d(np.array(undone, np.int64), study.standing["id"])
    return study.with_retraction(to_undo) if len(to_undo) else study


def _with_visits(study: Study, new: list[Visit]) -> Study:
    """A sitting may come back several times, and the record that went furthest is kept."""
    visits = {visit.key: visit for visit in study.visits}
    for visit in new:
        visits[visit.key] = replace(max(visit, visits.get(visit.key, visit)), code=visit.code)
    return replace(study, visits=tuple(sorted(visits.values())))


def _reason_to_leave_out(study: Study, tokens: Tokens, visit: Visit | None) -> str:
    if not tokens.is_ours:
        return "of another study"
    if tokens.construct is None:
        return "about a construct that was deleted"
    # JATOS's next export still holds someone who has withdrawn.
    code = visit and who_was_joined(study.joins).get(visit.code, visit.code)
    deleted = code and study.was_removed(Removed.ANNOTATOR, code)
    return "by an annotator who was deleted" if deleted else ""


def _with_person(study: Study, event: Event, visit: Visit | None) -> tuple[Study, int]:
    """The lead may have renamed someone since their first answers came."""
    if visit and (person := people_by_code(study).get(visit.code)) is not None:
        return study, person
    name = " ".join(event.who.encode(errors="replace").decode().replace("\0", "").split())
    study, (person,) = study.with_annotators([name[:MAX_NAME_LENGTH] or f"share {event.share}"])
    return study, person


def _read(tokens: Tokens, event: Event) -> Given | str:
    """The answer's rows, or why it is left out."""
    question = tokens.question(event.token, event.items)
    if question is None or (response := _response(question, event)) is None:
        return _DAMAGED
    if NONE in question.items or len(set(question.items)) < len(question.items):
        return "a frame that the study no longer has"
    given = as_rows(tokens.question_image, question, response, tokens.number(event.run, event.n))
    given.answers["time"], given.answers["response_s"] = event.time, event.seconds
    return given


def _response(question: Question, event: Event) -> Response | Unratable | None:
    if event.marked is not None:
        return Unratable((event.marked,)) if event.marked in range(len(question.items)) else None
    if event.response == Choice.CANT_TELL:
        return Choice.CANT_TELL
    said = event.response
    return response_in(question, said if isinstance(said, list) else [said])
