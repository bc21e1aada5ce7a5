"""When answering pauses, the window shows the figures that an export has."""

import threading

from PySide6.QtCore import Qt

import tercet
from tercet.gui import document as document_module
from tercet.gui.widgets.jobs import Job
from tercet.workflow.results.effort import figure_in_words, stopping_advice


def as_exported(path):
    study = tercet.open(path)
    label = study.label()
    _, verdict, advice = stopping_advice(study.records, label)
    return label.precision, figure_in_words(label.reliability), verdict, advice


def as_shown(page):
    card, precision = page.card, page.document.label.precision
    return precision, card.reliability.value.text(), card.verdict.text(), card.advice.text()


def test_the_verdict_is_the_exports_on_opening_and_in_a_pause(
    answered, open_window, press, settle, qtbot, monkeypatch
):
    window = open_window(answered)
    page, document = window.workspace.show_page("Annotate"), window.document
    assert as_shown(page) == (exported := as_exported(answered))
    press("annotator 1", Qt.Key.Key_Return)
    settle()
    assert as_shown(page) == exported
    monkeypatch.setattr(document_module, "PAUSE_S", 600)
    press(Qt.Key.Key_Left)
    settle()
    assert page.card.verdict.text() == "Probably good enough"
    monkeypatch.setattr(document_module, "PAUSE_S", 0.01)
    press(Qt.Key.Key_Left)
    qtbot.waitUntil(lambda: document.label_is_final, timeout=60_000)
    assert as_shown(page) == as_exported(answered)
    assert page.card.verdict.text() == "Good enough"


def test_an_answer_or_another_job_does_not_wait_for_the_final_fit(
    annotating, press, settle, qtbot, monkeypatch
):
    document, started, over = annotating.document, [], threading.Event()

    def endless(study, construct, method, progress):
        started.append(len(study.answers))
        while not over.wait(0.001):
            progress(0.5)
        return document.label

    settle()
    monkeypatch.setattr(document_module, "fit_label", endless)
    monkeypatch.setattr(document_module, "PAUSE_S", 0)
    try:
        for count in (1, 2):
            press(Qt.Key.Key_Left)
            qtbot.waitUntil(lambda count=count: count in started, timeout=60_000)
            qtbot.waitUntil(lambda count=count: len(document.label.fit.data) == count)
        n_starts, done = len(started), []
        Job(document, lambda _: "other", done.append, engine=True)
        qtbot.waitUntil(lambda: bool(done) and len(started) > n_starts)
    finally:
        over.set()


def test_the_study_page_knows_each_constructs_direction(bare, command, table, open_window, settle):
    path = bare(6, "--construct", "first", "--construct", "second", "--construct", "third")
    pairs = [[more, less, who] for more in range(6) for less in range(more) for who in "abc"]
    for name in ("first", "second"):
        command("import", path, table("more,less,annotator", pairs), "--construct", name)
    constructs = open_window(path).workspace.show_page("Study").constructs
    settle()
    shown = [constructs.item(row, 4).text() for row in range(3)]
    assert shown == ["From answers", "From answers", "Unknown"]
