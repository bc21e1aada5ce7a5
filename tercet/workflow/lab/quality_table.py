"""Quality figures in words, the same in the window, the report and the command line."""

import math
from collections.abc import Callable
from typing import NamedTuple

from tercet.engine.results.quality import Tally
from tercet.words import counted, shown
from tercet.workflow.lab.agreement import SplitHalf
from tercet.workflow.lab.quality import Person


class Column(NamedTuple):
    title: str
    meaning: str
    cell: Callable[[Person], str]


def _out_of(count: Tally) -> str:
    return f"{count.share:.0%} of {count.total:,}" if count.total else "–"


COLUMNS = (
    Column("Name", "", lambda person: person.name),
    Column("Answers", "Without practice and undone answers.", lambda p: f"{p.n_answers:,}"),
    Column("Pace", "The median time for an answer.", lambda p: shown(p.seconds_each, "{:.1f} s")),
    Column(
        "Can't tell", "How often no side was chosen.", lambda p: shown(p.cant_tell.share, "{:.0%}")
    ),
    Column(
        "Sentinels",
        "Right on planted questions with a known answer.",
        lambda p: _out_of(p.sentinels),
    ),
    Column(
        "Easy ones",
        "Right on ordinary questions that the label puts beyond doubt.",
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
        lambda p: shown(p.chose_left.share, "{:.0%}"),
    ),
    Column(
        "Noise",
        "The estimated chance of missing an easy question. 50% is guessing.",
        lambda p: shown(p.noise, "{:.0%}"),
    ),
    Column(
        "Violations",
        "Answers that the label contradicts. Close calls make this high for everyone.",
        lambda p: shown(p.violations.share, "{:.0%}"),
    ),
)
HEADINGS = (*(column.title for column in COLUMNS), "Status")


def person_row(person: Person, pass_mark: float) -> list[str]:
    concerns = ", ".join(person.concerns(pass_mark))
    if person.excluded:
        status = f"Excluded: {concerns}" if concerns else "Excluded"
    else:
        status = f"Flagged: {concerns}" if concerns else "No concerns"
    return [*(column.cell(person) for column in COLUMNS), status]


def agreement_in_words(agreement: Tally) -> str:
    if not agreement.total:
        return "No two people have answered the same shared question yet."
    pairs = counted(agreement.total, "pair")
    return (
        f"On shared questions, {agreement.share:.0%} of {pairs} of answers agree (chance is 50%)."
    )


def split_half_in_words(halves: SplitHalf) -> str:
    if math.isnan(halves.correlation):
        return "There are too few answers for a split-half reliability."
    parts = "two separate groups of people" if halves.by_people else "the earlier and later answers"
    return (
        f"Labels from {parts} correlate {halves.correlation:.2f}, "
        f"a split-half reliability of {halves.reliability:.2f} (Spearman-Brown)."
    )
