"""Every format that Tercet exports. The first with an extension is the one that it means."""

from typing import BinaryIO

from tercet.io.formats import answer_log, arff, carma, cblearn, elan, label_hdf5, plain, sorts
from tercet.io.formats.csv_out import write_table
from tercet.io.formats.exports import TABLE, Content, ExportFormat
from tercet.io.formats.series import stacked
from tercet.study import Kind

AVEC_RATE = 25.0
_TRIPLETS, _CHOICES = (Kind.TRIPLET,), (Kind.TRIPLET, Kind.MORE)


def _write_label_table(file: BinaryIO, content: Content) -> None:
    write_table(file, stacked(content.series), content.progress)


WRITERS = {
    "csv": ExportFormat("Label table (CSV)", TABLE, _write_label_table),
    "h5": ExportFormat(
        "Label with answers and settings (HDF5)",
        (".h5", ".hdf5"),
        label_hdf5.write,
        names_people=True,
    ),
    "views": ExportFormat(
        "Each annotator's view (CSV)", TABLE, _write_label_table, names_people=True, by_person=True
    ),
    "elan": ExportFormat("ELAN time series", TABLE, elan.write, one_series=True),
    "carma": ExportFormat("CARMA ratings", TABLE, carma.write, one_series=True, in_bins=True),
    "arff": ExportFormat(
        "AVEC gold standard (ARFF)", (".arff",), arff.write, one_series=True, rate=AVEC_RATE
    ),
    "answers": ExportFormat(
        "Answers (plain CSV)", TABLE, plain.write, _TRIPLETS, names_people=True
    ),
    "sorts": ExportFormat("Sorts (CSV)", TABLE, sorts.write, (Kind.SORT,), names_people=True),
    "log": ExportFormat(
        "Answers in full detail (CSV)", TABLE, answer_log.write, _CHOICES, True, names_people=True
    ),
    "cblearn": ExportFormat("Answers for cblearn", (".npy", *TABLE), cblearn.write, _TRIPLETS),
}
