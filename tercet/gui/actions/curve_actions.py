"""Bringing curves from elsewhere into a study, to be shown beside its label."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QMenu, QPushButton

from tercet.engine.sliders.fusion import FUSIONS, WINDOW_RANGE, FusionSettings
from tercet.gui.document import Document
from tercet.gui.widgets.controls import (
    Table,
    button,
    check_box,
    choices,
    explain,
    literal,
    shortened,
    text,
)
from tercet.gui.widgets.dialogs import (
    FormDialog,
    choose_file,
    choose_files,
    choose_target,
    clarify,
    confirm,
    tell,
)
from tercet.gui.widgets.layouts import column, form, frame, row
from tercet.gui.widgets.number_field import NumberField, WholeNumberField
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.trace import TRACE_FILES
from tercet.progress import Cancelled, Progress
from tercet.study import Curve
from tercet.words import counted
from tercet.workflow.evaluation.sliders import STUDY_FEATURES, FusedRatings, fuse_for_study
from tercet.workflow.results.curves import (
    curves_of,
    padded,
    read_curves,
    with_curves,
    without_curve,
)
from tercet.workflow.results.trace_files import NO_HINTS, Hints

_FROM_FILE = "file"
_WHY_LAG = (
    "People move a slider a moment after they see something. EvalDep and EM take each rater's "
    "lag out before they combine the ratings."
)


def curves_button(document: Document) -> QPushButton:
    """A button whose menu adds and removes curves."""
    opener = QPushButton("Add")
    opener.setProperty("role", "link")
    opener.setAccessibleName("Add or remove a curve")
    menu = QMenu(opener)

    def fill() -> None:
        menu.clear()
        menu.addAction("A truth or other curve…", lambda: add_curve(document))
        menu.addAction("Slider ratings…", lambda: import_sliders(document))
        menu.addSeparator()
        for curve in curves_of(document.study, document.construct):
            words = f"Remove “{literal(shortened(curve.name, 60))}”…"
            menu.addAction(words, partial(remove_curve, document, curve.name))

    menu.aboutToShow.connect(fill)
    opener.setMenu(menu)
    return opener


def add_curve(document: Document) -> None:
    """Add a curve for each column of a truth file, or of any other values over time."""
    files = choose_files(document.window, "Choose a truth, or other values over time", TRACE_FILES)
    study, construct = document.study, document.construct

    def keep(found: tuple[list[Curve], list[str]]) -> None:
        curves, notes = found
        if document.apply(lambda now: with_curves(now, curves)) and notes:
            tell(document.window, "\n".join(notes[:10]))

    if files:
        _read(
            document, "Reading", lambda hints, _: read_curves(study, construct, files, hints), keep
        )


def _read(
    document: Document,
    title: str,
    work: Callable[[Hints, Progress], Any],
    done: Callable[[Any], object],
    hints: Hints = NO_HINTS,
) -> None:
    """Run `work`, again and with another hint whenever the files leave something open."""

    def retry(name: str, answer: Any) -> None:
        _read(document, title, work, done, replace(hints, **{name: answer}))

    window = document.window
    run_with_progress(
        window, title, partial(work, hints), done, lambda e: clarify(window, e, retry)
    )


def remove_curve(document: Document, name: str) -> None:
    if confirm(document.window, f'Remove the curve "{name}"? Its file is not touched.', "Remove"):
        document.apply(lambda study: without_curve(study, document.construct, name))


def import_sliders(document: Document) -> None:
    if files := choose_files(document.window, "Choose all raters' slider ratings", TRACE_FILES):
        SliderDialog(document, files).open()


class SliderDialog(FormDialog):
    def __init__(self, document: Document, files: list[Path]) -> None:
        self._document, self._files = document, files
        study, usual = document.study, FusionSettings()
        names = ((video.name, video.name) for video in study.videos)
        self.video = choices([(None, "As the files or their names say"), *names])
        features = {**STUDY_FEATURES, _FROM_FILE: "A feature in a file…"}
        self.feature = choices([(None, "The other raters"), *features.items()])
        titles = {name: title.replace("mean", "Plain mean") for name, title in FUSIONS.items()}
        self.methods = {name: check_box(title, True) for name, title in titles.items()}
        self.reaction = NumberField(decimals=1, maximum=10, step=0.1, suffix=" s")
        self.reaction.setValue(usual.reaction_s)
        explain(self.reaction, "Raters alone cannot show the lag that they all share.")
        self.max_lag = NumberField(decimals=1, maximum=60, suffix=" s", value=usual.max_lag_s)
        self.filter_length = WholeNumberField(suffix=" tenths of a second", value=usual.window)
        self.filter_length.setRange(*WINDOW_RANGE)
        self.standardise = QCheckBox("Put all raters on one scale first")
        fields = form(
            ("Video", self.video),
            ("Combine by", frame(row(*self.methods.values(), None, spacing=16))),
            ("Measure lag against", self.feature),
            ("Quickest rater's lag", self.reaction),
            ("Longest lag", self.max_lag),
            ("EM window", self.filter_length),
            ("Scale", self.standardise),
        )
        fields.setRowVisible(self.video, len(study.videos) > 1)
        self.feature.currentIndexChanged.connect(lambda index: self.reaction.setEnabled(not index))
        action = f"Import {counted(len(files), 'file')}"
        why = text(_WHY_LAG, "muted")
        super().__init__(document.window, "Import slider ratings", action, self._start, why, fields)

    def _start(self) -> None:
        document, files, video = self._document, self._files, self.video.currentData()
        settings = FusionSettings(
            tuple(name for name, box in self.methods.items() if box.isChecked()),
            self.filter_length.value(),
            self.max_lag.value(),
            self.reaction.value(),
            self.standardise.isChecked(),
        )
        feature = self.feature.currentData()
        if feature == _FROM_FILE:
            feature = choose_file(self, "Choose a feature over time", TRACE_FILES)
            if feature is None:
                raise Cancelled
        path, study, construct = document.path, document.study, document.construct
        label = padded(study, document.label.values) if document.label else None

        def work(hints: Hints, progress: Progress) -> tuple[FusedRatings, list[Curve]]:
            features = [feature] if feature else []
            fused = fuse_for_study(
                path, study, construct, files, features, settings, label, hints, progress
            )
            return fused, fused.curves(study, construct)

        def keep(result: tuple[FusedRatings, list[Curve]]) -> None:
            fused, curves = result
            if document.apply(lambda now: with_curves(now, curves)):
                RatersDialog(document, fused).open()

        _read(document, "Combining the ratings", work, keep, Hints(video))


class RatersDialog(QDialog):
    """What the import found out about each rater."""

    def __init__(self, document: Document, fused: FusedRatings) -> None:
        super().__init__(document.window)
        self.setWindowTitle("Slider ratings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        self._document, self._fused = document, fused
        self.table = Table("Raters", ("Video", "Rater", "Lag", "Unexplained"))
        self.table.fill([(each.video, *cells) for each in fused.videos for cells in each.table])
        self.table.setColumnHidden(0, len(fused.videos) == 1)
        self.table.setMinimumHeight(min(self.table.rowCount(), 10) * self.table.rowHeight(0) + 36)
        said = text("The combined ratings are on the Review page now, beside the label.")
        notes = [text(note, "bad") for note in fused.notes[:4]]
        self.close_button = button("Close", self.accept, "primary")
        self.close_button.setDefault(True)
        actions = row(button("Save them as CSV…", self._save), None, self.close_button)
        self.setLayout(column(said, *notes, self.table, actions, spacing=12, margin=20))
        self.close_button.setFocus()

    def _save(self) -> None:
        suggestion = self._document.file_beside(" sliders.csv")
        path = choose_target(self, "Save the combined ratings", suggestion, "CSV table (*.csv)")
        if path:
            run_with_progress(self, "Saving", lambda _: self._fused.write_csv(path, replace=True))
