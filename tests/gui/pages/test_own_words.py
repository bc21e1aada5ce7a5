import csv
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QLineEdit, QWidget

from tercet.gui.actions.wording_dialog import edit_wording
from tercet.gui.pages.annotator_mode import AnnotatorMode
from tercet.io.study.file import read_study
from tercet.study import Kind
from tercet.workflow.sitting.phrases import own_words
from tests.io.media.timecode import BEEPS

Key = Qt.Key
HEBREW = str.maketrans("abcdefghijklmnopqrstuvwxyz", "אבגדהוזחטיךכלםמןנסעףפץצקרש")


def translated(english):
    parts = re.split(r"(\{\w+\})", english)
    return "".join(p if p.startswith("{") else p.lower().translate(HEBREW) for p in parts)


def rewrite(table, change):
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"yours": change(row["english"])} for row in csv.DictReader(file)]
    with table.open("w", encoding="utf-16", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def texts_of(page):
    for widget in [page, *page.findChildren(QWidget)]:
        if widget.isVisible():
            yield from (widget.accessibleName(), widget.accessibleDescription())
            yield re.sub("</?qt>", "", widget.toolTip())
            if isinstance(widget, QLabel | QAbstractButton):
                yield widget.text()
            if isinstance(widget, QLineEdit):
                yield widget.placeholderText()
            if isinstance(widget, QComboBox):
                yield from map(widget.itemText, range(widget.count()))


@pytest.mark.parametrize(
    ("task", "clips"), [("mixed", 0), ("rankings+triplets", 0.2), ("pairs", 0.2)]
)
def test_a_whole_sitting_has_no_english(
    task, clips, command, open_window, press, qtbot, clock, monkeypatch, tmp_path
):
    monkeypatch.setattr("tercet.gui.questions.items_view.PAUSE_MS", 0)
    path, table, seen = tmp_path / "s.h5", tmp_path / "words.csv", set()
    words = ("--construct", "עוררות", "--low", "רגוע", "--high", "נרגש", "--questions", task)
    command("new", path, BEEPS / "plain.mp4", "--rate", 8, "--clips", clips, *words)
    command("add", path, "--construct", "כאב")
    command("set", path, "practice=2", "block=6", "quota=14", "sort_size=6", "examples=shown")
    command("example", path, "--construct", "עוררות", "--at", 1, "--value", 0)
    command("wording", path, "--save", table)
    rewrite(table, translated)
    assert command("wording", path, "--load", table)[0] == 0
    draw = QPainter.drawText
    monkeypatch.setattr(QPainter, "drawText", lambda *given: (seen.add(given[-1]), draw(*given)))
    window = open_window(path)
    window.start_annotator_mode()
    mode, kinds = window.findChild(AnnotatorMode), set()

    def look(*keys):
        for key in (*keys, None):
            mode.grab()
            seen.update(texts_of(mode))
            if key is not None:
                press(key)

    seen.clear()  # of the lead's own pages
    look(Key.Key_Return, "7", Key.Key_Return)
    assert mode.interlude.layoutDirection() == Qt.LayoutDirection.RightToLeft
    while (sitting := mode._sitting).session.n_mine < 14:
        if sitting.interlude or mode.panel.go_on.isVisible():
            look(Key.Key_Return)
            continue
        kinds.add(kind := sitting.session.question.kind)
        look(*[Key.Key_Down] * bool(clips))  # too soon
        qtbot.waitUntil(lambda: getattr(mode.panel.view, "ready", True), timeout=20_000)
        keys = {Kind.SORT: [Key.Key_Space, *"112233", Key.Key_Return], Kind.RANKING: [*"123"]}
        look(*keys.get(kind, [Key.Key_Space, Key.Key_Left]))
        if sitting.session.n_mine == 1 and not sitting.interlude:
            look(Key.Key_Escape, Key.Key_Escape)
    look()
    assert len(kinds) == {"mixed": 3, "pairs": 1}.get(task, 2)
    assert len(seen) > 30
    assert not [each for each in seen if re.search("[A-Za-z]{2}", each)]


def test_wording_is_typed_saved_and_reused_and_survives_a_merge(
    demo_path, command, open_window, pick, tmp_path
):
    command("pack", demo_path, "away", "--out", tmp_path / "away")
    window = open_window(demo_path)
    edit_wording(window.document)
    dialog = QApplication.activeModalWidget()
    dialog.yours.setPlainText("Ist die Referenz in {Konstrukt} eher wie A oder B?")
    dialog.action.click()
    assert "{Konstrukt}, which Tercet cannot fill in" in dialog.problem.text()
    dialog.yours.setPlainText(german := "=Ist {construct} {0.__class__} eher wie A oder B?")
    pick(tmp_path / "words.csv")
    dialog.keep.click()
    dialog.action.click()
    page = window.workspace.show_page("Annotate")
    page._start("one")
    assert page.panel.title.text() == "=Ist brightness {0.__class__} eher wie A oder B?"
    window.close()

    command("merge", demo_path, tmp_path / "away")
    command("new", tmp_path / "other.h5", demo_path.with_suffix(".mp4"))
    command("wording", tmp_path / "other.h5", "--load", tmp_path / "words.csv")
    for path in (demo_path, tmp_path / "other.h5"):
        assert {k: v for k, v in own_words(read_study(path)).items() if v} == {"triplet": german}
    rewrite(tmp_path / "words.csv", str.upper)
    assert "already exists" in command("wording", demo_path, "--save", tmp_path / "words.csv")[2]
