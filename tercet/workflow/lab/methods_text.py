"""A paragraph for a paper's methods section, from what was really done in a study."""

import math

import numpy as np

from tercet.engine.results.method import TITLES
from tercet.study import Choice, Reason, Study, Table, select
from tercet.version import __version__
from tercet.words import counted
from tercet.workflow.kinds.table import kinds_in
from tercet.workflow.lab.agreement import LEAST_SHARED, alpha_in_words
from tercet.workflow.lab.findings import Findings
from tercet.workflow.lab.material_text import material_in_words, scale_sentence
from tercet.workflow.lab.quality import Person
from tercet.workflow.lab.rounds import visits_by_person
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes, sorting_in_words
from tercet.workflow.results.direction import direction_source
from tercet.workflow.results.effort import estimate_in_words
from tercet.workflow.setup.pilot import pilot_batches

_DIRECTIONS = {
    "set": "The direction of the scale was set by the researcher.",
    "answers": "The direction of the scale follows from the judgements of which showed more.",
    "unknown": "The direction of the scale was not established.",
}


def methods_paragraph(study: Study, found: Findings) -> str:
    label, people = found.label, found.people
    given = study.real_answers
    given = select(given, given["construct"] == label.construct)
    used = study.evidence(label.construct)
    sentences = (
        material_in_words(study, label, used),
        _answers(study, used, given),
        _checks(study, given, people),
        _model(study, label),
        _agreement(found),
        scale_sentence(study, label),
        _DIRECTIONS[direction_source(study, label)],
    )
    return " ".join(filter(None, sentences))


def discovery_paragraph(study: Study, found: Attributes, people: list[Person]) -> str:
    given = study.real_answers
    given = select(given, given["construct"] == found.construct)
    count, _, dimensions = found.fit.maps.shape
    who = counted(len(np.unique(found.answers["annotator"])), "annotator")
    chosen = "by held-out likelihood" if found.fit.suggestion else "beforehand"
    sentences = (
        f"With Tercet {__version__}, {who} gave {counted(len(found.answers), 'answer')} about "
        f"{counted(study.n_items, 'item')}, "
        f"{sorting_in_words(study, found)} by an attribute of their own choice.",
        _checks(study, given, people),
        f"We fitted {counted(count, 'attribute')} of {counted(dimensions, 'dimension')} each, "
        f"together with the one that each answer followed. Their number was chosen {chosen}.",
    )
    return " ".join(sentences)


def _answers(study: Study, used: Table, given: Table) -> str:
    parts = [kind.described(study, used) for kind in kinds_in(used["kind"])]
    people = counted(len(np.unique(used["annotator"])), "annotator")
    sentence = f"The label rests on {' and '.join(parts)}, from {people}."
    if online := len(np.intersect1d(used["annotator"], list(visits_by_person(study)))):
        sentence += (
            f" Of those, {online:,} answered in a web browser, with questions chosen in rounds."
        )
    if carried := int(np.isin(used["batch"], pilot_batches(study)).sum()):
        sentence += f" Of these answers, {carried:,} were given in a pilot study."
    if unsure := int(np.sum(given["choice"] == Choice.CANT_TELL)):
        sentence += f" We left out {counted(unsure, 'answer')} of “can't tell”."
    return sentence


def _checks(study: Study, given: Table, people: list[Person]) -> str:
    sentences, pass_mark = [], study.settings.sentinel_pass
    if n_sentinels := int(np.sum(given["reason"] == Reason.SENTINEL)):
        sentences.append(
            f"Attention was checked by {counted(n_sentinels, 'unannounced question')} with a "
            f"known answer, with a pass mark of {pass_mark:.0%}."
        )
    excluded = [person for person in people if person.excluded]
    if excluded:
        answers = counted(sum(person.n_answers for person in excluded), "answer")
        sentences.append(f"We excluded {counted(len(excluded), 'further annotator')} ({answers}).")
    else:
        sentences.append("No annotator was excluded.")
    if kept := sum(bool(person.concerns(pass_mark)) and not person.excluded for person in people):
        sentences.append(f"We kept {counted(kept, 'annotator')} whom the quality checks flagged.")
    return " ".join(sentences)


def _model(study: Study, label: Label) -> str:
    fit, model = label.fit, TITLES[study.settings.method]
    if fit.panel:
        model = "a Bayesian logistic model of the answers, with a lapse rate for each annotator"
        if any(video.ordered for video in study.videos):
            model += " and a prior over time within each video whose strength was learnt from them"
    sentences = [f"One value per item was fitted by {model}."]
    sentences += [kind.model_note for kind in kinds_in(fit.data.kinds) if kind.model_note]
    if fit.panel and len(fit.panel.people) > 1:
        sentences.append(
            "Each annotator had a view of their own around a shared one, and the label is the "
            "average of the views of those who answered consistently."
        )
    sentences.append(f"The label contradicts {fit.violations:.1%} of the answers.")
    if fit.panel:
        whose = "these annotators' average" if len(fit.panel.people) > 1 else "the annotators' own"
        whose = "the one annotator's" if fit.data.named and len(fit.panel.people) == 1 else whose
        sentences.append(
            f"Its precision, the model's estimate of its correlation with {whose} view, was "
            f"{estimate_in_words(fit.precision_estimate)}."
        )
    return " ".join(sentences)


def _agreement(found: Findings) -> str:
    fit, between, halves, sentences = found.label.fit, found.between, found.halves, []
    if fit.data.named and not math.isnan(fit.reliability):
        sentences.append(
            "Its reliability, the estimated correlation with the average view of all such "
            f"annotators, was {estimate_in_words(fit.reliability_estimate)}."
        )
    if not math.isnan(between.single.value):
        sentences.append(
            f"Between the fitted views, ICC(C,1) was {estimate_in_words(between.single)} and "
            f"ICC(C,k) was {estimate_in_words(between.average)}, with k = {round(between.k, 1):g}, "
            "in which annotators who guessed or gave few answers count for less."
        )
    elif fit.panel:
        why = ", as each seldom saw the same moment twice" if between.is_thin else ""
        sentences.append(f"Agreement between annotators could not be estimated{why}.")
    if fit.panel and fit.panel.camps:
        sentences.append("The annotators fell into two groups with different views.")
    if between.n_shared >= LEAST_SHARED:
        sentences.append(
            f"On {counted(between.n_shared, 'question')} that several annotators answered, "
            f"Krippendorff's alpha was {alpha_in_words(between)}."
        )
    if halves and not math.isnan(halves.correlation):
        sentences.append(
            f"Labels from two halves of the {'annotators' if halves.by_people else 'answers'} "
            f"correlated {halves.correlation:.2f}, a split-half reliability of "
            f"{halves.reliability:.2f} (Spearman-Brown)."
        )
    return " ".join(sentences)
