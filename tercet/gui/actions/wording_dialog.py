"""Every text that annotators read, beside the lead's own words for it."""

from collections.abc import Mapping

from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTableWidgetItem

from tercet.gui.document import Document
from tercet.gui.widgets.controls import Table, button, text
from tercet.gui.widgets.dialogs import FormDialog, choose_file, choose_target, showing_errors
from tercet.gui.widgets.layouts import row
from tercet.workflow.sitting.phrases import (
    ENGLISH,
    own_words,
    read_phrases,
    with_phrases,
    write_phrases,
)

_ABOUT = "Choose a text, and type your own below, in any language. Words in {braces} are filled in."
_TABLES = "Tables (*.csv *.xlsx)"


def edit_wording(document: Document) -> None:
    WordingDialog(document).open()


class WordingDialog(FormDialog):
    def __init__(self, document: Document) -> None:
        self._document, self._words = document, own_words(document.study)
        self.table = Table("Texts", ("In English", "Yours"))
        self.english, self.yours = text(role="strong"), QPlainTextEdit(tabChangesFocus=True)
        self.yours.setAccessibleName("Your words")
        self.yours.setPlaceholderText("Your words. Leave it empty to keep the English.")
        self.yours.setFixedHeight(80)
        self.english.setMinimumHeight(3 * self.english.fontMetrics().height())
        self.load, self.keep = button("Load…", self._load), button("Save as a table…", self._keep)
        why = text("to translate it elsewhere, or to reuse it.", "muted", wrap=False)
        reuse = row(self.load, self.keep, why, None)
        fields = text(_ABOUT, "muted"), self.table, self.english, self.yours, reuse
        super().__init__(document.window, "Wording", "Save", self._save, *fields)
        self.resize(860, 620)
        self.table.currentCellChanged.connect(self._choose)
        self.yours.textChanged.connect(self._typed)
        self._take({})

    def _take(self, words: Mapping[str, str]) -> None:
        self._words |= words
        self.table.fill([(ENGLISH[key], own) for key, own in self._words.items() if key in ENGLISH])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.selectRow(0)
        self._choose(0)

    def _choose(self, place: int) -> None:
        key = [*ENGLISH][place]
        self.english.setText(ENGLISH[key])
        self.yours.setPlainText(self._words[key])

    def _typed(self) -> None:
        place, words = self.table.currentRow(), self.yours.toPlainText()
        self._words[list(ENGLISH)[place]] = words
        self.table.setItem(place, 1, QTableWidgetItem(words))

    def _save(self) -> None:
        words = {key: self._words[key] for key in ENGLISH}
        self._document.save(lambda study: with_phrases(study, words))

    def _load(self) -> None:
        if file := choose_file(self, "Load a wording", _TABLES):
            with showing_errors(self):
                self._take(read_phrases(file))

    def _keep(self) -> None:
        suggestion = self._document.path.with_name("wording.csv")
        if file := choose_target(self, "Save the wording", suggestion, "Table (*.csv)"):
            with showing_errors(self):
                write_phrases(file, self._words, replace=True)  # the chooser has asked
