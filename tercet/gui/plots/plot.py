"""The base of every plot: the theme's colours, and no behaviour that a page did not ask for."""

import html
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPen

from tercet.gui.widgets.theme import Colours, colours

_FIGURE_DENSITY = 1.5  # a compromise between an SVG and a PNG, which has twice the pixels

pg.setConfigOption("antialias", True)


class Plot(pg.PlotWidget):
    """Subclasses draw in `redraw`, from `self.colours`. It runs again when the theme changes."""

    def __init__(self, name: str, fixed: Colours | None = None, **options: Any) -> None:
        """`fixed` keeps one theme, for a figure that is saved to a file."""
        super().__init__(enableMenu=False, **options)
        self.colours = fixed or colours()
        self._follows_theme = fixed is None
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.layout.setContentsMargins(8, 8, 16, 4)
        self._colour_frame()

    def redraw(self) -> None:
        """Draw the data again in the current colours."""

    def pen(self, colour: str, width: float = 2) -> QPen:
        """A pen that looks equally wide at any pixel density. Qt counts in device pixels."""
        density = self.devicePixelRatioF() if self._follows_theme else _FIGURE_DENSITY
        return pg.mkPen(colour, width=width * density)

    def marked_line(self, colour: str, symbol: str) -> dict[str, Any]:
        """The options of `plot` for a line with a symbol at each point."""
        symbols = {"symbol": symbol, "symbolSize": 7, "symbolBrush": colour, "symbolPen": None}
        return {"pen": self.pen(colour), **symbols}

    def title_axis(self, side: str, words: str) -> None:
        axis = self.plotItem.getAxis(side)
        axis.enableAutoSIPrefix(False)
        axis.setLabel(html.escape(words), color=self.colours.muted)

    def name_curves(self, curves: dict[str, Any], offset: tuple[int, int] = (-4, 1)) -> None:
        """Show a legend of just these curves; none hides it."""
        legend = self.plotItem.addLegend(offset=offset, verSpacing=-6)
        legend.clear()
        legend.setEnabled(False)  # a click on it would hide a curve
        legend.setLabelTextColor(self.colours.text)
        legend.setBrush(pg.mkBrush(f"{self.colours.surface}c0"))
        for name, curve in curves.items():
            legend.addItem(curve, html.escape(name))
        legend.setVisible(bool(curves))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # Qt sends these while the base class is still being built, too.
        if self.__dict__.get("_follows_theme") and self.colours is not colours():
            self.colours = colours()
            self._colour_frame()
            self.redraw()

    def _colour_frame(self) -> None:
        self.setBackground(self.colours.surface)
        for side in ("left", "bottom"):
            axis = self.plotItem.getAxis(side)
            axis.setPen(self.colours.faint)
            axis.setTextPen(self.colours.muted)
            axis.setStyle(
                tickLength=4, maxTickLevel=0, tickTextOffset=5, hideOverlappingLabels=False
            )
