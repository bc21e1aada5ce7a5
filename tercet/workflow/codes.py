"""Annotators' names replaced by codes, for files that leave the lab."""

from dataclasses import replace

import numpy as np

from tercet.study import Study


def with_codes(study: Study) -> Study:
    """A01, A02, ... in the order of people's first answers, which gives away no name."""
    _, first_rows = np.unique(study.answers["annotator"], return_index=True)
    by_start = study.answers["annotator"][np.sort(first_rows)].tolist()
    order = dict.fromkeys([*by_start, *range(len(study.annotators))])
    codes = {person: f"A{rank:02d}" for rank, person in enumerate(order, start=1)}
    people = (replace(person, name=codes[index]) for index, person in enumerate(study.annotators))
    return replace(study, annotators=tuple(people), packed_for="")
