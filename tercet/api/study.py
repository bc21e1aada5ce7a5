"""`tercet.open`: a study for notebooks and scripts."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints
from tercet.engine.answers.terms import TRIPLET
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.io.formats.roles import Roles, numbered, parsed_roles
from tercet.io.study.recovery import read_whole
from tercet.io.study.store import StudyStore
from tercet.study import Table
from tercet.workflow.browser.writing import RoundDesign, RoundDraft
from tercet.workflow.exchange.export_options import ExportOptions
from tercet.workflow.exchange.exporting import Exported, export
from tercet.workflow.exchange.importing import FileReport, ImportOptions, import_answers
from tercet.workflow.exchange.numbering import Numbering
from tercet.workflow.label import Label
from tercet.workflow.results.attributes import Attributes, explored_construct, found_in, sorts_of
from tercet.workflow.results.curves import curves_of
from tercet.workflow.results.evidence import evidence_of
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.scale import on_scale
from tercet.workflow.results.summary import summarise
from tercet.workflow.sources.cache import frame_file
from tercet.workflow.sources.table import source_of


class OpenStudy:
    """A study as it was when read. It holds no lock, so the app may have it open too."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).resolve()
        self.records = read_whole(self.path)

    def __repr__(self) -> str:
        return f"<Tercet study {self.path.name}: {self.n_items} items, {len(self.answers)} answers>"

    @property
    def n_items(self) -> int:
        return self.records.n_items

    @property
    def times(self) -> Floats:
        """Each item's time in its video, in seconds."""
        return self.records.items["time_s"].copy()

    @property
    def videos(self) -> list[str]:
        return [video.name for video in self.records.videos]

    @property
    def constructs(self) -> list[str]:
        return [construct.name for construct in self.records.constructs]

    @property
    def annotators(self) -> list[str]:
        return [person.name for person in self.records.annotators]

    @property
    def answers(self) -> Table:
        """A structured array, without practice and undone answers. `pandas.DataFrame` takes it."""
        return self.records.real_answers

    def triplets(self, construct: str | None = None) -> Ints:
        """The rows of reference, nearer and farther that the label rests on."""
        evidence = evidence_of(self.records, self.records.construct_index(construct))
        return evidence.with_term(TRIPLET).rows

    def label(
        self,
        construct: str | None = None,
        method: str | Method | None = None,
        scale: str | None = None,
    ) -> Label:
        """Fit a construct's label, as an export does. With one construct, it needs no name.

        `method` is by default the study's, and `scale` is "standard", "unit" or "examples". The
        result has `values`, `lower` and `upper` for each item, and the figures under `fit`.
        """
        chosen = Method(method) if isinstance(method, str) else method
        label = fit_label(self.records, self.records.construct_index(construct), chosen)
        return on_scale(self.records, label, scale)

    def curves(self, construct: str | None = None) -> dict[str, Floats]:
        """Truth files and fused slider ratings that the study keeps: a value an item."""
        kept = curves_of(self.records, self.records.construct_index(construct))
        return {curve.name: curve.values for curve in kept}

    def sorts(self, construct: str | None = None) -> list[list[list[int]]]:
        """The sorts that count, as `tercet.fit_groups` takes them."""
        return sorts_of(self.records, explored_construct(self.records, construct))

    def attributes(self, construct: str | None = None, method: str = "groups") -> Attributes:
        """Find what people sorted by, as `tercet attributes` does."""
        return found_in(self.records, explored_construct(self.records, construct), method)

    def frame(self, item: int) -> NDArray[np.uint8]:
        """An item's picture as annotators saw it: height x width x RGB."""
        from tercet.io.media.picture import read_image

        if not 0 <= item < self.n_items:
            raise InputError(f"There is no item {item}: the study has {self.n_items}, from 0.")
        if not source_of(self.records.videos[self.records.items["video"][item]]).shows:
            raise InputError(f"Item {item} has no picture.")
        return read_image(frame_file(self.path, self.records, item))[..., ::-1].copy()

    def import_answers(
        self,
        *files: str | PathLike[str],
        construct: str | None = None,
        count_from: int | None = None,
        video: str | None = None,
        frames: str | PathLike[str] | None = None,
        by_name: bool = False,
        annotator: str | None = None,
        repeats: str = "auto",
        columns: str | Roles | None = None,
        times: bool = False,
    ) -> list[FileReport]:
        """Add the answers in `files`, with the options of `tercet import`. Returns a report a file.

        It changes the study's file, so the app must not have that open.
        """
        numbering = Numbering(count_from, video, Path(frames) if frames else None, by_name, times)
        roles = (
            parsed_roles(columns) if isinstance(columns, str) else numbered((columns or {}).items())
        )
        options = ImportOptions(construct, numbering, annotator, repeats, [roles])
        with StudyStore(self.path) as store:
            reports = import_answers(store, [Path(file) for file in files], options)
        self.records = store.study
        return reports

    def export(
        self, out: str | PathLike[str], method: str | Method | None = None, **options: Any
    ) -> Exported:
        """Write `out`, with the options of `tercet export`. Returns its `files` and `notes`."""
        chosen = ExportOptions(
            method=Method(method) if isinstance(method, str) else method, **options
        )
        return export(self.records, Path(out), chosen, study_path=self.path)

    def browser_pack(
        self,
        folder: str | PathLike[str],
        people: int,
        questions: int = 200,
        *,
        construct: str | None = None,
        jatos: bool = False,
        completion_url: str = "",
    ) -> Path:
        """Write a round of so many `questions` for each of `people`, as `tercet crowd` does.

        Returns the page, or the archive for JATOS. It notes the round in the study's file.
        """
        with StudyStore(self.path) as store:
            index = store.study.construct_index(construct)
            design = RoundDesign(Path(folder), people, questions, index, jatos, completion_url)
            written = RoundDraft(store, design).write()
        self.records = store.study
        return written.file

    def info(self) -> dict[str, Any]:
        """What `tercet info --json` prints."""
        return summarise(self.path, self.records)
