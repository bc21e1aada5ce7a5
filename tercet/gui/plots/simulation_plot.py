"""A simulation's results: correlation against answers, or the paper's Figure 3."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from tercet.arrays import Floats
from tercet.gui.plots.figures import lay_out
from tercet.gui.plots.plot import Plot
from tercet.gui.widgets.application import application
from tercet.gui.widgets.controls import shortened
from tercet.gui.widgets.theme import LIGHT, Colours
from tercet.workflow.evaluation.simulating import Series, Simulation

VIEWS = {"rho": "Correlation with the truth", "mse": "Mean squared error"}

_SYMBOLS = ("o", "s", "t1", "d", "t", "+", "star", "p")
_MOST_PANELS = 24
_PANEL_SIZE = (440, 300)
_LEAST_ERROR = 1e-9  # the least error drawn, since a log scale cannot show 0


class _RoundAxis(pg.AxisItem):
    """A log scale with ticks at round numbers. For a correlation, the log is that of 1 − ρ."""

    def __init__(self, side: str, of_correlation: bool = False) -> None:
        super().__init__(side)
        self._of_correlation = of_correlation

    def tickValues(self, minVal: float, maxVal: float, size: float) -> Any:
        sign = -1 if self._of_correlation else 1
        low, high = sorted((sign * minVal, sign * maxVal))
        room = size / (28 if self.orientation == "left" else 52)
        for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
            decades = np.arange(math.floor(low), math.ceil(high) + 1)
            ticks = (decades[:, None] + np.log10(digits)).ravel()
            ticks = ticks[(ticks >= low) & (ticks <= high)]
            if len(ticks) <= 0.8 * room:
                break
        return [(1, (sign * ticks).tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._of_correlation:
            return [f"{1 - 10**-value:.9f}".rstrip("0").rstrip(".") for value in values]
        return [f"{10**value:,.9f}".rstrip("0").rstrip(".") for value in values]


class SimulationPlot(Plot):
    """A panel for each signal and noise. Lines are the middle run, or the mean for errors."""

    def __init__(self, fixed: Colours | None = None) -> None:
        super().__init__("Simulated results", fixed)
        self.simulation: Simulation | None = None
        self.view = "rho"
        self._only: Series | None = None
        self.panels: list[pg.PlotItem] = []
        self._grid = pg.GraphicsLayout()
        self.setCentralItem(self._grid)

    def show_results(self, simulation: Simulation, view: str, only: Series | None = None) -> None:
        """Show every panel or, with `only`, just the one that holds that line."""
        self.simulation, self.view, self._only = simulation, view, only
        self.redraw()

    def redraw(self) -> None:
        self._grid.clear()
        self.panels = []
        if self.simulation is None:
            return
        panels = [
            (title, lines)
            for title, lines in arranged(self.simulation.series).items()
            if self._only in (None, *lines.values())
        ][:_MOST_PANELS]
        columns = _columns(len(panels))
        legends: dict[tuple[str, ...], list[pg.PlotDataItem]] = {}
        for index, (title, lines) in enumerate(panels):
            panel = self._panel(title, *divmod(index, columns))
            curves = [self._draw(panel, line, place) for place, line in enumerate(lines.values())]
            if self.view == "rho":
                self._mark_target(panel, self.simulation.plan.target)
            legends.setdefault(tuple(lines), curves)
        for place, (names, curves) in enumerate(legends.items()):
            self._add_legend(dict(zip(names, curves, strict=True)), len(panels) + place, columns)

    def _add_legend(self, curves: dict[str, pg.PlotDataItem], row: int, columns: int) -> None:
        """Put a legend under the panels, where it hides no line."""
        across = min(len(curves), 2 * columns if max(map(len, curves)) > 16 else 4 * columns)
        legend = pg.LegendItem(
            labelTextColor=self.colours.text, colCount=across, horSpacing=12, verSpacing=-4
        )
        for name, curve in curves.items():
            legend.addItem(curve, html.escape(name))
        legend.setEnabled(False)  # a click on it would hide a line
        legend.setMaximumSize(legend.geometry().size())
        self._grid.addItem(legend, row, 0, colspan=columns)
        self._grid.layout.setAlignment(legend, Qt.AlignmentFlag.AlignHCenter)

    def _panel(self, title: str, row: int, column: int) -> pg.PlotItem:
        by_rho = self.view == "rho"
        axes = {"left": _RoundAxis("left", by_rho), "bottom": _RoundAxis("bottom")}
        panel = self._grid.addPlot(row, column, axisItems=axes, enableMenu=False)
        panel.hideButtons()
        panel.setMouseEnabled(False, False)
        panel.showGrid(True, True, 0.12)
        if self._only is None:
            panel.setTitle(html.escape(title), color=self.colours.text, size="10pt")
        self.plotItem = panel  # the one that the base class's methods work on
        self._colour_frame()
        self.title_axis("left", "Correlation" if by_rho else "MSE")
        self.title_axis("bottom", "Answers" if by_rho else "Answers, in % of all triplets")
        self.panels.append(panel)
        return panel

    def _draw(self, panel: pg.PlotItem, series: Series, place: int) -> pg.PlotDataItem:
        palette = (self.colours.accent, *self.colours.series)
        colour = palette[place % len(palette)]
        x, middle, low, high = self._coordinates(series)
        edges = pg.PlotCurveItem(x, low), pg.PlotCurveItem(x, high)
        panel.addItem(pg.FillBetweenItem(*edges, brush=f"{colour}20"))
        style = self.marked_line(colour, _SYMBOLS[place % len(_SYMBOLS)])
        return panel.plot(x, middle, antialias=True, **style)

    def _coordinates(self, series: Series) -> tuple[Floats, ...]:
        """x, the line, and its band: from the worst run to the best, or one SD each way."""
        if self.view == "rho":
            heights = -np.log10(
                (1 - np.quantile(series.rho, [0.5, 0, 1], axis=0)).clip(_LEAST_ERROR)
            )
            return np.log10(series.answers), *heights
        mean, sd = series.mse.mean(axis=0), np.nan_to_num(series.mse_sd)
        errors = np.clip([mean, np.maximum(mean - sd, mean / 10), mean + sd], _LEAST_ERROR, None)
        return np.log10(100 * series.fractions), *np.log10(errors)

    def _mark_target(self, panel: pg.PlotItem, target: float) -> None:
        pen = pg.mkPen(self.colours.muted, style=Qt.PenStyle.DashLine)
        words = {"position": 0.93, "color": self.colours.muted, "anchors": [(0.5, 0)] * 2}
        panel.addItem(
            pg.InfiniteLine(-math.log10(1 - target), 0, pen, label="Target", labelOpts=words)
        )


def arranged(results: Sequence[Series]) -> dict[str, dict[str, Series]]:
    """Lines by name, in panels by title. With one method, levels of noise share a panel."""
    ways = {series.way for series in results}
    one_kind = len({series.questions for series in results}) == 1
    panels: dict[str, dict[str, Series]] = {}
    for series in results:
        signal = shortened(series.signal.name, 30)
        if len(ways) == 1 and series.noise.level is not None:
            title, name = f"{signal}, {series.noise.kind} noise, {series.title}", str(series.noise)
        else:
            title = f"{signal}, {series.noise} noise"
            name = series.title if one_kind else series.way
        panels.setdefault(title, {})[name] = series
    return panels


def simulation_figure(simulation: Simulation, view: str) -> SimulationPlot:
    """A plot to save to a file: in the light theme, and with room for each panel."""
    application(headless=True)
    plot = SimulationPlot(LIGHT)
    plot.show_results(simulation, view)
    columns = _columns(len(plot.panels))
    width, height = columns * _PANEL_SIZE[0], math.ceil(len(plot.panels) / columns) * _PANEL_SIZE[1]
    lay_out(plot, max(width, 720), max(height, 420))
    return plot


def _columns(n_panels: int) -> int:
    return 2 if n_panels == 4 else max(min(n_panels, 3), 1)
