"""A text file, a workbook or JSON as sheets of rows of text. table.py finds the table in them."""

import csv
import io
import json
import re
import zipfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from tercet.errors import InputError
from tercet.io.formats.columns import column_key
from tercet.study import MAX_ANSWERS

HEAD_ROWS = 50  # a header is looked for this far down
MAX_BYTES = 2_000_000_000
MAX_JSON_BYTES = 500_000_000  # it has to be loaded whole
MAX_LINES = MAX_ANSWERS + 1_000
MAX_CELLS = 20_000_000  # of a workbook's sheet, which has to be loaded whole

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".json", *WORKBOOKS}
# The encodings that spreadsheets save. A few names among digits cannot identify other code pages.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
_BLOCK = 1 << 18
_LONGEST_HEAD_LINE = 1 << 14
_SNIFFED = 400  # characters; the time that sniffing takes grows with their square

type Row = list[str]
type IsHeader = Callable[[Row], bool]


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for a text file
    separator: str  # empty for a workbook
    rows: Iterator[Row]
    share_read: Callable[[int], float]  # given the number of rows taken so far


def sheet_of(rows: list[Row], name: str = "", separator: str = "") -> Sheet:
    return Sheet(name, separator, iter(rows), lambda taken: taken / len(rows))


@contextmanager
def open_sheets(path: Path, is_header: IsHeader) -> Iterator[Iterator[Sheet]]:
    """Open a file as sheets. `is_header` finds the line that shows a text file's separator."""
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            if size > MAX_BYTES:
                raise _too_large(path, f"{MAX_BYTES / 1e9:.0f} GB")
            if path.suffix.lower() in WORKBOOKS:
                yield _workbook_sheets(path, file)
            elif path.suffix.lower() == ".json":
                document = read_json(path)
                rows = _json_rows(path, list(_records(document)))
                is_table = is_header(rows[0])
                yield iter([sheet_of(rows)]) if is_table else json_sheets(path, document)
            else:
                with closing(_decoded(path, file)) as text:
                    yield iter([_text_sheet(text, lambda _: file.tell() / max(size, 1), is_header)])
    except UnicodeError as error:
        raise _not_text(path) from error
    except RecursionError as error:
        raise InputError(f"{path.name} is nested too deeply.") from error
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else (error.strerror or str(error)).lower()
        raise InputError(f"Cannot read {path}: {cause}.") from error


def _too_large(path: Path, limit: str) -> InputError:
    return InputError(f"{path.name} is too large: Tercet reads files of up to {limit}.")


def _not_text(path: Path) -> InputError:
    return InputError(f"{path.name} is not text in one encoding. Save it as CSV UTF-8 or xlsx.")


def encoding_of(path: Path) -> str:
    with path.open("rb") as file, _decoded(path, file) as text:
        return text.encoding


def read_text(path: Path) -> str:
    """A whole text file, with a plain line feed at the end of each line."""
    try:
        return path.read_text(encoding_of(path)).removeprefix("\ufeff")
    except UnicodeError as error:
        raise _not_text(path) from error


def _decoded(path: Path, file: BinaryIO) -> io.TextIOWrapper:
    import chardet

    # The file may be too large to hold, so the sample is its first block that is not ASCII.
    sample, n_lines = b"", 0
    while block := file.read(_BLOCK) + file.readline(_BLOCK):
        if not sample or (sample.isascii() and not block.isascii()):
            sample = block
        line_ends = block.count(b"\n") or block.count(b"\r")
        if not line_ends and len(block) > _BLOCK:
            raise _too_large(path, f"{_BLOCK // 1024} kB a row")
        n_lines += line_ends
        if n_lines > MAX_LINES:
            raise _too_large(path, f"{MAX_ANSWERS:,} rows")
    found = chardet.detect(sample, max_bytes=2 * _BLOCK, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise _not_text(path)
    file.seek(0)
    return io.TextIOWrapper(file, found["encoding"], newline="")


def _text_sheet(
    text: io.TextIOWrapper, share_read: Callable[[int], float], is_header: IsHeader
) -> Sheet:
    head = [text.readline(_LONGEST_HEAD_LINE) for _ in range(HEAD_ROWS)]
    text.seek(0)
    separator = next(filter(None, (_separator(line, is_header) for line in head)), ",")
    rows = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    return Sheet("", separator, rows, share_read)


def _separator(line: str, is_header: IsHeader) -> str:
    """What separates the cells of `line`, if it is the header."""
    try:
        sniffed = csv.Sniffer().sniff(line[:_SNIFFED], delimiters=",;\t|").delimiter
        for separator in (sniffed, ";"):  # decimal commas mislead the sniffer
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if len(cells) > 1 and is_header(cells):
                return separator
    except csv.Error:
        pass
    return ""


def _workbook_sheets(path: Path, file: BinaryIO) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_workbook_size(path, file)
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                yield _workbook_sheet(workbook.get_sheet_by_name(name, load_merged_cells=False))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} is not a workbook that can be read: {error}.") from error


def _workbook_sheet(sheet: Any) -> Sheet:
    rows = map(_texts, sheet.iter_rows() if sheet.height else ())
    return Sheet(sheet.name, "", rows, lambda taken: taken / (sheet.total_height + 1))


def _texts(cells: Sequence[object]) -> Row:
    # A workbook keeps 12 as 12.0.
    return [str(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in cells]


def _check_workbook_size(path: Path, file: BinaryIO) -> None:
    """Refuse a huge sheet, such as one stray cell far from the table can make."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise _too_large(path, f"{MAX_BYTES / 1e9:.0f} GB, unpacked")
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            with archive.open(name) as part:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if extent is None:
                continue
            width = sum((letter - 64) * 26**power for power, letter in enumerate(extent[1][::-1]))
            if width * int(extent[2]) > MAX_CELLS:
                corner = (extent[1] + extent[2]).decode()
                raise _too_large(path, f"{MAX_CELLS:,} cells a sheet, and one reaches {corner}")


_MOST_COLUMNS = 1_000


def read_json(path: Path, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    if path.stat().st_size > MAX_JSON_BYTES:
        raise _too_large(path, f"{MAX_JSON_BYTES / 1e6:.0f} MB of JSON")
    try:
        return json.loads(path.read_bytes(), object_hook=object_hook)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from error


def json_sheets(path: Path, document: Any) -> Iterator[Sheet]:
    """A sheet for each list of objects at any depth, which is named by the keys that lead to it.

    A row also has the plain fields of the objects that hold it, such as a rater's id.
    """
    lists: dict[str, list[tuple[dict[str, Any], dict[str, Any]]]] = {}
    # The document itself is in no list, and its own fields describe no row.
    waiting: deque[tuple[Any, str, dict[str, Any] | None]] = deque([(document, "", None)])
    while waiting:
        node, name, around = waiting.popleft()
        if isinstance(node, list):
            found = lists.setdefault(name, [])
            found += [(each, around or {}) for each in node if isinstance(each, dict)]
            inner = (each for each in node if isinstance(each, dict | list))
            waiting.extend((each, name, around or {}) for each in inner)
        elif isinstance(node, dict):
            nested = {key: value for key, value in node.items() if isinstance(value, dict | list)}
            if nested and around is not None:
                around = around | {key: node[key] for key in node if key not in nested}
            waiting.extend((v, f"{name}.{key}".lstrip("."), around) for key, v in nested.items())
    if not any(lists.values()):
        raise InputError(f'{path.name} holds no list of objects, such as [{{"time": 0, …}}, …].')
    for name, pairs in lists.items():
        own = {column_key(key) for key in {key for record, _ in pairs for key in record}}
        outer = {key for _, around in pairs for key in around}
        taken = {key for key in outer if column_key(key) not in own}
        records = [{k: v for k, v in around.items() if k in taken} | each for each, around in pairs]
        if records:
            yield sheet_of(_json_rows(path, records), name)


def _json_rows(path: Path, objects: list[dict[str, Any]]) -> list[Row]:
    """A header, and a row for each object. Nested fields get columns such as `center.index`."""
    records = [dict(_cells(record, "")) for record in objects]
    header = list(dict.fromkeys(column for record in records for column in record))
    if len(header) > _MOST_COLUMNS:
        raise InputError(f"{path.name} has more than {_MOST_COLUMNS:,} different fields.")
    return [header, *([record.get(column, "") for column in header] for record in records)]


def _records(node: Any) -> Iterator[dict[str, Any]]:
    """The objects in the outermost lists."""
    if isinstance(node, dict):
        for value in node.values():
            yield from _records(value)
    elif isinstance(node, list):
        for entry in node:
            yield from [entry] if isinstance(entry, dict) else _records(entry)


def _cells(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        elif isinstance(value, list) and all(isinstance(v, dict) and "label" in v for v in value):
            for part in value:
                yield from _cells(part, f"{prefix}{part['label']}.")
        else:
            text = json.dumps(value) if isinstance(value, list) else str(value)
            yield prefix + name, "" if value is None else text
