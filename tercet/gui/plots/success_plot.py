"""Each annotator's success against how clear the question was."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt

from tercet.gui.plots.plot import Plot
from tercet.gui.widgets.controls import shortened
from tercet.gui.widgets.theme import Colours
from tercet.workflow.lab.quality import Person

_SYMBOLS = "ostd+x"


class SuccessPlot(Plot):
    def __init__(self, fixed: Colours | None = None) -> None:
        super().__init__("Success against difficulty", fixed)
        self._people: Sequence[Person] = ()
        self._named: Sequence[Person] = ()
        ticks = [(share / 100, f"{share}%") for share in range(0, 101, 25)]
        self.plotItem.getAxis("left").setTicks([ticks])

    def show_people(self, people: Sequence[Person], named: Sequence[Person]) -> None:
        """The `named` get a colour and a place in the legend. The others are grey."""
        self._people = [person for person in people if len(person.success[0])]
        self._named = [person for person in named if person in self._people][: len(_SYMBOLS)]
        self.redraw()

    def redraw(self) -> None:
        self.plotItem.clear()
        dashed = pg.mkPen(self.colours.faint, style=Qt.PenStyle.DashLine)
        self.addItem(pg.InfiniteLine(0.5, angle=0, pen=dashed))
        busiest = sorted(self._people, key=lambda person: -person.n_answers)[:30]
        for person in busiest:
            if person not in self._named:
                self.plot(*person.success, pen=self.pen(self.colours.border, 1))
        curves = {}
        for person, colour, symbol in zip(self._named, self.colours.series, _SYMBOLS, strict=False):
            style = self.marked_line(colour, symbol)
            curves[shortened(person.name, 24)] = self.plot(*person.success, **style)
        self.name_curves(curves, offset=(-4, -4))
        widest = max((person.success[0].max() for person in self._people), default=2)
        lowest = min([0.25, *(person.success[1].min() for person in self._people)])
        self.plotItem.setRange(xRange=(0, 1.3 * widest), yRange=(lowest - 0.05, 1.03), padding=0)
        self.title_axis("left", "Agrees with the label")
        self.title_axis("bottom", "How clear the question was (in SDs of the label)")
