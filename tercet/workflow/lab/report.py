"""One self-contained HTML file on a study's labels and their quality."""

import base64
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from tercet.errors import InputError
from tercet.io.formats.outputs import Output
from tercet.study import Study
from tercet.version import __version__
from tercet.words import counted
from tercet.workflow.lab.agreement import TABLE_TITLE, table_rows
from tercet.workflow.lab.findings import Findings
from tercet.workflow.lab.material_text import recordings_in_words
from tercet.workflow.lab.methods_text import discovery_paragraph, methods_paragraph
from tercet.workflow.lab.quality_table import COLUMNS, HEADINGS, person_row
from tercet.workflow.results.attributes import count_in_words
from tercet.workflow.sources.table import is_all_film

_REPORT = Output("report", r"<!doctype html>.*\. Written by Tercet \d")


def check_report_name(path: Path, replace: bool = False) -> None:
    _REPORT.check(path, replace)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so its name ends in .html. {path} does not.")


def write_report(
    path: Path,
    study: Study,
    findings: Sequence[Findings],
    plots: Sequence[dict[str, Callable[[], bytes]]],
    replace: bool = False,
) -> None:
    """Write the report. `plots` has each construct's captions, and functions that draw PNGs."""
    page = Template((files("tercet") / "resources" / "report.html").read_text(encoding="utf-8"))
    size = counted(study.n_items, "item")
    if is_all_film(study):
        size = f"{counted(study.n_items, 'frame')} from {recordings_in_words(study)}"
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
    with _REPORT.writing(path, replace) as file:
        file.write(html.encode(errors="replace"))


def _tags(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _table(title: str, rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    body = "\n".join(f"<tr>{_tags('td', row)}</tr>" for row in rows[1:])
    return f"{_tags('h3', [title])}<table><tr>{_tags('th', rows[0])}</tr>\n{body}</table>"


def _section(study: Study, found: Findings, plots: dict[str, Callable[[], bytes]]) -> str:
    label = found.label
    facts = [
        *found.lines(study),
        f"The label contradicts {label.fit.violations:.0%} of the answers.",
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
        methods = methods_paragraph(study, found)
    by_name = sorted(found.people, key=lambda person: person.name.casefold())
    rows = (person_row(person, study.settings.sentinel_pass) for person in by_name)
    figures = (
        f'<figure><img alt="{escape(caption)}" src="data:image/png;base64,'
        f'{base64.b64encode(png()).decode()}">{_tags("figcaption", [caption])}</figure>'
        for caption, png in plots.items()
    )
    return "\n".join(
        [
            _tags("h2", [study.constructs[label.construct].name]),
            f"<ul>{_tags('li', facts)}</ul>",
            *figures,
            _table("Annotators", [HEADINGS, *rows]),
            _table(TABLE_TITLE, table_rows(found.between)),
            "<h3>Methods</h3>",
            _tags("blockquote", [methods]),
        ]
    )
