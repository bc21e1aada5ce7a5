"""Drawing the report's plots."""

from tercet.gui.plots.figures import Drawing, drawn, label_figure, lay_out
from tercet.gui.plots.success_plot import SuccessPlot
from tercet.gui.widgets.theme import LIGHT
from tercet.study import Study
from tercet.workflow.lab.findings import Findings
from tercet.workflow.results.attributes import Attributes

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
