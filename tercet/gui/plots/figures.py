"""Plots as PNG and SVG, for files and for the report, also on a computer with no screen."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QPaintDevice, QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsView, QWidget

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.gui.plots.label_plot import LabelPlot
from tercet.gui.plots.success_plot import SuccessPlot
from tercet.gui.widgets.application import application
from tercet.gui.widgets.progress import run_with_progress
from tercet.gui.widgets.theme import LIGHT
from tercet.io.formats.outputs import Output
from tercet.study import Study
from tercet.workflow.lab.findings import Findings
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes

type Drawing = Callable[[], bytes]
FIGURE_FILES = "PNG image (*.png);;SVG drawing (*.svg)"
_PNG_SCALE = 2
_MAKER = "Tercet"
FIGURE = Output("plot", f".*(tEXtSoftware\\0|<desc>){_MAKER}")


def lay_out(plot: QGraphicsView, width: int = 960, height: int = 360) -> None:
    """Give a plot that is in no window its size."""
    plot.resize(width, height)
    plot.grab(QRect(0, 0, 1, 1))  # delivers the new size
    # Axes find their widths only when painted, and the layout adapts in the next pass.
    for _ in range(3):
        _paint(plot, QPicture())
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
    lay_out(plot)
    return plot


def drawn(plot: QGraphicsView, suffix: str) -> Drawing:
    """Record what `plot` shows. The result encodes it as ".png" or ".svg", on any thread."""
    size, output = plot.viewport().size(), QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix.lower() == ".svg":
        area = QRectF(0, 0, size.width(), size.height())
        drawing = QSvgGenerator(size=size, viewBox=area, title=plot.accessibleName())
        drawing.setDescription(_MAKER)
        drawing.setResolution(plot.logicalDpiX())
        drawing.setOutputDevice(output)
        _paint(plot, drawing)
        return partial(bytes, output.data().data())
    recording = QPicture()
    _paint(plot, recording)
    return partial(_as_png, recording, size)


def _as_png(recording: QPicture, size: QSize) -> bytes:
    image, output = QImage(size * _PNG_SCALE, QImage.Format.Format_RGB32), QBuffer()
    image.setDevicePixelRatio(_PNG_SCALE)
    with QPainter(image) as painter:
        recording.play(painter)
    image.setText("Software", _MAKER)
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(output, "PNG")  # type: ignore[call-overload]
    return bytes(output.data().data())


def check_figure_name(path: Path, replace: bool = False) -> None:
    """Call before a long fit, so that it does not fail at its end."""
    FIGURE.check(path, replace)
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"A plot is saved as .png or .svg, not as {path.suffix or 'a bare name'}.")


def save_figure(plot: QGraphicsView, path: Path, replace: bool = False) -> None:
    _write(drawn(plot, path.suffix), path, replace)


def save_from_window(window: QWidget, plot: QGraphicsView, path: Path) -> None:
    """Save to a file that the user has chosen, in the background."""
    drawing = drawn(plot, path.suffix)
    run_with_progress(window, "Saving the plot", lambda _: _write(drawing, path, replace=True))


def _write(drawing: Drawing, path: Path, replace: bool) -> None:
    check_figure_name(path, replace)
    with FIGURE.writing(path, replace) as file:
        file.write(drawing())


def _paint(plot: QGraphicsView, target: QPaintDevice) -> None:
    area = plot.viewport().rect()
    plot.scene().prepareForPaint()  # type: ignore[attr-defined]
    with QPainter(target) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        QGraphicsView.render(plot, painter, QRectF(area), area)


_LABEL = "The label with its 90% band, in standard deviations."
_SUCCESS = "Success against difficulty, for each annotator. The dashed line is guessing."


def report_plots(study: Study, found: Findings) -> dict[str, Drawing]:
    if found.attributes:
        return _attribute_plots(study, found.attributes)
    label, success = label_figure(study, found.label), SuccessPlot(LIGHT)
    pass_mark = study.settings.sentinel_pass
    flagged_first = sorted(found.people, key=lambda p: (not p.concerns(pass_mark), -p.n_answers))
    success.show_people(found.people, flagged_first)
    lay_out(success)
    return {_LABEL: drawn(label, ".png"), _SUCCESS: drawn(success, ".png")}


def _attribute_plots(study: Study, found: Attributes) -> dict[str, Drawing]:
    plots = {}
    for name, points in zip(found.names, found.maps, strict=True):
        axes = {f"Axis {axis}": values for axis, values in enumerate(points.T, 1)}
        figure = label_figure(study, None, axes)
        plots[f"{name}, in standard deviations."] = drawn(figure, ".png")
    return plots
