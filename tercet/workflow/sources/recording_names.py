"""Which of the recordings that a file of segments names is which of the user's files."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePath, PureWindowsPath

from tercet.errors import InputError, UnsettledError
from tercet.io.formats.columns import quoted
from tercet.io.formats.segment import SegmentFile
from tercet.io.formats.segment_columns import RECORDING
from tercet.study import name_key
from tercet.words import listed

_ALL = "all"  # for a column of file names that are not recordings


def names_in(
    found: SegmentFile, files: Sequence[Path], given: str, notes: list[str]
) -> dict[Path, list[str]]:
    """What `found` calls each of the files that it is about. `given` is the user's own answer."""
    files, names = list(dict.fromkeys(files)), found.recordings
    if len(files) > 1:
        return _names_of_several(found, files)
    (file,) = files
    if not names or (given == _ALL and not found.offsets_s):
        return {file: names}
    if given:
        own = [given] if given in names else matching(names, [Path(given)]).get(Path(given), [])
        return {file: _one_of(found, file, own or names, must_ask=not own)}
    if own := matching(names, files).get(file, []):
        return {file: _one_of(found, file, own)}
    own = _one_of(found, file, names)
    name = quoted(PureWindowsPath(own[0]).name)
    notes.append(f"{found.name}: it is about {name}, which is taken to be {file.name}.")
    return {file: own}


def _names_of_several(found: SegmentFile, files: list[Path]) -> dict[Path, list[str]]:
    if not found.recordings:
        raise InputError(
            f"{found.name} does not say which recording each segment is of. Give it a column "
            '"file", or give segments once for each video or sound file.'
        )
    if not (matches := matching(found.recordings, files)):
        named = listed([quoted(PureWindowsPath(name).name) for name in found.recordings], 4)
        raise InputError(f"{found.name} is about {named}, and about none of these recordings.")
    owners: dict[str, Path] = {}
    for file, names in matches.items():
        other = owners.setdefault(names[0], file)
        if not _are_alike(found, names) or other.parent != file.parent:
            raise InputError(
                f"{found.name} does not settle which segments are of {file}, since several "
                "recordings have that name. Add their folders in the table, or add them one by one."
            )
    return {file: names[:1] for file, names in matches.items()}


def _are_alike(found: SegmentFile, names: list[str]) -> bool:
    """Whether it makes no difference which of them is meant."""
    return len({found.offsets_s.get(name, name) for name in names}) == 1


def _one_of(found: SegmentFile, file: Path, names: list[str], must_ask: bool = False) -> list[str]:
    if must_ask or not _are_alike(found, names):
        question = f"Which of the recordings that {found.name} names is {file.name}?"
        choices = names if found.offsets_s else [*names[:200], _ALL]
        raise UnsettledError(question, f"{RECORDING}=NAME in --columns", choices)
    return names[:1]


def matching(names: Sequence[str], files: Sequence[Path]) -> dict[Path, list[str]]:
    """For each file, the names that fit it best, unless they fit another file better.

    A name may lack its extension or have another, and its folders may be another computer's.
    """
    by_stem = defaultdict(list)
    for name in names:
        path = PureWindowsPath(name)
        for stem in {_key(path.name), _key(path.stem)}:
            by_stem[stem].append(name)
    scores = {
        file: {name: _likeness(PureWindowsPath(name), file) for name in by_stem[_key(file.stem)]}
        for file in files
    }
    best_for: dict[str, tuple[int, bool]] = {}
    for own in scores.values():
        best_for |= {name: max(score, best_for.get(name, score)) for name, score in own.items()}
    matches = {}
    for file, own in scores.items():
        if free := {name: score for name, score in own.items() if score == best_for[name]}:
            matches[file] = [name for name, score in free.items() if score == max(free.values())]
    return matches


def _likeness(named: PurePath, file: Path) -> tuple[int, bool]:
    """How many of the innermost folders agree, and whether the extension does."""
    folders = zip(named.parent.parts[::-1], file.absolute().parent.parts[::-1], strict=False)
    alike = takewhile(lambda pair: _key(pair[0]) == _key(pair[1]), folders)
    return len(list(alike)), _key(named.name) == _key(file.name)


def _key(name: str) -> str:
    return name_key(name).replace(" ", "_")  # RTTM has no room for a space
