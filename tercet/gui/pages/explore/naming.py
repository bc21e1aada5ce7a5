"""Give an attribute a name, which makes it a construct with a label of its own."""

from PySide6.QtWidgets import QCheckBox

from tercet.gui.document import Document
from tercet.gui.pages.explore.ends import End
from tercet.gui.widgets.construct_form import ConstructForm
from tercet.gui.widgets.dialogs import FormDialog
from tercet.gui.widgets.parts import row, text
from tercet.words import counted
from tercet.workflow.results.attributes import Attributes, with_named_attribute

_SHOWN = 3


class NamingDialog(FormDialog):
    def __init__(self, document: Document, found: Attributes, attribute: int) -> None:
        self.fields, self.flip = (
            ConstructForm(("triplets", "sorts", "mixed")),
            QCheckBox("Swap low and high"),
        )
        self._ends = [End(document, title, _SHOWN) for title in ("Low", "High")]
        self._items = found.ends(attribute, _SHOWN)

        def submit() -> None:
            construct, flip = self.fields.construct(), self.flip.isChecked()
            document.save(lambda old: with_named_attribute(old, found, attribute, construct, flip))

        answers = counted(found.counts[attribute], "answer")
        note = text(
            f"It becomes a construct whose label rests on the {answers} that followed it. "
            "You can export that label, or refine it with more questions.",
            "muted",
        )
        title, ends = f"Name {found.names[attribute].lower()}", row(*self._ends, spacing=24)
        super().__init__(
            document.window, title, "Name it", submit, ends, self.flip, self.fields, note
        )
        self.setMinimumWidth(680)
        self.flip.toggled.connect(self._show_ends)
        self._show_ends()
        self.fields.setFocus()

    def _show_ends(self) -> None:
        order = -1 if self.flip.isChecked() else 1
        for end, items in zip(self._ends, self._items[::order], strict=True):
            end.show_items(items)
