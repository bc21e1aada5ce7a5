"""Plots as PNG and SVG, also from the command line on a computer with no screen."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsView

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.gui.plots.label_plot import LabelPlot
from tercet.gui.widgets.application import application
from tercet.gui.widgets.theme import LIGHT
from tercet.io.formats.outputs import Output
from tercet.study import Study
from tercet.workflow.label import Label

FIGURE_FILES = "PNG image (*.png);;SVG drawing (*.svg)"
_PNG_SCALE = 2
_MAKER = "Tercet"
FIGURE = Output("plot", f".*(tEXtSoftware\\0|<desc>){_MAKER}")


def lay_out(plot: QGraphicsView, width: int = 960, height: int = 360) -> None:
    """Give a plot that is in no window its size."""
    plot.resize(width, height)
    # Axes learn their widths by painting, and the layout follows a round later.
    for _ in range(3):
        plot.grab()
        QApplication.sendPostedEvents()


def label_figure(
    study: Study,
    label: Label | None,
    overlays: Mapping[str, Floats | Label] | None = None,
    items: range | None = None,
) -> LabelPlot:
    application(headless=True)
    plot = LabelPlot(LIGHT)
    plot.resize(960, 360)
    plot.show_label(study, label, overlays)
    if items:
        plot.zoom_to(items)
        first, last = study.items["video"][[items[0], items[-1]]]
        if first == last and len(study.videos) > 1:
            plot.title_axis("bottom", study.videos[first].name)
    lay_out(plot)
    return plot


def figure_bytes(plot: QGraphicsView, suffix: str) -> bytes:
    """What `plot` shows, as ".png" or ".svg"."""
    area, output = plot.viewport().rect(), QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix.lower() == ".png":
        image = QImage(area.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_SCALE)
        _paint(plot, area, image)
        image.setText("Software", _MAKER)
        image.save(output, "PNG")  # type: ignore[call-overload]
    else:
        drawing = QSvgGenerator(size=area.size(), viewBox=QRectF(area), title=plot.accessibleName())
        drawing.setDescription(_MAKER)
        drawing.setResolution(plot.logicalDpiX())
        drawing.setOutputDevice(output)
        _paint(plot, area, drawing)
    return bytes(output.data().data())


def check_figure_name(path: Path, replace: bool = False) -> None:
    """Call before a long fit, so that it does not fail at its end."""
    FIGURE.check(path, replace)
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"A plot is saved as .png or .svg, not as {path.suffix or 'a bare name'}.")


def save_figure(plot: QGraphicsView, path: Path, replace: bool = False) -> None:
    check_figure_name(path, replace)
    content = figure_bytes(plot, path.suffix)
    with FIGURE.writing(path, replace) as file:
        file.write(content)


def _paint(plot: QGraphicsView, area: QRect, target: QImage | QSvgGenerator) -> None:
    with QPainter(target) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        QGraphicsView.render(plot, painter, QRectF(area), area)
