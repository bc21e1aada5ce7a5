"""One self-contained HTML file on a study's labels and their quality."""

import base64
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from tercet.errors import InputError
from tercet.io.study.file import check_output, writing_output
from tercet.progress import Progress, no_progress, part_of, step_of
from tercet.study import Kind, Study
from tercet.version import __version__
from tercet.words import counted
from tercet.workflow.lab.agreement import SplitHalf, shared_agreement, split_half
from tercet.workflow.lab.methods_text import discovery_paragraph, methods_paragraph
from tercet.workflow.lab.quality import Person, assess_people
from tercet.workflow.lab.quality_table import (
    COLUMNS,
    HEADINGS,
    agreement_in_words,
    person_row,
    split_half_in_words,
)
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes, count_in_words
from tercet.workflow.results.effort import reliability_in_words
from tercet.workflow.results.labels import fit_label
from tercet.workflow.sitting.live import LiveLabel, LiveRequest
from tercet.workflow.sources.table import is_all_film


@dataclass(frozen=True)
class Findings:
    """All that is known about one construct's label."""

    label: Label
    people: list[Person]
    halves: SplitHalf
    attributes: Attributes | None = None  # where people sorted freely, and the label is empty


def examine(study: Study, construct: int, progress: Progress = no_progress) -> Findings:
    if not study.constructs[construct].named:
        update = LiveLabel(construct).update(LiveRequest(study), progress)
        people = assess_people(study, update.label, update.attributes)
        return Findings(update.label, people, SplitHalf(math.nan, False), update.attributes)
    label = fit_label(study, construct, progress=part_of(progress, 0, 0.5))
    halves = split_half(study, construct, part_of(progress, 0.5, 1))
    return Findings(label, assess_people(study, label), halves)


def examine_all(study: Study, progress: Progress = no_progress) -> list[Findings]:
    answered = [
        index
        for index in range(len(study.constructs))
        if (study.evidence(index)["kind"] != Kind.MORE).any()
    ]
    if not answered:
        raise InputError("The study has no answers yet.")
    return [
        examine(study, construct, step_of(progress, step, len(answered)))
        for step, construct in enumerate(answered)
    ]


def check_report_name(path: Path) -> None:
    check_output(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so its name ends in .html. {path} does not.")


def write_report(
    path: Path, study: Study, findings: Sequence[Findings], plots: Sequence[dict[str, bytes]]
) -> None:
    """`plots` has, for each construct, PNG images by their captions."""
    page = Template((files("tercet") / "resources" / "report.html").read_text(encoding="utf-8"))
    size = counted(study.n_items, "item")
    if is_all_film(study):
        size = f"{counted(study.n_items, 'frame')} from {counted(len(study.videos), 'video')}"
    notes = [f"{video.name}: {note}" for video in study.videos for note in video.notes.splitlines()]
    html = page.substitute(
        title=escape(study.name),
        summary=f"{size}. Written by Tercet {__version__} on {date.today()}.",
        sections="\n".join(_section(study, *each) for each in zip(findings, plots, strict=True)),
        notes=_tags("li", notes),
        glossary="".join(
            f"<dt>{escape(column.title)}</dt><dd>{escape(column.meaning)}</dd>"
            for column in COLUMNS
            if column.meaning
        ),
    )
    with writing_output(path) as file:
        file.write(html.encode(errors="replace"))


def _tags(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _section(study: Study, found: Findings, plots: dict[str, bytes]) -> str:
    label, target = found.label, study.settings.target_reliability
    facts = [
        "There are too few answers to estimate the reliability."
        if math.isnan(label.fit.reliability)
        else f"Estimated reliability: {reliability_in_words(label)}, for a target of {target:g}.",
        split_half_in_words(found.halves),
        agreement_in_words(shared_agreement(study, label.construct)),
        f"The label contradicts {label.fit.violations:.0%} of the triplets.",
    ]
    if not label.direction_known:
        facts.append("The direction is unknown: the label may be upside down.")
    if attributes := found.attributes:
        followed = zip(attributes.names, attributes.counts, strict=False)
        facts = [
            count_in_words(attributes),
            *(f"{a}: {counted(n, 'answer')}." for a, n in followed),
        ]
        methods = discovery_paragraph(study, attributes, found.people)
    else:
        methods = methods_paragraph(study, label, found.people, found.halves)
    by_name = sorted(found.people, key=lambda person: person.name.casefold())
    rows = (person_row(person, study.settings.sentinel_pass) for person in by_name)
    figures = (
        f'<figure><img alt="{escape(caption)}" src="data:image/png;base64,'
        f'{base64.b64encode(png).decode()}">{_tags("figcaption", [caption])}</figure>'
        for caption, png in plots.items()
    )
    return "\n".join(
        [
            _tags("h2", [study.constructs[label.construct].name]),
            f"<ul>{_tags('li', facts)}</ul>",
            *figures,
            f"<h3>Annotators</h3><table><tr>{_tags('th', HEADINGS)}</tr>",
            *(f"<tr>{_tags('td', row)}</tr>" for row in rows),
            "</table><h3>Methods</h3>",
            _tags("blockquote", [methods]),
        ]
    )
