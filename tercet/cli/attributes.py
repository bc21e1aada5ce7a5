"""Commands for sorting questions, and for the attributes that people sorted by."""

from pathlib import Path

import click

from tercet.cli.options import PATH, codes_option, construct_option, replace_option, study_argument
from tercet.cli.printing import echo_json, echo_notes, echo_table, json_option, progress_bar
from tercet.io.study.recovery import read_whole
from tercet.io.study.store import StudyStore
from tercet.progress import part_of
from tercet.study import Construct, Study
from tercet.words import counted
from tercet.workflow.exchange.attribute_files import (
    ATTRIBUTES,
    FOLLOWED,
    write_attributes,
    write_followed,
)
from tercet.workflow.kinds.table import TASKS, task_name, task_of
from tercet.workflow.results.attributes import (
    GAP_WARNING,
    Attributes,
    count_in_words,
    explored_construct,
    found_in,
    held_out_error,
    with_named_attribute,
)
from tercet.workflow.setup.create import with_task
from tercet.workflow.setup.people import with_codes

_count_option = click.option(
    "--count", type=int, metavar="K", help="Attributes to look for; 0 for as many as suggested."
)
_dimensions_option = click.option(
    "--dimensions", type=int, metavar="D", help="1 for curves, 2 for maps."
)


@click.command()
@study_argument
@click.argument("kind", type=click.Choice(list(TASKS)), required=False)
@construct_option
@_count_option
@_dimensions_option
def questions(
    study: Path, kind: str | None, construct: str | None, count: int | None, dimensions: int | None
) -> None:
    """Set what people are asked about a construct. With "discover" they sort by what they like."""
    with StudyStore(study) as store:
        index = store.study.construct_index(construct)
        store.update(lambda old: with_task(old, index, kind, count, dimensions))
    record = store.study.constructs[index]
    click.echo(f"{record.name}: {task_name(record)} ({task_of(record).words.lower()}).")


@click.command()
@study_argument
@construct_option
@_count_option
@_dimensions_option
@click.option("--method", default="groups", type=click.Choice(["groups", "mvte", "tmvte"]))
@click.option("--out", type=PATH, metavar="CSV", help="Write the curves or maps here.")
@click.option("--followed", type=PATH, metavar="CSV", help="Write each answer's attribute here.")
@click.option("--test", is_flag=True, help="Also find the generalisation error, by a second fit.")
@codes_option
@replace_option
@json_option
def attributes(
    study: Path,
    construct: str | None,
    count: int | None,
    dimensions: int | None,
    method: str,
    out: Path | None,
    followed: Path | None,
    test: bool,
    codes: bool,
    replace: bool,
    as_json: bool,
) -> None:
    """Find the attributes that people sorted by, and who sorted by which."""
    records = with_codes(read_whole(study)) if codes else read_whole(study)
    index = explored_construct(records, construct)
    records = with_task(records, index, None, count, dimensions)
    if out and followed and out.resolve() == followed.resolve():
        raise click.UsageError("--out and --followed each need a file of their own.")
    if out:
        ATTRIBUTES.check(out, replace)
    if followed:
        FOLLOWED.check(followed, replace)
    with progress_bar("Fitting") as progress:
        found = found_in(records, index, method, part_of(progress, 0, 0.8))
        error = held_out_error(records, found, part_of(progress, 0.8, 1)) if test else None
    if out:
        write_attributes(out, records, found, replace)
    if followed:
        write_followed(followed, records, found, replace)
    echo_notes(f"{found.names[attribute]}: {GAP_WARNING}" for attribute in found.gapped)
    echo = _echo_facts if as_json else _echo_tables
    echo(records, found, error)


def _echo_facts(study: Study, found: Attributes, error: float | None) -> None:
    suggestion = found.fit.suggestion
    ends = [found.ends(attribute, 3) for attribute in range(len(found.names))]
    echo_json(
        {
            "n_attributes": len(found.names),
            "n_answers": len(found.answers),
            "held_out_log_likelihood": suggestion.held_out if suggestion else None,
            "generalisation_error": error,
            "attributes": [
                {"n_answers": count, "lowest": lowest, "highest": highest}
                for count, (lowest, highest) in zip(found.counts, ends, strict=False)
            ],
            "annotators": found.by_annotator(study),
        }
    )


def _echo_tables(study: Study, found: Attributes, error: float | None) -> None:
    click.echo(count_in_words(found))
    if found.fit.suggestion and (held_out := found.fit.suggestion.held_out):
        gains = ", ".join(f"{gain:.2f} with {count}" for count, gain in enumerate(held_out, 1))
        click.echo(f"Held-out log-likelihood of an answer, above chance: {gains}.")
    if error is not None:
        click.echo(f"Generalisation error: {error:.1%} of held-out triplets fit no map.")
    click.echo()
    rows = (
        [name, f"{count:,}", *(" ".join(map(str, end)) for end in found.ends(attribute, 3))]
        for attribute, (name, count) in enumerate(zip(found.names, found.counts, strict=False))
    )
    echo_table(["", "Answers", "Lowest items", "Highest items"], rows)
    click.echo()
    people = ([name, *map(str, counts)] for name, counts in found.by_annotator(study).items())
    echo_table(["Annotator", *found.names, "Unclear"], people)


@click.command("name")
@study_argument
@click.argument("attribute", type=int)
@click.argument("name")
@construct_option
@click.option("--count", type=int, metavar="K", help="As given to `tercet attributes`.")
@click.option("--low", default="", help="What low means.")
@click.option("--high", default="", help="What high means.")
@click.option("--flip", is_flag=True, help="Its lowest items are the high end.")
def name_attribute(
    study: Path,
    attribute: int,
    name: str,
    construct: str | None,
    count: int | None,
    low: str,
    high: str,
    flip: bool,
) -> None:
    """Make an attribute, by its number, a construct to export or to refine with triplets."""
    with StudyStore(study) as store, progress_bar("Fitting") as progress:
        index = explored_construct(store.study, construct)
        found = found_in(with_task(store.study, index, None, count), index, progress=progress)
        named = Construct(name, low, high)
        store.update(lambda old: with_named_attribute(old, found, attribute - 1, named, flip))
    answers = counted(store.study.answer_count(store.study.construct_index(name)), "answer")
    click.echo(f'The construct "{name}" rests on {answers}. `tercet export` writes its label.')
