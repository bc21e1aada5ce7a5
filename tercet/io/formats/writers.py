"""Every format that Tercet exports. The first with an extension is the one that it means."""

from typing import BinaryIO

from tercet.io.formats import answer_log, arff, carma, elan, label_hdf5, plain, praat
from tercet.io.formats.csv_out import write_table
from tercet.io.formats.exports import TABLE, Content, ExportFormat, stacked
from tercet.io.formats.outputs import Output, table
from tercet.io.formats.roles import KIND_LAYOUTS, TRIPLET_EXPORT, Export
from tercet.study import Kind

AVEC_RATE = 25.0


def _write_label_table(file: BinaryIO, content: Content) -> None:
    write_table(file, stacked(content.series), content.progress)


def _write_key(file: BinaryIO, content: Content) -> None:
    people = content.study.annotators
    columns = {"code": [each.code for each in people], "annotator": [each.name for each in people]}
    write_table(file, columns, content.progress)


def _kinds_in(export: Export) -> tuple[Kind, ...]:
    return tuple(kind for kind, layout in KIND_LAYOUTS.items() if layout.written_as == export)


_ANSWER_EXPORTS = [layout.written_as for layout in KIND_LAYOUTS.values()]
_LABEL_COLUMNS = r"label(,(label_\d+|lower|upper|n_answers|derivative|item|start_s|end_s|speaker))*"
WRITERS = {
    "csv": ExportFormat(
        "Label table (CSV)",
        TABLE,
        _write_label_table,
        table("label table", f"video,construct,time_s,{_LABEL_COLUMNS}"),
    ),
    "h5": ExportFormat(
        "Label with answers and settings (HDF5)",
        (".h5", ".hdf5"),
        label_hdf5.write,
        Output("HDF5 export", f"{label_hdf5.FORMAT}$"),
        names_people=True,
    ),
    "views": ExportFormat(
        "Each annotator's view (CSV)",
        TABLE,
        _write_label_table,
        table("table of views", f"video,construct,time_s,annotator,{_LABEL_COLUMNS}"),
        names_people=True,
        by_person=True,
    ),
    "elan": ExportFormat(
        "ELAN time series",
        TABLE,
        elan.write_series,
        Output("ELAN time series", "#time,label,lower,upper(,derivative)?\n"),
        one_series=True,
    ),
    "eaf": ExportFormat(
        "ELAN tiers",
        (".eaf",),
        elan.write_tiers,
        Output("ELAN file", None),
        in_ranges=True,
    ),
    "textgrid": ExportFormat(
        "Praat TextGrid",
        (".TextGrid", ".textgrid"),
        praat.write,
        Output("TextGrid", None),
        in_ranges=True,
    ),
    "carma": ExportFormat(
        "CARMA ratings",
        TABLE,
        carma.write,
        Output("CARMA file", None),
        one_series=True,
        in_bins=True,
    ),
    "arff": ExportFormat(
        "AVEC gold standard (ARFF)",
        (".arff",),
        arff.write,
        Output("ARFF file", None),
        one_series=True,
        rate=AVEC_RATE,
    ),
    **{each.name: plain.answer_format(each, _kinds_in(each)) for each in _ANSWER_EXPORTS},
    "log": ExportFormat(
        "Answers in full detail (CSV)",
        TABLE,
        answer_log.write,
        answer_log.OUTPUT,
        tuple(Kind),
        every_answer=True,
        names_people=True,
    ),
    "cblearn": ExportFormat(
        "Answers for cblearn",
        (".npy", *TABLE),
        plain.write_cblearn,
        Output("cblearn array", None),
        _kinds_in(TRIPLET_EXPORT),
    ),
    "key": ExportFormat(
        "Key to annotators' codes (CSV)",
        TABLE,
        _write_key,
        table("key", "code,annotator"),
        is_key=True,
    ),
}
