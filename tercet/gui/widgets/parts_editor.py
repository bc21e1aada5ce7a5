"""Choosing the items that join a study: parts of recordings, images, or bare items."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from tercet.gui.widgets.box_picker import BoxPicker
from tercet.gui.widgets.controls import button, check_box, choices, text
from tercet.gui.widgets.dialogs import choose_file
from tercet.gui.widgets.jobs import Job
from tercet.gui.widgets.layouts import column, form, frame, row
from tercet.gui.widgets.number_field import NumberField, WholeNumberField, flag
from tercet.gui.widgets.picture import as_image
from tercet.gui.widgets.segments_dialog import SegmentsRequest, Speakers
from tercet.io.formats.segments import SEGMENT_SUFFIXES
from tercet.io.media.streams import Box, Sound, Streams
from tercet.study import MAX_ITEMS, MAX_NAME_LENGTH, MIN_ITEMS
from tercet.words import counted
from tercet.workflow.sources.part import WHOLE, Part

type Media = Mapping[Path, Streams | Sound]
_SEGMENT_FILES = f"Segments ({' '.join(f'*{suffix}' for suffix in SEGMENT_SUFFIXES)})"


class PartsEditor(QWidget):
    changed = Signal()

    def __init__(self, parts: Sequence[Part], media: Media) -> None:
        super().__init__()
        self._parts, self.media = [replace(p, name=p.name or p.file.stem) for p in parts], media
        self._preview_job: Job | None = None
        self._previewed: tuple[Path, float] | None = None
        self.which = choices(name="Video", letters=10)
        self.which.addItems([part.name for part in self._parts])
        self.again = button("Add it again", self._add_again)
        self.again.setToolTip("With another box or channel, for a second person; or another part")
        self.remove = button("Remove", self._remove)
        self.preview, self._no_picture = BoxPicker(), text("Sound alone", "caption", centred=True)
        stage = frame(column(self.preview, self._no_picture, margin=6, grow=self.preview), "stage")
        stage.setMinimumHeight(min(self.screen().availableSize().height() // 4, 300))
        self.moment = QSlider(Qt.Orientation.Horizontal)
        self.moment.setValue(10)
        self.moment.setAccessibleName("Moment of the preview")
        self.name = QLineEdit(maxLength=MAX_NAME_LENGTH)
        self.box = QLineEdit(
            placeholderText="Drag on the picture to crop it", clearButtonEnabled=True
        )
        self.box.setToolTip("X, Y, width and height, in pixels")
        self.start, self.end = (NumberField(maximum=1e6, suffix=" s") for _ in range(2))
        self.start.setAccessibleName("From")
        self.end.setAccessibleName("Until")
        self.end.setSpecialValueText("The end")
        self.channel = choices()
        self.for_all = button("For all", self._same_part_for_all, "link")
        self.items, self.segments = text(), button("", self._toggle_segments, "link")
        self.whole = check_box("Each file is one item", all(p.segments == WHOLE for p in parts))
        times = row(self.start, text("until", wrap=False), self.end, self.for_all, None)
        self._fields = form(
            ("Name", self.name),
            ("Box", self.box),
            ("Sound", self.channel),
            ("From", frame(times)),
            ("Use", frame(row(self.items, self.segments, grow=self.items))),
        )
        top = row(self.which, self.again, self.remove, grow=self.which)
        self.setLayout(
            column(top, stage, self.moment, self._fields, self.whole, spacing=8, grow=stage)
        )
        self._show()
        self.which.currentIndexChanged.connect(self._show)
        self.moment.valueChanged.connect(self._update_preview)
        self.preview.drawn.connect(lambda: self.box.setText(str(self.preview.box)))
        self.box.textChanged.connect(self._box_typed)
        self.channel.activated.connect(lambda number: self._change(channel=number))
        self.name.textEdited.connect(lambda name: self._change(name=name))
        self.start.valueChanged.connect(lambda value: self._change(start_s=value))
        self.end.valueChanged.connect(lambda value: self._change(end_s=value or math.inf))
        self.whole.toggled.connect(lambda _: self._change())

    @property
    def parts(self) -> list[Part]:
        if self.whole.isChecked():
            return [replace(part, segments=WHOLE) for part in self._parts]
        return [replace(p, segments=()) if p.segments == WHOLE else p for p in self._parts]

    def _change(self, **changes: Any) -> None:
        at = self.which.currentIndex()
        self._parts[at] = replace(self._parts[at], **changes)
        self.which.setItemText(at, self._parts[at].name)
        self._show_items()
        self.changed.emit()

    def _show(self) -> None:
        part, several = self._parts[self.which.currentIndex()], len(self._parts) > 1
        media = self.media[part.file]
        self.name.setText(part.name)
        self.box.setText(str(part.crop or ""))
        self.start.setValue(part.start_s)
        self.end.setValue(part.end_s if part.end_s < math.inf else 0)
        self.preview.box = part.crop
        for each in (self.preview, self.moment):
            each.setVisible(isinstance(media, Streams))
        self._fields.setRowVisible(self.box, isinstance(media, Streams))
        self.channel.clear()
        numbers = range(1, sum(media.tracks) + 1)
        mixed = "The first sound track" if media.tracks[1:] else "All channels"
        self.channel.addItems([mixed, *(f"Channel {number} alone" for number in numbers)])
        self.channel.setCurrentIndex(part.channel)
        self._fields.setRowVisible(self.channel, len(numbers) > 1)
        self._no_picture.setVisible(isinstance(media, Sound))
        for widget in (self.remove, self.for_all):
            widget.setVisible(several)
        self.whole.setVisible(several and not any(each.speaker for each in self._parts))
        self._show_items()
        self._update_preview()

    def _show_items(self) -> None:
        segments = self.parts[self.which.currentIndex()].segments
        self.items.setText(
            counted(len(segments), "segment") if segments else "Evenly spaced moments"
        )
        self.segments.setText("Space them evenly" if segments else "Segments from a file…")
        self.segments.setEnabled(not self.whole.isChecked())

    def _update_preview(self) -> None:
        """Read the chosen frame in the background, and again if the choice changed meanwhile."""
        file = self._parts[self.which.currentIndex()].file
        media = self.media[file]
        duration_s = media.duration_s if media.duration_s > 0 else 0
        wanted = file, self.moment.value() / 100 * duration_s
        busy = self._preview_job and self._preview_job.running
        if busy or isinstance(media, Sound) or wanted == self._previewed:
            return

        def read(_: object) -> QImage:
            from tercet.io.media.decoder import glimpse

            return as_image(glimpse(*wanted))

        def show(image: object) -> None:
            self._previewed, self.preview.full_size = wanted, QSize(*media.display_size)
            self.preview.set_image(image if isinstance(image, QImage) else QImage())
            self._update_preview()

        self._preview_job = Job(self, read, show, show)  # sampling reports a bad file

    def _box_typed(self, words: str) -> None:
        is_box = re.fullmatch(r"([0-9]{1,5}(, ?[0-9]{1,5}){3})?", words)
        flag(self.box, "" if is_box else "must be four whole numbers: X, Y, width and height")
        if is_box:
            self.preview.box = Box.parsed(words)
            self.preview.update()
            self._change(crop=self.preview.box)

    def _add_again(self) -> None:
        at = self.which.currentIndex()
        part = self._parts[at]
        count = sum(other.file == part.file for other in self._parts)
        self._parts.insert(at + 1, replace(part, crop=None, name=f"{part.file.stem} ({count + 1})"))
        self.which.insertItem(at + 1, self._parts[at + 1].name)
        self.which.setCurrentIndex(at + 1)
        self.changed.emit()

    def _remove(self) -> None:
        at = self.which.currentIndex()
        del self._parts[at]
        with QSignalBlocker(self.which):
            self.which.removeItem(at)
        self._show()
        self.changed.emit()

    def _same_part_for_all(self) -> None:
        part = self._parts[self.which.currentIndex()]
        self._parts = [
            replace(each, start_s=part.start_s, end_s=part.end_s) for each in self._parts
        ]
        self.changed.emit()

    def _toggle_segments(self) -> None:
        if self.parts[self.which.currentIndex()].segments:
            self._change(segments=(), speaker="")
        elif file := choose_file(self, "Choose the segments", _SEGMENT_FILES):
            at = self.which.currentIndex()
            SegmentsRequest(self, file, self.parts, at, self.media, self._split).start()

    def _split(self, speakers: Speakers) -> None:
        """Each speaker becomes a part, which can have its own box and channel."""
        groups = [speakers.get(at, [part]) for at, part in enumerate(self._parts)]
        first = sum(map(len, groups[: self.which.currentIndex()]))
        self._parts = [part for group in groups for part in group]
        with QSignalBlocker(self.which):
            self.which.clear()
            self.which.addItems([part.name for part in self._parts])
            self.which.setCurrentIndex(min(first, len(self._parts) - 1))
        self._show()
        self.changed.emit()


class ItemsForm(QWidget):
    """The fields for images, which are counted already, or `bare` items, which users count."""

    changed = Signal()

    def __init__(self, count: int, bare: bool, ordered: bool) -> None:
        super().__init__()
        self.bare = bare
        self.count = WholeNumberField(
            minimum=MIN_ITEMS, maximum=MAX_ITEMS, value=min(count, MAX_ITEMS)
        )
        self.ordered = check_box("The items are in time order, like the frames of a video", ordered)
        self.count.valueChanged.connect(self.changed)
        self.ordered.toggled.connect(self.changed)
        fields = form(("Items", self.count))
        self.setLayout(column(fields, self.ordered))
        fields.setRowVisible(self.count, bare)
