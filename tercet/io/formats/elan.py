"""ELAN: reading its tiers, and writing labels as tiers or as a time series beside its video."""

import math
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import BinaryIO
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.columns import quoted, to_number
from tercet.io.formats.exports import Content
from tercet.io.formats.segment import Segment, SegmentFile, Track, left_out_in_words, one_line
from tercet.io.formats.tiers import tiers_of


def read(path: Path) -> SegmentFile:
    """Read the XML itself, as pympi stops at valid files and ignores the media's offsets."""
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path.name} cannot be read as an ELAN file: {error}.") from error
    found = SegmentFile(path.name)
    for medium in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        address = medium.get("MEDIA_URL") or medium.get("RELATIVE_MEDIA_URL", "")
        found.offsets_s[unquote(address)] = _seconds(medium.get("TIME_ORIGIN") or "0")
    ranges = _ranges(root)
    for tier in root.iterfind("TIER"):
        name = tier.get("TIER_ID", "")
        # The words that subdivide an annotation without times of their own are read as one text.
        texts: dict[str, list[str]] = {}
        for annotation in tier.iterfind("ANNOTATION/*"):
            text = annotation.findtext("ANNOTATION_VALUE", "")
            texts.setdefault(ranges[annotation.get("ANNOTATION_ID", "")][0], []).append(text)
        segments = [Segment(*ranges[at][1:], " ".join(own).strip()) for at, own in texts.items()]
        # ELAN can give each annotation an empty child to fill in, and those left empty say "no".
        blank = [each for each in segments if not each.name]
        if tier.find("ANNOTATION/REF_ANNOTATION") is not None and 0 < len(blank) < len(segments):
            found.note(left_out_in_words(blank, f"with no value in tier {quoted(name)}"), name)
            segments = [each for each in segments if each.name]
        if segments:
            found.tracks[Track("", name, tier.get("PARTICIPANT", "").strip())] = segments
    return found


def _ranges(root: ElementTree.Element) -> dict[str, tuple[str, float, float]]:
    """For each annotation's id: the id of the one that gives it its times, and those times."""
    slots = {
        slot.get("TIME_SLOT_ID"): _seconds(slot.get("TIME_VALUE", ""))
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
    }
    annotations = {a.get("ANNOTATION_ID", ""): a for a in root.iterfind("TIER/ANNOTATION/*")}
    ranges, n_tiers = {}, len(root.findall("TIER"))
    for own, annotation in annotations.items():
        for _ in range(n_tiers):  # a damaged file may refer in a circle
            if (parent := annotation.get("ANNOTATION_REF")) not in annotations:
                break
            annotation = annotations[parent]
        start_s, end_s = (slots.get(annotation.get(f"TIME_SLOT_REF{n}"), math.nan) for n in "12")
        ranges[own] = annotation.get("ANNOTATION_ID", ""), start_s, end_s
    return ranges


def _seconds(milliseconds: str) -> float:
    number = to_number(milliseconds)
    return math.nan if number is None else number / 1000


def write_series(file: BinaryIO, content: Content) -> None:
    (series,) = content.series
    names = [name for name in ("label", "lower", "upper", "derivative") if name in series.columns]
    # ELAN takes a header without "#" for data, and a time without a point for milliseconds.
    file.write(f"#time,{','.join(names)}\n".encode())
    rows = np.column_stack([series.times, *(series.columns[name] for name in names)])
    for time_s, *values in rows[np.isfinite(series.columns["label"])]:
        cells = ",".join(f"{value:.6f}" for value in values).replace("nan", "NaN")
        file.write(f"{time_s:.3f},{cells}\n".encode())


def write_tiers(file: BinaryIO, content: Content) -> None:
    from pympi import Eaf

    document = Eaf(author="Tercet")
    document.remove_tier("default")
    name = PurePosixPath(content.series[0].video.path).name
    kind = "audio/x-wav" if name.lower().endswith(".wav") else "unknown"
    document.add_linked_file(name, f"./{name}", kind)
    for tier in tiers_of(content.series):
        document.add_tier(tier.name, part=one_line(tier.speaker) or None)
        for start_s, end_s, text in tier.segments:
            document.add_annotation(tier.name, round(1000 * start_s), round(1000 * end_s), text)
    with TemporaryDirectory() as folder:  # the library writes only to a path
        document.to_file(str(path := Path(folder) / "label.eaf"))
        file.write(path.read_bytes())
