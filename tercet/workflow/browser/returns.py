"""Taking in what people sent back from a browser pack. Doing it again changes nothing."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.returned import Event, ReturnedFile
from tercet.study import (
    MAX_NAME_LENGTH,
    NONE,
    Choice,
    Kind,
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
from tercet.workflow.browser.tokens import Tokens
from tercet.workflow.lab.rounds import people_by_code
from tercet.workflow.sitting.recording import Given, as_rows

_LONGEST_PAUSE_S = 300  # that still counts as time worked


def with_returned(study: Study, file: ReturnedFile) -> tuple[Study, list[str]]:
    """Also gives notes on who finished, and on what was left out."""
    rounds = {title: Tokens(study, title) for title in {event.round for event in file.events}}
    if not any(tokens.is_ours for tokens in rounds.values()):
        raise InputError(f'{file.path.name} holds answers to another study than "{study.name}".')
    left_out = Counter({"damaged or changed": file.n_damaged})
    given: list[Given] = []
    undone: list[int] = []
    visits, seen = {visit.key: visit for visit in study.visits}, list[Visit]()
    known = set(study.answers["id"].tolist())
    events = {(event.round, event.run, event.n): event for event in reversed(file.events)}
    for (title, run), keys in groupby(sorted(events), lambda key: key[:2]):
        tokens, own = rounds[title], [events[key] for key in keys]
        visit = visits.get(key := f"{tokens.number(run):x}")
        if why := _reason_to_leave_out(study, tokens, visit):
            left_out[why] += sum(bool(event.token) for event in own)
            continue
        read = {event.n: _read(tokens, event) for event in own if event.token}
        left_out.update(each for each in read.values() if isinstance(each, str))
        rows = {n: each for n, each in read.items() if not isinstance(each, str)}
        if not rows and not visit:
            continue
        study, person = _with_person(study, own[0], visit)
        for each in rows.values():
            each.answers["annotator"] = person
        new = [each for each in rows.values() if each.answers["id"][0] not in known]
        left_out["already in the study"] += len(rows) - len(new)
        given += new
        taken_back = {event.undo for event in own if event.undo is not None}
        undone += [tokens.number(run, n) for n in taken_back]
        count = sum(
            n not in taken_back and g.answers["reason"][0] != Reason.PRACTICE
            for n, g in rows.items()
        )
        minutes = float(np.diff([event.time for event in own]).clip(0, _LONGEST_PAUSE_S).sum() / 60)
        finished, code = any(event.finished for event in own), study.annotators[person].code
        seen.append(
            Visit(key, finished, len(own), tokens.key, own[0].share, code, int(count), minutes)
        )
        visits[key] = replace(max(seen[-1], visit or seen[-1]), code=code)
    if given:
        answers, members, marks = zip(*given, strict=True)
        members = (study.members[:0], *(each for each in members if each is not None))
        study = study.with_answers(joined(*answers), joined(*members), joined(*marks))
    if len(to_undo := np.intersect1d(np.array(undone, np.int64), study.standing["id"])):
        study = study.with_retraction(to_undo)
    n_finished = sum(visit.finished for visit in seen)
    notes = [
        f"{counted(len(seen), 'sitting')}: {n_finished:,} finished, {len(seen) - n_finished:,} not."
    ]
    notes += [f"Left out {count:,}: {why}." for why, count in left_out.items() if count]
    return replace(study, visits=tuple(sorted(visits.values()))), notes


def _reason_to_leave_out(study: Study, tokens: Tokens, visit: Visit | None) -> str:
    if not tokens.is_ours:
        return "of another study"
    if tokens.construct is None:
        return "about a construct that was deleted"
    # JATOS's next export still holds someone who has withdrawn.
    code = visit and who_was_joined(study.joins).get(visit.code, visit.code)
    return (
        "by an annotator who was deleted"
        if code and study.was_removed(Removed.ANNOTATOR, code)
        else ""
    )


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
        return "damaged or changed"
    if NONE in question.items or len(set(question.items)) < len(question.items):
        return "a frame that the study no longer has"
    given = as_rows(tokens.as_asked, question, response, tokens.number(event.run, event.n))
    given.answers["time"], given.answers["response_s"] = event.time, event.seconds
    return given


def _response(question: Question, event: Event) -> Response | Unratable | None:
    places, said = range(len(question.items)), event.response
    if event.marked is not None:
        return Unratable((event.marked,)) if event.marked in places else None
    if said == Choice.CANT_TELL or (question.kind != Kind.RANKING and said in tuple(Choice)):
        return Choice(said)
    ranked = question.kind == Kind.RANKING and isinstance(said, list) and len(said) == len(places)
    return tuple(map(int, said)) if ranked and all(place in said for place in places) else None
