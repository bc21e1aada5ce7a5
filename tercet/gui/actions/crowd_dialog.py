"""Making a browser pack, and the list of who is to be paid for one."""

from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from tercet.errors import InputError
from tercet.gui.actions.study_actions import is_sampling
from tercet.gui.document import Document
from tercet.gui.widgets.controls import choices, text
from tercet.gui.widgets.dialogs import FormDialog, choose_folder, choose_target, confirm, tell
from tercet.gui.widgets.layouts import form
from tercet.gui.widgets.number_field import NumberField, WholeNumberField
from tercet.gui.widgets.progress import run_with_progress
from tercet.progress import Cancelled
from tercet.workflow.browser.round_plan import MAX_PEOPLE, MAX_QUESTIONS, check_round
from tercet.workflow.browser.writing import RoundDesign, RoundDraft, Written
from tercet.workflow.lab.paying import owes_bonuses, write_pay_lists
from tercet.workflow.setup.settings import with_settings

_WAYS = (
    ("file", "As a file that each person sends you"),
    ("prolific", "Through JATOS, from Prolific"),
    ("jatos", "Through JATOS, without Prolific"),
)


def make_browser_pack(document: Document) -> None:
    if not is_sampling(document):
        CrowdDialog(document).open()


class CrowdDialog(FormDialog):
    def __init__(self, document: Document) -> None:
        self._document, study = document, document.study
        self.people = WholeNumberField(minimum=1, maximum=MAX_PEOPLE, value=10)
        self.questions = WholeNumberField(minimum=1, maximum=MAX_QUESTIONS, value=200, step=50)
        self.way, self.send_to = choices(_WAYS), QLineEdit(study.settings.send_to)
        self.send_to.setPlaceholderText("Your name or e-mail address")
        self.completion = QLineEdit(placeholderText="https://…  (from your study on Prolific)")
        self._fields = form(
            ("People", self.people),
            ("Questions for each", self.questions),
            ("Answers come back", self.way),
            ("Files go to", self.send_to),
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
        self._fields.setRowVisible(self.completion, self.way.currentData() == "prolific")

    def _start(self) -> None:
        document, window, way = self._document, self._document.window, self.way.currentData()
        size = self.people.value(), self.questions.value()
        address = self.completion.text().strip() if way == "prolific" else ""
        if way == "prolific" and not address:
            raise InputError("Give the completion address, or nobody can finish on Prolific.")
        check_round(document.path, document.study, document.construct, *size)  # before the chooser
        if (parent := choose_folder(window, "Where should the pack go?")) is None:
            raise Cancelled
        folders = (parent / f"{document.path.stem}-round-{number}" for number in count(1))
        folder = next(each for each in folders if not each.exists())
        design = RoundDesign(folder, *size, document.construct, way != "file", address)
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

    def written(files: list[Path]) -> None:
        lines = [f"{files[0].name} says who did how much, and whose answers were flagged."]
        lines += [f"{file.name} is for pasting into Prolific." for file in files[1:]]
        tell(window, "\n\n".join(lines))

    def save(wage: float) -> None:
        suggestion = document.path.with_name(f"{document.path.stem}-participants.csv")
        if path := choose_target(window, "Save the list", suggestion, "Table (*.csv)"):
            work = partial(write_pay_lists, path, study, wage, True)
            run_with_progress(window, "Checking everyone's answers", work, written, engine=True)

    if not owes_bonuses(study):
        save(0.0)
        return
    wage = NumberField(maximum=1000)
    about = text("Some people did not finish. With a wage, they get a bonus for their time.")
    fields = about, form(("Wage for an hour", wage))
    FormDialog(window, "Who to pay", "Save the list…", lambda: save(wage.value()), *fields).open()
