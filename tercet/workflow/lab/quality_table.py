"""Each person's figures in words, the same in the window, the report and the command line."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tercet.engine.results.quality import Tally
from tercet.study import Visit
from tercet.words import shown
from tercet.workflow.lab.agreement import LEAST_ANSWERS
from tercet.workflow.lab.quality import Person

_LEAST_FOR_A_SHARE = 10


class Column(NamedTuple):
    title: str
    meaning: str
    cell: Callable[[Person], str]


def _out_of(count: Tally) -> str:
    """A percentage, or the bare counts where so few would make a percentage look too exact."""
    if count.total < _LEAST_FOR_A_SHARE:
        return f"{count.hits} of {count.total}" if count.total else "–"
    return f"{count.share:.0%} of {count.total:,}"


def _share(count: Tally) -> str:
    return f"{count.share:.0%}" if count.total >= LEAST_ANSWERS else _out_of(count)


COLUMNS = (
    Column("Name", "", lambda person: person.name),
    Column("Answers", "Without practice and undone answers.", lambda p: f"{p.n_answers:,}"),
    Column("Pace", "The median time for an answer.", lambda p: shown(p.seconds_each, "{:.1f} s")),
    Column("Can't tell", "How often no side was chosen.", lambda p: _share(p.cant_tell)),
    Column(
        "Sentinels",
        "Right on planted questions with a known answer.",
        lambda p: _out_of(p.sentinels),
    ),
    Column(
        "Easy ones",
        "Right on ordinary questions that the person's own view puts beyond doubt.",
        lambda p: _out_of(p.easy),
    ),
    Column(
        "Repeats",
        "Self-consistency: the same answer when a question came again.",
        lambda p: _out_of(p.consistent),
    ),
    Column(
        "Chose A",
        "Side bias. Sides are random, so about 50% is right.",
        lambda p: _share(p.chose_left),
    ),
    Column(
        "Noise",
        "The estimated chance of missing an easy question. 50% is guessing.",
        lambda p: shown(p.noise if p.violations.total >= LEAST_ANSWERS else None, "{:.0%}"),
    ),
    Column(
        "Violations",
        "Answers that the person's own view contradicts. Close calls make this high for everyone.",
        lambda p: _share(p.violations),
    ),
)
HEADINGS = (*(column.title for column in COLUMNS), "Status")


def unflagged(work: Sequence[Person]) -> str:
    return "no concerns" if any(each.can_be_judged for each in work) else "too few answers to tell"


def person_row(person: Person, pass_mark: float, visits: Sequence[Visit] = ()) -> list[str]:
    concerns = ", ".join(person.concerns(pass_mark))
    if person.excluded:
        status = f"Excluded: {concerns}" if concerns else "Excluded"
    else:
        status = f"Flagged: {concerns}" if concerns else unflagged([person]).capitalize()
    ways = ["Finished" if each.finished else f"Stopped at {each.n_answers:,}" for each in visits]
    return [*(column.cell(person) for column in COLUMNS), ". ".join([*ways, status])]
