"""Exporting labels and answers."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLabel

from tercet.engine.results.method import Method
from tercet.gui.document import Document
from tercet.gui.widgets.controls import button, choices, literal, text
from tercet.gui.widgets.dialogs import FormDialog, choose_file, choose_target, confirm, tell
from tercet.gui.widgets.layouts import column, form, frame, row
from tercet.gui.widgets.method_chooser import MethodChooser
from tercet.gui.widgets.number_field import NumberField
from tercet.gui.widgets.preferences import preference, set_preference
from tercet.gui.widgets.progress import run_with_progress
from tercet.io.formats.writers import AVEC_RATE, WRITERS
from tercet.progress import Cancelled, Progress
from tercet.words import counted
from tercet.workflow.exchange.export_options import MAX_RATE, ExportOptions
from tercet.workflow.exchange.exporting import Exported, check_options, export, planned_files
from tercet.workflow.results.scale import SCALES
from tercet.workflow.setup.people import excluded_names
from tercet.workflow.sources.table import is_all_film, source_of

_LIKE = "Match your own CARMA ratings…"
_TIMES = {"samples": "At each sample", "rate": "At a fixed rate", "frames": "At each video frame"}


def export_label(document: Document, method: Method | None = None) -> None:
    ExportDialog(document, method).open()


class ExportDialog(FormDialog):
    """Shows only the choices that the study and the chosen format have."""

    def __init__(self, document: Document, method: Method | None = None) -> None:
        self._document, study = document, document.study
        self._in_time = all(video.ordered and not video.segments for video in study.videos)
        recorded = all(source_of(video).plays for video in study.videos)
        formats = (
            (name, kind.title)
            for name, kind in WRITERS.items()
            if (recorded if kind.in_ranges else self._in_time or not kind.one_series)
        )
        self.format = choices(formats)
        self._named = study.constructs[document.construct].named
        usual = preference("export", "csv") if self._named else "sorts"
        self.format.setCurrentIndex(max(self.format.findData(usual), 0))
        self.construct = choices([(None, "All"), *((c.name, c.name) for c in study.constructs)])
        self.scale = choices(way for way in SCALES.items() if way[0] != "examples")
        if any(study.examples["turn"] % 2):  # an odd turn is an example that was not taken away
            self.scale.insertItem(0, SCALES["examples"], None)
            self.scale.setCurrentIndex(0)
        times = [way for way in _TIMES.items() if is_all_film(study) or way[0] != "frames"]
        self.times = choices(times, "Values")
        self.rate = NumberField(minimum=0.01, maximum=MAX_RATE, value=AVEC_RATE, suffix=" Hz")
        self.rate.setAccessibleName("Rate")
        self._when = frame(row(self.times, self.rate, grow=self.times))
        self.method = MethodChooser(method or Method(study.settings.method))
        self._like: Path | None = None
        self.like = button(_LIKE, self._choose_like)
        self._fields = form(
            ("Format", self.format),
            ("Construct", self.construct),
            ("Scale", self.scale),
            ("Values", self._when),
            ("Axis and bins", self.like),
        )
        self.derivative = QCheckBox("Add the label's change per second")
        self.per_video = QCheckBox()
        self.codes = QCheckBox("Replace annotators' names by codes")
        self.notes = text()
        self._notice = frame(column(self.notes, margin=12), "notice")
        super().__init__(
            document.window,
            "Export",
            "Save as…",
            self._export,
            column(self._fields, self.method, spacing=8),
            column(self.derivative, self.per_video, self.codes, spacing=6),
            self._notice,
        )
        # The method's fields are a form of their own. Titles of one width line the two up.
        titles = [*self.method.findChildren(QLabel), self._fields.labelForField(self.format)]
        widest = max(title.sizeHint().width() for title in titles)
        for title in titles:
            title.setMinimumWidth(widest)
        self.method.changed.connect(self._refresh)
        self.format.currentIndexChanged.connect(self._format_changed)
        self.times.currentIndexChanged.connect(self._refresh)
        self.per_video.toggled.connect(self._refresh)
        document.label_changed.connect(self._refresh)
        self._format_changed()

    def options(self) -> ExportOptions:
        name, construct = self.format.currentData(), self.construct.currentData()
        codes = self.codes.isChecked() and not self.codes.isHidden()
        if not WRITERS[name].holds_labels:
            return ExportOptions(name, construct=construct, codes=codes, replace=True)
        if WRITERS[name].in_bins and self._like:
            return ExportOptions(
                name, self.method.method(), construct, like=self._like, replace=True
            )
        times = self.times.currentData()
        return ExportOptions(
            name,
            None if WRITERS[name].by_person else self.method.method(),
            construct,
            self.scale.currentData(),
            self.rate.value() if times == "rate" else times,
            self.derivative.isChecked() and not self.derivative.isHidden(),
            self.per_video.isChecked() and not self.per_video.isHidden(),
            codes,
            replace=True,  # `_export` asks first
        )

    def _choose_like(self) -> None:
        self._like = choose_file(self, "Choose ratings made in CARMA", "CARMA ratings (*.csv)")
        self.like.setText(literal(f"As in {self._like.name}") if self._like else _LIKE)
        self._refresh()

    def _format_changed(self) -> None:
        self.times.setCurrentIndex(int(WRITERS[self.format.currentData()].rate is not None))
        self._refresh()

    def _refresh(self) -> None:
        document, name = self._document, self.format.currentData()
        study, kind = document.study, WRITERS[name]
        self._fields.setRowVisible(self.construct, len(study.constructs) > 1 and not kind.is_key)
        own_scale = kind.holds_labels and not (kind.in_bins and self._like)
        self._fields.setRowVisible(self.scale, own_scale)
        self._fields.setRowVisible(self._when, own_scale and self._in_time and not kind.in_ranges)
        self._fields.setRowVisible(self.like, kind.in_bins)
        self.rate.setVisible(self.times.currentData() == "rate")
        self.method.setVisible(kind.holds_labels and not kind.by_person)
        self.derivative.setVisible(
            kind.holds_labels and self._in_time and not (kind.in_bins or kind.in_ranges)
        )
        several = len(study.videos) > 1
        self.per_video.setVisible(kind.holds_labels and several and not kind.one_series)
        self.per_video.setText(f"One file for each {'speaker' if kind.in_ranges else 'video'}")
        self.codes.setVisible(kind.names_people)
        notes = []
        if not self._named:
            notes.append("The attributes that people sorted by are exported on the Explore page.")
        elif kind.holds_labels and document.label and not document.label.direction_known:
            notes.append(
                "It is not known which end is high, so the label may be upside down. "
                "You can set that on the Review page."
            )
        if not kind.is_key and (n_excluded := len(excluded_names(study, document.construct))):
            notes.append(f"The label leaves out {counted(n_excluded, 'excluded annotator')}.")
        if kind.one_series and (several or len(study.constructs) > 1):
            notes.append("Each video and construct gets a file, named after the one you choose.")
        in_one_file = several and not self.per_video.isChecked()
        if kind.in_ranges and in_one_file:
            notes.append("Each recording and construct gets a file, with a tier for each speaker.")
        self.notes.setText("\n".join(notes))
        self._notice.setVisible(bool(notes))
        self.problem.hide()
        QTimer.singleShot(0, self, self.adjustSize)  # once the layouts know what is hidden

    def _export(self) -> None:
        document, options, name = self._document, self.options(), self.format.currentData()
        study, path, window, kind = document.study, document.path, document.window, WRITERS[name]
        ending = "label" if kind.holds_labels and not (kind.one_series or kind.by_person) else name
        suggestion = document.file_beside(f"-{ending}{kind.suffixes[0]}")
        check_options(study, suggestion, options)
        kinds = f"{kind.title.partition(' (')[0]} (*{kind.suffixes[0]})"
        out = choose_target(self, "Export", suggestion, kinds)
        if out is None:
            raise Cancelled
        # The chooser asked only about `out`.
        others = [file for file in planned_files(study, out, options) if file != out]
        existing = [file.name for file in others if file.exists()]
        if existing and not confirm(self, f"This replaces {_listed(existing)}.", "Replace"):
            raise Cancelled
        set_preference("export", name)

        def done(result: Exported) -> None:
            saved = f"Saved {_listed([file.name for file in result.files])} in {out.parent}."
            tell(window, "\n\n".join([saved, *result.notes]))

        def write(progress: Progress) -> Exported:
            return export(study, out, options, progress, path)

        run_with_progress(window, "Exporting", write, done, engine=kind.holds_labels)


def _listed(names: Sequence[str]) -> str:
    return names[0] + (f" and {counted(len(names) - 1, 'more file')}" if len(names) > 1 else "")
