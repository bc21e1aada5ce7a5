"""Writing the next questions as a Mechanical Turk batch."""

from itertools import count

from PySide6.QtWidgets import QLineEdit, QSpinBox

from tercet.gui.actions.study_actions import is_sampling
from tercet.gui.document import Document
from tercet.gui.widgets.dialogs import FormDialog, choose_folder, tell
from tercet.gui.widgets.parts import form, text
from tercet.gui.widgets.progress import run_with_progress
from tercet.progress import Cancelled
from tercet.workflow.exchange.crowd import MAX_QUESTIONS, Batch, check_batch, write_batch


def write_crowd_batch(document: Document) -> None:
    window, path = document.window, document.path
    construct = document.study.constructs[document.construct].name
    questions = QSpinBox(minimum=1, maximum=MAX_QUESTIONS, value=500, singleStep=100)
    url = QLineEdit(placeholderText="https://…  (you can also fill it in later)")

    def written(batch: Batch) -> None:
        tell(window, "\n\n".join(["\n".join(batch.lines()), *batch.notes]))

    def start() -> None:
        study, n_questions, address = document.study, questions.value(), url.text()
        check_batch(path, study, document.construct, n_questions, address)
        parent = choose_folder(window, "Where should the batch go?")
        if parent is None:
            raise Cancelled
        folders = (parent / f"{path.stem}-batch-{number}" for number in count(1))
        folder = next(folder for folder in folders if not folder.exists())
        run_with_progress(
            window,
            "Writing the batch",
            lambda done: write_batch(path, study, folder, n_questions, address, construct, done),
            written,
            engine=True,
        )

    about = (
        f"A folder with the next questions about {construct}, their pictures and a page for "
        "Mechanical Turk. Import each batch's results before you write the next, so that it can "
        "ask where the label is least sure."
    )
    if not is_sampling(document):
        fields = form(("Questions", questions), ("Pictures' web address", url))
        title = "Write a Mechanical Turk batch"
        FormDialog(window, title, "Choose a place…", start, text(about, "muted"), fields).open()
