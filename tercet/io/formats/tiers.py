"""A recording's labels as the tiers of an ELAN file or a TextGrid, which may hold no overlaps."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tercet.io.formats.exports import Series
from tercet.io.formats.segment import Segment, one_line
from tercet.study import speaker_names


class Tier(NamedTuple):
    name: str
    speaker: str
    segments: list[Segment]


def tiers_of(series: Sequence[Series]) -> list[Tier]:
    """A tier of values for each speaker, and below them a tier of text for each who has any.

    Where a speaker's own segments overlap, the later ones go to a further tier.
    """
    values, texts = [], []
    for one, speaker in zip(series, speaker_names([one.video for one in series]), strict=True):
        prefix = f"{speaker}: " if len(series) > 1 else ""
        labels = ["" if math.isnan(value) else f"{value:.4g}" for value in one.columns["label"]]
        title = prefix + one.construct.name
        values += _without_overlaps(title, one, labels) or [Tier(title, one.video.speaker, [])]
        texts += _without_overlaps(f"{prefix}text", one, one.columns["text"].tolist())
    tiers: dict[str, Tier] = {}
    for tier in values + texts:
        name = one_line(tier.name)
        while name in tiers:  # a construct may be called "text"
            name += "′"
        tiers[name] = tier._replace(name=name)
    return list(tiers.values())


def _without_overlaps(name: str, series: Series, texts: Sequence[str]) -> list[Tier]:
    tiers: list[Tier] = []
    starts, ends = (series.columns[column].round(3).tolist() for column in ("start_s", "end_s"))
    for start_s, end_s, text in zip(starts, ends, texts, strict=True):
        if text and start_s < end_s:
            tier = next((each for each in tiers if each.segments[-1].end_s <= start_s), None)
            if tier is None:
                numbered = f"{name} ({len(tiers) + 1})" if tiers else name
                tiers.append(tier := Tier(numbered, series.video.speaker, []))
            tier.segments.append(Segment(start_s, end_s, one_line(text)))
    return tiers
