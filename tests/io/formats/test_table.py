import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tercet.errors import InputError
from tercet.io.formats import cells
from tercet.io.formats.csv_out import guarded, unguarded, write_csv
from tercet.io.formats.outputs import Output
from tercet.io.formats.table import open_table

CLEAN = "time_s,who\n0.5,Søren\n1.5,b\n"


def read(path):
    with open_table(path, lambda keys: {"times", "who"} <= set(keys), "time_s and who") as table:
        return table.read()


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN, "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        ("Time (s) ;WHO \n0,5;Søren\n1,5;b\n;\n", "utf-8"),
        ('sep=,\nA title; of sorts\n\nwho, time_s,\n"Søren", "0.5",\n  \nb, 15e-1', "utf-8"),
        ("time_s,who,note\n0.5,Søren\ntime_s,who,note\n1.5,b ,x\n", "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    rows = read(saved(tmp_path, text, encoding))
    assert rows["time_s"].numbers().tolist() == [0.5, 1.5]
    assert [rows["who"][0], rows["who"][1]] == ["Søren", "b"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    rows = read(saved(tmp_path, "time_s,who\n" + "1,abcdefgh\n" * 60_000 + "2,Muñoz\n", encoding))
    assert rows["who"].texts == ["abcdefgh", "Muñoz"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "Title\ntime_s,who\n\n1,a\nsoon,b\nlater,b\n",
            'row 5, column "time_s": "soon" is not a number',
        ),
        ("time_s,who\n,a\n", "row 2.*an empty cell is not a number"),
        ('time_s,who\n"1,500",a\n', "decimal comma or a thousands separator"),
        ("time_s,who\n1,5,a\n", "row 2: more cells"),
        ('time_s,who\n1,a\n2,"b\n3,c\n', "row 3.*stray quotation mark"),
        ("time_s,who,Who\n1,a,b\n", "two columns called"),
        ("a,b\n1,2\n", 'no header with time_s and who. It starts with "a, b"'),
        ("\n\n", "is empty"),
        ("", "is empty"),
        pytest.param("a," * 300_000, "256 kB a row", id="one endless row"),
    ],
)
def test_an_error_names_its_place_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, text))["time_s"].numbers()


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "MAX_LINES", 2)
    with pytest.raises(InputError, match="too large"):
        read(saved(tmp_path, CLEAN))


def test_a_workbook_is_searched_for_its_table(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "About this study"
    book.create_sheet("Empty")
    for name in ("Data", "More"):
        sheet = book.create_sheet(name)
        sheet["B3"], sheet["C3"], sheet["B4"], sheet["C4"] = "time_s", "who", 0.5, 12
    book.save(tmp_path / "book.xlsx")
    with open_table(tmp_path / "book.xlsx", lambda keys: "who" in keys, "who") as table:
        rows = table.read()
    assert (rows["who"].texts, rows.row_numbers.tolist()) == (["12"], [4])
    assert '"More" was not read' in table.notes[0]

    sheet["XFD1000000"] = "stray"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="XFD1000000"):
        read(tmp_path / "book.xlsx")


def test_formulas_are_written_as_text_and_read_back(tmp_path):
    names = ["=1+1", "@x", "-a", "'+b", "o'clock", 'a,"b"']
    write_csv(
        tmp_path / "out.csv",
        Output("test", ""),
        {"time_s": np.array([-1, np.nan, 2, 3, 4, 5]), "who": names},
    )
    assert (tmp_path / "out.csv").read_text().splitlines()[1:3] == ["-1.0,'=1+1", ",'@x"]
    assert read(tmp_path / "out.csv")["who"].texts == names


@settings(derandomize=True, database=None)
@given(st.text("'=+-@ \ta"))
def test_the_guard_is_undone_exactly(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip(" ").startswith(("=", "+", "-", "@", "\t"))
