"""Making a browser pack, and the list of who is to be paid for one."""

from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QSpinBox

from tercet.gui.actions.study_actions import is_sampling
from tercet.gui.document import Document
from tercet.gui.widgets.controls import choices, text
from tercet.gui.widgets.dialogs import FormDialog, choose_folder, choose_target, confirm, tell
from tercet.gui.widgets.layouts import form
from tercet.gui.widgets.progress import run_with_progress
from tercet.progress import Cancelled
from tercet.workflow.browser.round_plan import MAX_PEOPLE, MAX_QUESTIONS, check_round
from tercet.workflow.browser.writing import RoundDesign, RoundDraft, Written
from tercet.workflow.lab.findings import examine_all
from tercet.workflow.lab.rounds import write_pay_list
from tercet.workflow.setup.settings import with_settings

_WAYS = ((False, "As a file that each person sends you"), (True, "Through JATOS, as with Prolific"))


def make_browser_pack(document: Document) -> None:
    if not is_sampling(document):
        CrowdDialog(document).open()


class CrowdDialog(FormDialog):
    def __init__(self, document: Document) -> None:
        self._document, study = document, document.study
        self.people = QSpinBox(minimum=1, maximum=MAX_PEOPLE, value=10)
        self.questions = QSpinBox(minimum=1, maximum=MAX_QUESTIONS, value=200, singleStep=50)
        self.way, self.send_to = choices(_WAYS), QLineEdit(study.settings.send_to)
        self.send_to.setPlaceholderText("Your name or e-mail address")
        self.completion = QLineEdit(placeholderText="https://…  (you can also set it in JATOS)")
        self._fields = form(
            ("People", self.people),
            ("Questions for each", self.questions),
            ("Answers come back", self.way),
            ("Send it to", self.send_to),
            ("Completion address", self.completion),
        )
        about = (
            f"A round of questions about {study.constructs[document.construct].name}, with nothing "
            "to install. Import one round before you make the next, so that it can ask where the "
            "label is least sure. A consent text goes in the study's settings."
        )
        parts = text(about, "muted"), self._fields
        super().__init__(
            document.window, "Make a browser pack", "Choose a place…", self._start, *parts
        )
        self.setMinimumWidth(560)
        self.way.currentIndexChanged.connect(self._show_what_applies)
        self._show_what_applies()

    def _show_what_applies(self) -> None:
        self._fields.setRowVisible(self.completion, self.way.currentData())
        self._fields.setRowVisible(self.send_to, not self.way.currentData())

    def _start(self) -> None:
        document, window, on_jatos = self._document, self._document.window, self.way.currentData()
        size = self.people.value(), self.questions.value()
        address = self.completion.text().strip() if on_jatos else ""
        check_round(document.path, document.study, document.construct, *size)  # before the chooser
        if (parent := choose_folder(window, "Where should the pack go?")) is None:
            raise Cancelled
        folders = (parent / f"{document.path.stem}-round-{number}" for number in count(1))
        folder = next(each for each in folders if not each.exists())
        design = RoundDesign(folder, *size, document.construct, on_jatos, address)
        document.store.update(lambda study: with_settings(study, send_to=self.send_to.text()))

        def written(result: Written) -> None:
            document.reload()
            tell(window, "\n\n".join(result.steps))

        def drafted(draft: RoundDraft) -> None:
            if confirm(window, draft.contents, "Write the pack"):
                run_with_progress(window, "Writing the pack", draft.write, written)

        work = partial(RoundDraft, document.store, design)
        run_with_progress(window, "Choosing the questions", work, drafted, engine=True)


def save_pay_list(document: Document) -> None:
    study, window = document.study, document.window
    suggestion: Path = document.path.with_name(f"{document.path.stem}-participants.csv")
    if path := choose_target(window, "Save the list", suggestion, "Table (*.csv)"):
        run_with_progress(
            window,
            "Checking everyone's answers",
            lambda done: write_pay_list(path, study, examine_all(study, done), replace=True),
            lambda _: tell(window, f"{path.name} says who finished, and who failed the checks."),
            engine=True,
        )
