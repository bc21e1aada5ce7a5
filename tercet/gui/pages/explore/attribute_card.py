"""One attribute: its curve or map, the frames at its ends, and what can be done with it."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from tercet.gui.document import Document
from tercet.gui.pages.explore.ends import End
from tercet.gui.pages.explore.naming import NamingDialog
from tercet.gui.plots.label_plot import LabelPlot
from tercet.gui.plots.thumbnail_map import HINT, ThumbnailMap
from tercet.gui.widgets.parts import button, column, row, shortened, text, tooltip
from tercet.words import counted
from tercet.workflow.results.attributes import GAP_WARNING, Attributes, with_named_attribute


class AttributeCard(QFrame):
    def __init__(self, document: Document, attribute: int, is_map: bool) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._document, self._attribute = document, attribute
        self._found: Attributes | None = None
        self._named: int | None = None
        self.is_map = is_map
        self.title, self.share = text(role="strong", wrap=False), text(role="muted", wrap=False)
        self.share.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.plot = ThumbnailMap() if is_map else LabelPlot()
        self.plot.setMinimumHeight(300 if is_map else 110)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setToolTip(tooltip(HINT) if is_map else "")
        self._count = 2 if is_map else 4
        titles = ("Left", "Right", "Bottom", "Top") if is_map else ("Lowest", "Highest")
        self.ends = [End(document, title, self._count) for title in titles]
        self.name_button = button("Name it…", self._name)
        self.label_button = button("See its label", lambda: self._open("Review"))
        self.refine_button = button("Refine it", lambda: self._open("Annotate"))
        actions = (self.name_button, self.label_button, self.refine_button)
        heading = row(self.title, self.share, *actions, grow=self.share)
        pairs = (row(*self.ends[at : at + 2], spacing=24) for at in range(0, len(titles), 2))
        self.warning = text(GAP_WARNING, "bad")
        self.setLayout(
            column(heading, self.warning, self.plot, *pairs, spacing=4, margin=12, grow=self.plot)
        )

    def show_attribute(self, found: Attributes, named: int | None) -> None:
        """`named` is the construct that it has become."""
        path, study, attribute = self._document.path, self._document.study, self._attribute
        self._found, self._named, points = found, named, found.maps[attribute]
        name, count = found.names[attribute], found.counts[attribute]
        self.title.setText(
            name if named is None else f"{name}: {shortened(study.constructs[named].name, 30)}"
        )
        self.share.setText(f"{counted(count, 'answer')} ({count / len(found.answers):.0%})")
        self.warning.setVisible(attribute in found.gapped)
        self.plot.setAccessibleName(name)
        if isinstance(self.plot, ThumbnailMap):
            self.plot.show_map(path, study, points)
        else:
            self.plot.show_label(study, None, {name: points[:, 0]}, first_colour=attribute)
        sides = (found.ends(attribute, self._count, axis) for axis in range(len(self.ends) // 2))
        for end, items in zip(self.ends, (side for pair in sides for side in pair), strict=True):
            end.show_items(items)
        can_name = points.shape[1] == 1 and found.method == "groups"
        self.name_button.setVisible(can_name and named is None)
        self.name_button.setEnabled(count > 0)
        for each in (self.label_button, self.refine_button):
            each.setVisible(can_name and named is not None)

    def _name(self) -> None:
        if self._found:
            NamingDialog(self._document, self._found, self._attribute).open()

    def _open(self, page: str) -> None:
        """The construct first takes in the answers that have followed the attribute since."""
        found, named, document = self._found, self._named, self._document
        if found is None or named is None:
            return
        construct = document.study.constructs[named]
        if document.apply(lambda old: with_named_attribute(old, found, self._attribute, construct)):
            document.choose_construct(named)
            document.page_wanted.emit(page)
