"""For the methods paragraph: what people were shown, what was left out, and the label's scale."""

import numpy as np

from tercet.errors import InputError
from tercet.study import CHANNELS, Study, Table
from tercet.version import __version__
from tercet.words import counted
from tercet.workflow.label import Label
from tercet.workflow.results.scale import on_scale
from tercet.workflow.sources.table import source_of

_CHANNELS = {"both": "", "picture": " without sound", "sound": " of sound alone"}


def material_in_words(study: Study, label: Label, used: Table) -> str:
    construct, settings = study.constructs[label.construct], study.settings
    ends = f" (from {construct.low} to {construct.high})" * bool(construct.low and construct.high)
    n_cropped, n_skipped = sum(bool(video.crop) for video in study.videos), len(study.skipped)
    n_unrated, n_examples = (
        int(label.unratable.sum()) - n_skipped,
        len(study.examples_of(label.construct)),
    )
    sentences = {
        f"We labelled {construct.name}{ends} with Tercet {__version__}, which builds on the "
        "triplet method of Mundnich, Booth, Girault and Narayanan (2019).": True,
        _items(study, used): True,
        f"The picture was cropped to a fixed box in {counted(n_cropped, 'video')}.": n_cropped,
        "Items were compared only within each recording.": settings.scope == "video",
        f"We skipped {counted(n_skipped, 'item')}, which have no value.": n_skipped,
        f"Annotators could not rate {counted(n_unrated, 'item')}, going by their marks and their "
        "answers of “can't tell”; these have no value.": n_unrated,
        "The questions and instructions were in our own wording.": any(
            p.text for p in study.phrases
        ),
        f"The instructions showed {counted(n_examples, 'example')} with their values.": (
            n_examples and settings.examples == "shown"
        ),
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def scale_sentence(study: Study, label: Label) -> str:
    values, each = study.examples_of(label.construct)["value"], study.settings.scope == "video"
    try:
        on_scale(study, label)
    except InputError:
        values = values[:0]  # they give no scale
    if not len(values):
        return "Each recording's label has a scale of its own." * each
    how = "mapped linearly onto" if np.ptp(values) else "standardised and shifted to"
    apart = ", separately for each recording" * each
    given = ", ".join(f"{value:g}" for value in np.unique(values))
    return (
        f"For export, the label was {how} the values that we gave to "
        f"{counted(len(values), 'example item')} ({given}){apart}."
    )


def _items(study: Study, used: Table) -> str:
    sources = [source_of(video) for video in study.videos]
    if not all(source.plays for source in sources):
        return f"The material was {counted(study.n_items, 'item')}."
    n_videos = sum(source.shows for source in sources)
    counts = {"video": n_videos, "sound recording": len(sources) - n_videos}
    files = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    segmented = np.array([bool(video.segments) for video in study.videos])
    opening = f"We sampled {files} at {study.settings.rate:g} Hz, which gave {study.n_items:,}"
    if segmented.any():
        items = study.items[segmented[study.items["video"]]]
        lengths = items["end_s"] - items["start_s"]
        segments = (
            f"{counted(len(items), 'segment')} of {lengths.min():.1f} to {lengths.max():.1f} s"
        )
        others = f", and sampled the rest at {study.settings.rate:g} Hz" * (not segmented.all())
        opening = f"From {files} we took {segments}{others}, which gave {study.n_items:,}"
    shown = np.column_stack([np.nan_to_num(used["clip_s"], nan=-1), used["channels"]])
    ways: dict[str, int] = {}
    for (clip_s, channels), count in zip(
        *np.unique(shown, axis=0, return_counts=True), strict=True
    ):
        clips = "whole clips" if segmented.all() else f"clips of {clip_s:g} s"
        way = clips + _CHANNELS[CHANNELS[int(channels)]] if clip_s > 0 else "still frames"
        way = "" if clip_s < 0 else way
        ways[way] = ways.get(way, 0) + int(count)
    if len(ways) == 1:
        return f"{opening} {next(iter(ways)) or 'items'}."
    told = (
        f"{f'as {way}' if way else 'in a way that was not recorded'} for {counted(count, 'answer')}"
        for way, count in sorted(ways.items(), key=lambda each: not each[0])
    )
    return f"{opening} items" + (f", shown {' and '.join(told)}." if ways else ".")
