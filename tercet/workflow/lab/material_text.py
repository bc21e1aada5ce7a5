"""For the methods paragraph: what people were shown, what was left out, and the label's scale."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from tercet.errors import InputError
from tercet.study import CHANNELS, Study, Table, Video
from tercet.version import __version__
from tercet.words import counted
from tercet.workflow.label import Label
from tercet.workflow.results.scale import on_scale
from tercet.workflow.sources.table import source_of

_CHANNELS = {"both": "", "picture": " without sound", "sound": " of sound alone"}


def material_in_words(study: Study, label: Label, used: Table) -> str:
    return " ".join(_material(study, label, used))


def _material(study: Study, label: Label, used: Table) -> Iterator[str]:
    construct, settings = study.constructs[label.construct], study.settings
    has_ends = construct.low and construct.high
    ends = f" (from {construct.low} to {construct.high})" if has_ends else ""
    yield (
        f"We labelled {construct.name}{ends} with Tercet {__version__}, which builds on the "
        "triplet method of Mundnich, Booth, Girault and Narayanan (2019)."
    )
    yield _items(study, used)
    if boxes := {(_recording(video), video.crop) for video in study.videos if video.crop}:
        n_cropped = len(dict(boxes))
        how = "a fixed box" if len(boxes) == n_cropped else f"{len(boxes):,} fixed boxes"
        yield f"The picture was cropped to {how} in {counted(n_cropped, 'video')}."
    if settings.scope == "video":
        yield f"Items were compared only within each {_with_own_scale(study)}."
    if n_skipped := len(study.skipped):
        yield f"We skipped {counted(n_skipped, 'item')}, which have no value."
    if n_unrated := int(label.unratable.sum()) - n_skipped:
        yield (
            f"Annotators could not rate {counted(n_unrated, 'item')}, going by their marks and "
            "their answers of “can't tell”; these have no value."
        )
    if any(phrase.text for phrase in study.phrases):
        yield "The questions and instructions were in our own wording."
    if settings.examples == "shown" and (n_examples := len(study.examples_of(label.construct))):
        yield f"The instructions showed {counted(n_examples, 'example')} with their values."


def scale_sentence(study: Study, label: Label) -> str:
    values, each = study.examples_of(label.construct)["value"], study.settings.scope == "video"
    try:
        on_scale(study, label)
    except InputError:
        values = values[:0]  # they give no scale
    if not len(values):
        return f"Each {_with_own_scale(study)} has a scale of its own." if each else ""
    how = "mapped linearly onto" if np.ptp(values) else "standardised and shifted to"
    apart = f", separately for each {_with_own_scale(study)}" if each else ""
    given = ", ".join(f"{value:g}" for value in np.unique(values))
    return (
        f"For export, the label was {how} the values that we gave to "
        f"{counted(len(values), 'example item')} ({given}){apart}."
    )


def recordings_in_words(study: Study) -> str:
    """Such as "2 videos". A file counts once, however many crops, parts or channels it gave."""
    recordings = set(map(_recording, study.videos))
    videos = {_recording(video) for video in study.videos if source_of(video).shows}
    counts = {"video": len(videos), "sound recording": len(recordings - videos)}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def _recording(video: Video) -> str:
    return video.fingerprint or video.name


def _with_own_scale(study: Study) -> str:
    once_each = len(set(map(_recording, study.videos))) == len(study.videos)
    return "recording" if once_each else "part that we took from a recording"


def _items(study: Study, used: Table) -> str:
    sources = [source_of(video) for video in study.videos]
    if not all(source.plays for source in sources):
        return f"The material was {counted(study.n_items, 'item')}."
    files = recordings_in_words(study)
    segmented = np.array([bool(video.segments) for video in study.videos])
    opening = f"We sampled {files} at {study.settings.rate:g} Hz, which gave {study.n_items:,}"
    if segmented.any():
        items = study.items[segmented[study.items["video"]]]
        lengths = items["end_s"] - items["start_s"]
        span = f"{lengths.min():.1f} to {lengths.max():.1f} s"
        taken = f"{counted(len(items), 'segment')} of {span}"
        if not segmented.all():
            taken += f", and sampled the rest at {study.settings.rate:g} Hz"
        opening = f"From {files} we took {taken}, which gave {study.n_items:,}"
    shown = np.column_stack([np.nan_to_num(used["clip_s"], nan=-1), used["channels"]])
    ways = Counter[str]()
    settings, n_answers = np.unique(shown, axis=0, return_counts=True)
    for (clip_s, channels), count in zip(settings, n_answers, strict=True):
        clips = "whole clips" if segmented.all() else f"clips of {clip_s:g} s"
        way = clips + _CHANNELS[CHANNELS[int(channels)]] if clip_s > 0 else "still frames"
        ways["" if clip_s < 0 else way] += int(count)  # below 0, it was not recorded
    if len(ways) == 1:
        return f"{opening} {next(iter(ways)) or 'items'}."
    told = (
        f"{f'as {way}' if way else 'in a way that was not recorded'} for {counted(count, 'answer')}"
        for way, count in sorted(ways.items(), key=lambda each: not each[0])
    )
    return f"{opening} items" + (f", shown {' and '.join(told)}." if ways else ".")
