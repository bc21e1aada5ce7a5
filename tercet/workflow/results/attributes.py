"""What people sorted by, where the study left that to them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers
from tercet.errors import InputError
from tercet.progress import Progress, no_progress, part_of
from tercet.study import (
    ADOPTION,
    Construct,
    Kind,
    Study,
    Table,
    joined,
    name_key,
    select,
    triplet_rows,
)
from tercet.words import counted
from tercet.workflow.kinds.sets import as_bins, each_set, sizes_in_words
from tercet.workflow.kinds.sort import SORT, as_groups
from tercet.workflow.label import extremes
from tercet.workflow.results.direction import direction_of, with_direction
from tercet.workflow.results.evidence import segments_of
from tercet.workflow.setup.create import with_construct

if TYPE_CHECKING:
    from tercet.engine.attributes.answers import Groups
    from tercet.engine.attributes.counting import Suggestion
    from tercet.engine.attributes.fitting import GroupFit

METHOD_WORDS = {"groups": "Group optimisation", "mvte": "MVTE", "tmvte": "t-MVTE"}
GAP_WARNING = (
    "Its frames fall into separate groups, and sorts say little about how such groups lie to "
    "each other. Name it and refine it with triplets before you rely on their order."
)
_WIDE_GAP_SD, _LEAST_GROUP = 0.35, 0.03
_SURE = 0.8  # the chance of having followed an attribute, from which an answer counts for it
_RECOUNT_GROWTH = 1.15
_TRUSTED_SHARE = 0.6
_HELD_OUT_EVERY = 5


@dataclass(frozen=True, eq=False)
class Attributes:
    """The attributes found in one construct's answers."""

    construct: int
    answers: Table  # in the order of the fit's weights
    fit: GroupFit
    method: str = "groups"

    @property
    def names(self) -> list[str]:
        return [f"Attribute {number + 1}" for number in range(len(self.fit.maps))]

    @property
    def found(self) -> bool:
        return bool(self.fit.placed.any())

    @property
    def maps(self) -> Floats:
        """(attributes, items, dimensions) with mean 0 and SD 1; NaN where nothing supports it."""
        maps = np.where(self.fit.placed[:, :, None], self.fit.maps, np.nan)
        for points, placed in zip(maps, self.fit.placed, strict=True):
            if placed.any():
                points -= points[placed].mean(axis=0)
                points /= np.sqrt((points[placed] ** 2).mean()) or 1
        return maps

    @property
    def followed(self) -> Ints:
        """Each answer's attribute. One past the last where it is unclear, or none of them."""
        chances = self.fit.weights * (1 - self.fit.strays[:, None])
        sure = chances.max(axis=1) >= (_SURE if self.method == "groups" else 0)
        return np.where(sure, chances.argmax(axis=1), chances.shape[1])

    @property
    def counts(self) -> list[int]:
        """How many answers followed each attribute, and last how many are unclear."""
        return np.bincount(self.followed, minlength=len(self.names) + 1).tolist()

    @property
    def trusted(self) -> bool:
        """Whether the maps explain enough answers, and well enough, to judge people by."""
        counts = self.counts
        explained = sum(counts[:-1])
        return min(counts[:-1]) >= 10 and explained >= max(_TRUSTED_SHARE * sum(counts), 30)

    @property
    def gapped(self) -> list[int]:
        """The curves with a wide gap. Few bins span one, so a part may be mirrored."""
        return [
            k for k, points in enumerate(self.maps) if points.shape[1] == 1 and _has_gap(points)
        ]

    def by_annotator(self, study: Study) -> dict[str, list[int]]:
        """`counts` for each person, the busiest first."""
        table = np.zeros((len(study.annotators), len(self.names) + 1), int)
        np.add.at(table, (self.answers["annotator"], self.followed), 1)
        order = np.argsort(-table.sum(axis=1), kind="stable")
        return {study.annotators[p].name: table[p].tolist() for p in order if table[p].any()}

    def ends(self, attribute: int, count: int, axis: int = 0) -> tuple[list[int], list[int]]:
        """The lowest items and the highest, the most extreme first."""
        lowest, highest = extremes(self.maps[attribute, :, axis], count)
        return lowest.tolist(), highest.tolist()


def _has_gap(standardised: Floats) -> bool:
    ordered = np.sort(standardised[np.isfinite(standardised)])
    edge = max(round(_LEAST_GROUP * len(ordered)), 2)
    return bool((np.diff(ordered[edge:-edge]) > _WIDE_GAP_SD).any())


def groups_of(study: Study, construct: int) -> tuple[Table, Groups]:
    """A construct's sorts and then its triplets, as rows and as the engine takes them."""
    evidence = study.evidence(construct)
    sorts, triplets = SORT.among(evidence), select(evidence, evidence["kind"] == Kind.TRIPLET)
    data = Answers.checked(triplet_rows(triplets), study.n_items, segments=segments_of(study))
    return joined(sorts, triplets), as_groups(study, sorts, data)


def sorts_of(study: Study, construct: int) -> list[list[list[int]]]:
    """The sorts that count for a construct, each as its bins of items."""
    return list(map(as_bins, each_set(study, SORT.among(study.evidence(construct)))))


def sorting_in_words(study: Study, found: Attributes) -> str:
    """For the methods text: how large the sorts were, whatever the settings say by now."""
    members, sizes = study.members_of(SORT.among(found.answers))
    if not len(sizes):
        return "judging them"
    return f"sorting {sizes_in_words(sizes)} at a time into up to {members['bin'].max() + 1} bins"


def discover(
    study: Study, construct: int, method: str = "groups", progress: Progress = no_progress
) -> Attributes:
    """Fit from scratch. The same study always gives the same attributes."""
    return LiveAttributes(construct, method).update(study, progress)


def found_in(
    study: Study, construct: int, method: str = "groups", progress: Progress = no_progress
) -> Attributes:
    """`discover`, for callers who have no use for an empty result."""
    found = discover(study, construct, method, progress)
    if not found.found:
        name = study.constructs[construct].name
        raise InputError(
            f'"{name}" has no answers yet that tell frames apart: sort or import some.'
        )
    return found


def explored_construct(study: Study, name: str | None) -> int:
    """With no name, the only one that people sort freely, or else the only one there is."""
    unnamed = [index for index, construct in enumerate(study.constructs) if not construct.named]
    return unnamed[0] if name is None and len(unnamed) == 1 else study.construct_index(name)


class LiveAttributes:
    """Attributes kept up to date, in a steady order and direction. Runs on the engine's thread."""

    def __init__(self, construct: int, method: str = "groups") -> None:
        self._construct, self._method = construct, method
        self._last: Attributes | None = None
        self._suggestion: Suggestion | None = None
        self._counted_at = 0

    def update(self, study: Study, progress: Progress = no_progress) -> Attributes:
        from tercet.engine.attributes.counting import suggest_count
        from tercet.engine.attributes.fitting import fit_attributes

        wanted, seed, last = study.constructs[self._construct], study.settings.seed, self._last
        answers, groups = groups_of(study, self._construct)
        same_items = last is not None and last.fit.maps.shape[1] == study.n_items
        if last and same_items and np.array_equal(last.answers["id"], answers["id"]):
            return last
        # Counting takes many fits, so it waits until there is more to go by.
        if not wanted.n_attributes and len(answers) >= _RECOUNT_GROWTH * self._counted_at:
            counting, progress = part_of(progress, 0, 0.9), part_of(progress, 0.9, 1)
            self._suggestion = suggest_count(groups, wanted.dimensions, seed, counting)
            self._counted_at = len(answers)
        count = self._suggestion.n_attributes if self._suggestion else wanted.n_attributes
        previous = last.fit if last else None
        fit = fit_attributes(
            groups, count, wanted.dimensions, self._method, seed, progress, previous
        )
        fit = replace(fit, suggestion=self._suggestion)
        self._last = Attributes(self._construct, answers, fit, self._method)
        for attribute, named in given_names(study, self._last).items():
            if wanted.dimensions == 1:  # the way up in which the lead named it
                fit.maps[attribute] *= direction_of(study, named, fit.maps[attribute, :, 0])[0] or 1
        return self._last


def count_in_words(found: Attributes) -> str:
    """How many attributes there seem to be, and how sure that is."""
    suggestion, attributes = found.fit.suggestion, counted(len(found.names), "attribute")
    if suggestion is None:
        return f"{attributes}, as you chose."
    if not suggestion.held_out:
        return "There are too few answers to tell how many attributes there are."
    if not suggestion.clear:
        return "No attribute predicts new answers better than chance yet."
    return f"The answers suggest {attributes}: another would add nothing clear."


def with_named_attribute(
    study: Study, found: Attributes, attribute: int, named: Construct, flip: bool = False
) -> Study:
    """Make a construct whose label rests on the answers that followed this attribute.

    Its high end is the attribute's, unless `flip`. Under a name that was given in this way
    before, that construct takes in the answers that have come since.
    """
    if not 0 <= attribute < len(found.names):
        raise InputError(f"There is no attribute {attribute + 1}: {len(found.names)} were found.")
    if found.fit.maps.shape[2] > 1 or found.method != "groups":
        raise InputError("Only a curve found by group optimisation can become a label.")
    ids = found.answers["id"][found.followed == attribute]
    if not len(ids):
        raise InputError(f"No answer clearly followed attribute {attribute + 1} yet.")
    keys = [name_key(construct.name) for construct in study.constructs]
    index = keys.index(name_key(named.name)) if name_key(named.name) in keys else len(keys)
    earlier = study.adoptions["answer"][study.adoptions["construct"] == index]
    if not len(earlier):
        study = with_construct(study, named)
    elif (matched := matching_attribute(study, found, index)) != attribute:
        other = "another attribute" if matched is None else f"attribute {matched + 1}"
        raise InputError(f'"{study.constructs[index].name}" is already the name of {other}.')
    rows = np.empty(len(ids := np.setdiff1d(ids, earlier)), ADOPTION)
    rows["answer"], rows["construct"] = ids, index
    study = replace(study, adoptions=joined(study.adoptions, rows))
    if len(earlier):
        return study
    return with_direction(study, index, found.maps[attribute, :, 0] * (-1 if flip else 1))


def matching_attribute(study: Study, found: Attributes, construct: int) -> int | None:
    """The attribute that most of the answers which a construct adopted now follow."""
    adopted = study.adoptions["answer"][study.adoptions["construct"] == construct]
    followed = found.followed[np.isin(found.answers["id"], adopted)]
    votes = np.bincount(followed, minlength=len(found.names) + 1)[:-1]
    return int(votes.argmax()) if 2 * votes.max() > len(followed) else None


def given_names(study: Study, found: Attributes) -> dict[int, int]:
    """For each attribute that has been named, its construct."""
    named = np.unique(study.adoptions["construct"]).tolist()
    matches = ((matching_attribute(study, found, index), index) for index in named)
    return {attribute: index for attribute, index in matches if attribute is not None}


def held_out_error(study: Study, found: Attributes, progress: Progress = no_progress) -> float:
    """The generalisation error of the same kind of fit, on answers that it has not seen."""
    from tercet.engine.attributes.answers import implied_triplets
    from tercet.engine.attributes.fitting import fit_attributes
    from tercet.engine.attributes.measures import generalisation_error

    _, groups = groups_of(study, found.construct)
    seed, (count, _, dimensions) = study.settings.seed, found.fit.maps.shape
    unseen = np.random.default_rng(seed).permutation(len(groups)) % _HELD_OUT_EVERY == 0
    rows, _ = implied_triplets(groups.subset(unseen), per_item=8)
    if not len(rows):
        return np.nan
    fit = fit_attributes(groups.subset(~unseen), count, dimensions, found.method, seed, progress)
    return generalisation_error(fit.maps, rows)
