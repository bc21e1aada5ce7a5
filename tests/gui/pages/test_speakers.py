"""A conversation in the real window, from New study to what is played, reviewed and exported."""

import csv

import numpy as np
import pytest
import soundfile
from praatio import textgrid
from pympi import Eaf
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QComboBox

from tercet.gui.actions.export_dialog import ExportDialog
from tercet.gui.actions.settings_dialog import edit_settings
from tercet.gui.plots.timeline import Timeline
from tercet.io.study.file import read_study
from tercet.study import Kind, Study, Video, blank_answers, joined
from tercet.workflow.sources.items import sampled_items

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
RATE, OFFSET_S = 16_000, 1.5
TURNS = {
    "A": [(2.0, 2.6, "one"), (4.0, 4.9, 'a "two"'), (7.0, 7.5, "three")],
    "B": [(2.4, 3.1, "four"), (5.5, 6.0, "fünf"), (7.0, 7.8, "six")],
}
RANGES = [turn[:2] for turns in TURNS.values() for turn in turns]
TRUTH = np.array([3, 0, 5, 1, 4, 2])


@pytest.fixture
def conversation(tmp_path):
    """Each microphone has its own noise all the time, so any piece of it can be placed."""
    noise = np.random.default_rng(1).normal(0, 0.3, (9 * RATE, 2))
    sound = np.column_stack([np.convolve(each, np.hanning(12) / 6, "same") for each in noise.T])
    soundfile.write(tmp_path / "talk.wav", sound, RATE)
    file = Eaf()
    file.add_linked_file("talk.wav", mimetype="audio/x-wav", time_origin=int(1000 * OFFSET_S))
    for speaker, turns in (*TURNS.items(), ("noise", [(3.0, 4.0, "door")])):
        file.add_tier(speaker)
        for *times, text in turns:
            file.add_annotation(speaker, *(round(1000 * (t - OFFSET_S)) for t in times), text)
    file.to_file(str(tmp_path / "talk.eaf"))
    return sound


def placed(card, sound):
    """The channel, start and end of the piece of `sound` that was played."""
    heard = np.frombuffer(card.data, np.int16)[:: card.channels * 48_000 // RATE].astype(float)
    spectrum = np.fft.rfft(heard, len(sound)).conj()[:, None]
    likeness = np.fft.irfft(np.fft.rfft(sound, axis=0) * spectrum, axis=0)
    start, channel = np.unravel_index(likeness.argmax(), likeness.shape)
    assert np.corrcoef(heard, sound[start : start + len(heard), channel])[0, 1] > 0.9
    return channel, start / RATE, (start + len(heard)) / RATE


def with_simulated_pairs(study):
    study, (person,) = study.with_annotators(["simulated"])
    pairs = np.array([(a, b) for a in range(6) for b in range(6) if a != b] * 3)
    rows = blank_answers(len(pairs))
    rows["annotator"], rows["kind"], (rows["left"], rows["right"]) = person, Kind.PAIR, pairs.T
    rows["choice"] = TRUTH[pairs[:, 0]] < TRUTH[pairs[:, 1]]
    return study.with_answers(rows)


def test_a_conversation_from_an_elan_file_to_a_textgrid(
    conversation, open_window, pick, settle, clock, qtbot, read_message, tmp_path, monkeypatch
):
    monkeypatch.setattr("tercet.gui.questions.items_view.PAUSE_MS", 0)
    clock.has_card, window = True, open_window(tmp_path / "talk.wav")
    editor = window.new_study_page.material
    pick(tmp_path / "talk.eaf")
    editor.segments.click()
    settle()
    dialog = QApplication.activeModalWidget()
    qtbot.keyClick(dialog.list, Key.Key_Down)
    qtbot.keyClick(dialog.list, Key.Key_Space)
    dialog.action.click()
    assert "offset of 1.5 s" in read_message()
    for place in (0, 1):
        editor.which.setCurrentIndex(place)
        for _ in range(place + 1):
            qtbot.keyClick(editor.channel, Key.Key_Down)
    window.new_study_page.construct_form.name.setText("warmth")
    window.new_study_page.create_button.click()
    settle()
    document = window.document

    page = window.workspace.show_page("Annotate")
    page._start("one")
    qtbot.waitUntil(lambda: page.panel.view.ready, timeout=30_000)
    for item, card in zip(page.panel.session.question.items, clock.cards, strict=True):
        assert placed(card, conversation) == pytest.approx((item // 3, *RANGES[item]), abs=0.02)

    review = window.workspace.show_page("Review")
    document.save(with_simulated_pairs)
    settle()
    QApplication.processEvents()
    plot, listing = review.plot, review.segments
    assert [name for _, name, _ in plot.rows.names] == ["A", "B"]
    bars = plot.rows.rectangles[-1][1]
    assert np.array([(bar.left(), bar.right()) for bar in bars]) == pytest.approx(np.array(RANGES))
    heights = [bar.center().y() + item // 3 for item, bar in enumerate(bars)]
    assert np.argsort(heights).tolist() == np.argsort(TRUTH).tolist()

    point = plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(7.2, -1.5)))
    qtbot.mouseClick(plot.viewport(), LEFT, pos=point)
    visited = [review.stage.item]
    for key in (Key.Key_Up, Key.Key_Right, Key.Key_Left, Key.Key_Left, Key.Key_Home):
        qtbot.keyClick(plot, key)
        visited.append(review.stage.item)
    assert visited == [5, 2, 5, 2, 4, 0]

    for column, order in ((2, [3, 4, 5, 0, 1, 2]), (3, [2, 5, 0, 4, 3, 1])):
        listing.sortByColumn(column, Qt.SortOrder.DescendingOrder)
        assert listing.model().items.tolist() == order
    listing.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    model = listing.model()
    assert [model.index(1, column).data() for column in (1, 2, 3)] == ["0:05.5", "B", "fünf"]
    with qtbot.waitSignal(review.stage.player.ended, timeout=30_000):
        qtbot.mouseClick(
            listing.viewport(), LEFT, pos=listing.visualRect(model.index(1, 3)).center()
        )
    assert placed(clock.cards[-1], conversation) == pytest.approx((1, 5.5, 6), abs=0.02)

    edit_settings(document)
    dialog = QApplication.activeModalWidget()
    boxes = {box.accessibleName(): box for box in dialog.findChildren(QComboBox)}
    boxes["A segment's text"].setCurrentIndex(1)
    dialog.action.click()
    settle()
    assert read_study(document.path).settings.segment_text == "shown"

    for form, name in (("textgrid", "out.TextGrid"), ("csv", "out.csv")):
        pick(tmp_path / name)
        dialog = ExportDialog(document)
        dialog.format.setCurrentIndex(dialog.format.findData(form))
        dialog.action.click()
        assert f"Saved {name} in" in read_message()
    grid = textgrid.openTextgrid(str(tmp_path / "out.TextGrid"), False)
    assert grid.tierNames == ("A: warmth", "B: warmth", "A: text", "B: text")
    assert [list(map(tuple, tier.entries)) for tier in grid.tiers[2:]] == [*TURNS.values()]
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines()))
    values = [float(entry.label) for tier in grid.tiers[:2] for entry in tier.entries]
    assert values == pytest.approx([float(row["label"]) for row in rows], rel=1e-3)
    assert (rows[4]["speaker"], rows[4]["item"]) == ("B", "fünf")


def test_the_window_asks_for_a_tables_columns_and_unit(
    conversation, open_window, pick, settle, table, qtbot, tmp_path
):
    editor = open_window(tmp_path / "talk.wav").new_study_page.material
    pick(table("von,bis,speaker", [[2000, 2600, "A"], [4000, 4900, "B"]]))
    editor.segments.click()
    settle()
    dialog = QApplication.activeModalWidget()
    dialog.action.click()
    assert "need a start" in dialog.problem.text()
    for name, role in (("von", "start"), ("bis", "end")):
        dialog.roles[name].setCurrentIndex(dialog.roles[name].findData(role))
    dialog.action.click()
    settle()
    QApplication.activeModalWidget().action.click()  # milliseconds
    qtbot.waitUntil(lambda: len(editor.parts) == 2)
    assert [(part.speaker, *part.segments[0][:2]) for part in editor.parts] == [
        ("A", 2, 2.6),
        ("B", 4, 4.9),
    ]


def test_recordings_lie_end_to_end_and_rare_speakers_share_a_row():
    sizes = [3, 1, 3, 3, 2, 3, 3, 1]
    videos = [
        Video(f"v{k}", "audio segments", fingerprint="first" if k < 7 else "second", segments="s")
        for k in range(8)
    ]
    items = joined(*(sampled_items(k, k + 10.0 * np.arange(n), 1) for k, n in enumerate(sizes)))
    timeline = Timeline(Study(videos=tuple(videos), items=items))
    assert timeline.rows.tolist() == [0, 5, 1, 2, 5, 3, 4, 0]
    assert timeline.x[-1] > timeline.ends[:-1].max() == 26.5
    assert [items["video"][timeline.item_at(x, 5)] for x in (1, 13, 99)] == [1, 4, 7]
