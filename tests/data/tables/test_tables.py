"""read_table on files as people save them: the right values, or an error that names the fix."""

import datetime
import io
import itertools
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bayeslab import read_table
from bayeslab_data.tables import NeedsOption
from bayeslab_data.tables import reader as tables
from bayeslab_data.tables.text import text_rows

pytestmark = pytest.mark.filterwarnings("error")

FILES = Path(__file__).parent / "files"
CLEAN = [[0.5, 1.25], [1.5, 2.5], [2.5, -3.75], [3.5, 0.004]]


def read(content, **options):
    return read_table(
        io.BytesIO(content.encode() if isinstance(content, str) else content), **options
    )


def columns(table):
    return {name: [None if pd.isna(v) else v for v in column] for name, column in table.items()}


def dates(*texts):
    return [pd.Timestamp(text) for text in texts]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def with_sheet_edited(content, edit):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(
                name,
                edit(old.read(name)) if re.search("sheet1|content.xml", name) else old.read(name),
            )
    return file.getvalue()


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("aligned.txt", ["time (s)", "height (m)"]),
        ("no_header.csv", ["column 1", "column 2"]),
        ("clean.csv", None),
        ("old_excel.xls", None),
        ("open_document.ods", None),
        ("commented_header.dat", None),
        ("semicolon_decimal_comma.csv", None),
        ("space_decimal_comma.txt", None),
        ("title_and_blank_rows.csv", None),
        ("unicode_text.txt", None),
        ("units_row.txt", None),
    ],
)
def test_each_form_reads_as_the_clean_file(file, names):
    expected = pd.DataFrame(CLEAN, columns=names or ["time", "height"])
    pd.testing.assert_frame_equal(read_table(FILES / file), expected, check_exact=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["T °C", "größe", "µm", "€", "m/s²", "don’t", "½"])
def test_even_a_tiny_file_keeps_its_letters_and_a_note_names_its_encoding(name, encoding):
    table = read(f"t\t{name}\r\n0\t0.5\r\n".encode(encoding))
    assert columns(table) == {"t": [0], name: [0.5]}
    notes = " ".join(table.attrs["notes"])
    assert notes == "" if "utf-8" in encoding else encoding.removeprefix("cp") in notes


def test_encoding_overrules_what_the_note_names():
    content = "x,y\n1,высокий\n2,низкий".encode("cp1251")
    assert "windows-1252. If it looks wrong, pass encoding=" in read(content).attrs["notes"][0]
    assert read(content, encoding="cp1251")["y"].tolist() == ["высокий", "низкий"]


def test_missing_cells_are_kept():
    table = read_table(str(FILES / "missing_cells.csv"))
    assert len(table) == 7 and table.dropna().to_numpy().tolist() == CLEAN


def test_what_was_skipped_or_assumed_is_reported():
    assert read_table(FILES / "clean.csv").attrs == {"notes": [], "units": {}}
    assert read_table(FILES / "units_row.txt").attrs["units"] == {"time": "s", "height": "µm"}
    assert read("a,b\n$1.5,5%\n$2,7%").attrs["units"] == {"a": "$", "b": "%"}
    assert read("Run 4\nx,y\n1,2\n# paused\n3,4\nx,y\n5\n6,7\nTotal,13").attrs["notes"] == [
        "Skipped above the table: line 1.",
        "Skipped as comments: line 4.",
        "Skipped as repeats of the column names: line 6.",
        "Skipped as totals or notes below the table: line 9.",
        "Too short, so the last cells were taken as missing: line 7.",
    ]
    for content, words in {
        "x,y\n1,2\n2,<0.1\n3,4": "line 3 has '<0.1'",
        "Operator,A\nRate,100\nk,y\na,1\nb,2": "holds the names, pass header_line=3",
        "x,y\n1,yes\n2,Yes\n3,no": "'yes' and 'Yes' count as two labels",
        "date,y\n45306,1\n45325,2": "dates written as numbers",
        "date,y\n20240131,1\n20240201,2": "20240131 was read as 2024-01-31",
        "x;y\n0,5;1.250\n1,5;2.500": "1.250 was read as 1250",
        "d,y\n31/01/68,1\n13/02/68,2": "read as 2068-01-31",
        "x,y\n1.5,2\n2.5,3\n3.5,9\n4,1\n11.5,15": "sum of those above",
        "x,y\n1,2\n2,3\n3,5\n,3.33": "mean of those above",
        "x,y\n1,3.5\n2,-999\n3,4.5": "-999 (1 row) looks like a code",
        "k,y\nN,1\nSubtotal,1\nS,4\nSubtotal,4\nT,2": "labelled 'Subtotal': lines 3, 5",
        "k,y\nTotal,3\nA,1\nB,2": "labelled 'Total': line 2",
        "x\ty\n2001\t12.500\n2002\t13.100": "point in 12.500 was read as a decimal point",
        workbook(a=[["y"], [950], ["1.250"], [1300]]): "point in 1.250",
        "dose,y\ncontrol,n.d.\n1,2\n2,3": "pass header_line=1",
        "d,y\n01.02.2024,1\n01.03.2024,2": "day_first=False for January",
        "x y\n1 1 200\n2 1 350\n3 2 100": "one name too few",
        "k,y\nNA,1\nEU,2": "NA was read as missing",
    }.items():
        assert words in " ".join(read(content).attrs["notes"])
    for ordinary in ("x,y\n1,2\n500,3\n999,5", "x,y\n0.5,1.250\n1,2.500", "k,y\nAl,1\nMax,2"):
        assert read(ordinary).attrs["notes"] == []


XY, KY = {"x": [1, 2], "y": [1.5, 2.5]}, {"k": ["a", "b"], "y": [1, 3]}
FORMS = {
    "old Mac line ends": ("x,y\r1,1.5\r2,2.5\r", XY),
    "a logger's padding": ("x,y\n1,1.5\n2,2.5\n\0\0\0", XY),
    "Excel's hint": ("sep=;\nx;y\n1;1,5\n2;2,5", XY),
    "code fence": ("```csv\nx,y\n1,1.5\n2,2.5\n```", XY),
    "Markdown": ("| x | y |\n|---|---|\n| 1 | 1.5 |\n| 2 | 2.5 |", XY),
    "underlined": ("x    y\n---  ---\n1    1.5\n2    2.5", XY),
    "spaces and quotes": ('"x" , "y" \n "1" , 1.5\n2 , "2.5" ', XY),
    "separator at the end": ("x,y\n1,1.5,\n2,2.5,", XY),
    "details above": ("Operator,A\nSamples,2\nDate,2024-01-01\n\nx,y\n1,1.5\n2,2.5", XY),
    "details just above": ("Operator,A\nSamples,2\nx,y\n1,1.5\n2,2.5", XY),
    "a number above": ("Run\n17\nx,y\n1,1.5\n2,2.5", XY),
    "title with a comma": ("Drop test, bench two\nx,y\n1,1.5\n2,2.5", XY),
    "long preamble": ("".join(f"key {k}: on\n" for k in range(90)) + "x,y\n1,1.5\n2,2.5", XY),
    "comment with a quote": ('# a,"b\nx,y\n1,1.5\n2,2.5', XY),
    "comment below names": ("x,y\n# first, run\n1,1.5\n2,2.5", XY),
    "numpy's header": ("# x,y\n1,1.5\n2,2.5", XY),
    "MATLAB's header": ("% x y\n1 1.5\n2 2.5", XY),
    "row commented out": ("x,y\n1,1.5\n#7,7\n2,2.5", XY),
    "bare units": ("x,y\ns,m/s\n1,1.5\n2,2.5", XY),
    "dashes as units": ("x,y\n-,-\n1,1.5\n2,2.5", XY),
    "footnote": ("x,y\n1,1.5\n2,2.5\n\nSource: a survey, 2020, page 4", XY),
    "mean and total": ("x,y\n1,1.5\n2,2.5\nTotal,4\nMean,2", XY),
    "least and greatest": ("x,y\n1,1.5\n2,2.5\n\nMin,1.5\nMax,2.5", XY),
    "mean and sd": ("k,y\na,1\nb,3\nMean,2\nSD,1.4", KY),
    "details below": ("x,y\n1,1.5\n2,2.5\n\nExported by,Logger", XY),
    "a date below": ("x,y\n1,1.5\n2,2.5\n\nExported,2024-01-05", XY),
    "notes below labels": ("k,y\na,1\nb,3\n,\nNotes,\n1. Twice,\n* A guess,", KY),
    "a source just below labels": ("k,y\na,1\nb,3\nSource: a survey,", KY),
    "last labels with no values": (
        "k,y\na,1\nb,3\n\nc,NA\na,\nd,",
        {"k": ["a", "b", "c", "a", "d"], "y": [1, 3, None, None, None]},
    ),
    "a last row of words": (
        "x,k\n1,a\n2,b\n\ncontrol,b",
        {"x": [1, 2, None], "k": ["a", "b", "b"]},
    ),
    "details just above labels": (
        "Operator,A,\nRate,100,\nk,y,z\na,1,2\nb,3,4\nc,5,6",
        {"k": ["a", "b", "c"], "y": [1, 3, 5], "z": [2, 4, 6]},
    ),
    "aligned, ending in labels alone": (
        "k    y\nno   1.5\nyes  2.5\nno   3.5\nyes\nno",
        {"k": ["no", "yes", "no", "yes", "no"], "y": [1.5, 2.5, 3.5, None, None]},
    ),
    "units in words": ("x,y\nsecs,newtons\n1,1.5\n2,2.5", XY),
    "two files joined": ("\ufeffx,y\n1,1.5\n\ufeffx,y\n2,2.5", XY),
    "aligned with tabs": ("x\t\ty\n1\t\t1.5\n2.0000000\t2.5", XY),
    "tabs round a gap": (
        "x\tk\ty\n1\t\t2\n3\t4",
        {"x": [1, 3], "k": [None, 4], "y": [2, None]},
    ),
    "as pandas prints": (
        "   x  y\n0  1  5\n1  3  6\n2  9  7",
        {"column 1": [0, 1, 2], "x": [1, 3, 9], "y": [5, 6, 7]},
    ),
    "seasons": ("s,y\n2008-09,1\n2009-10,2", {"s": ["2008-09", "2009-10"], "y": [1, 2]}),
    "full-width digits": ("x,y\n１,１．５\n2,2.5", XY),
    "quoted decimal commas": ('x,y\n1,"1,5"\n2,"2,5"', XY),
    "one column": ("y\n1.5\n2.5", {"y": [1.5, 2.5]}),
    "one column, decimal commas": ("y\n1,5\n2,25\n3", {"y": [1.5, 2.25, 3]}),
    "one column, spaced name": ("body mass\n15\n25", {"body mass": [15, 25]}),
    "one row": ("x,y\n1,2", {"x": [1], "y": [2]}),
    "only words": ("a,b\nred,big\nblue,small", {"a": ["red", "blue"], "b": ["big", "small"]}),
    "thousands": (
        "a;b;c;d\n1.234,5;1 234,5;1'234;1.234.567\n2,5;2;3;4",
        {"a": [1234.5, 2.5], "b": [1234.5, 2], "c": [1234, 3], "d": [1234567, 4]},
    ),
    "thousands, by the neighbours": (
        "a\tb\n0.5\t1,250\n1.5\t12,34,567",
        {"a": [0.5, 1.5], "b": [1250, 1234567]},
    ),
    "three decimals": ("a\tb\n1\t1.250\n2\t2.500", {"a": [1, 2], "b": [1.25, 2.5]}),
    "minus signs": ("a,b,c\n−1,(2.5),3-\n1,2,3", {"a": [-1, 1], "b": [-2.5, 2], "c": [-3, 3]}),
    "a power is not a number": ("x,y\n1,10²\n2,10³", {"x": [1, 2], "y": ["10²", "10³"]}),
    "two currencies": ("x,y\n1,$2\n2,€3", {"x": [1, 2], "y": ["$2", "€3"]}),
    "large whole numbers": ("n\n9007199254740993\n1", {"n": [9007199254740993, 1]}),
    "signs as labels": ("x,y\n1,+\n2,-\n3,None", {"x": [1, 2, 3], "y": ["+", "-", "None"]}),
    "average as a label": (
        "x,y\n1,average\n2,good\n3,average",
        {"x": [1, 2, 3], "y": ["average", "good", "average"]},
    ),
    "total in a label": ("k,y\nUp,1\nTotal Recall,2", {"k": ["Up", "Total Recall"], "y": [1, 2]}),
    "a name that is a label too": ("x,y\n1,y\n2,n", {"x": [1, 2], "y": ["y", "n"]}),
    "hashes as labels": ("c,y\n#f00,1\n#0f0,2", {"c": ["#f00", "#0f0"], "y": [1, 2]}),
    "hash and per cent in names": (
        "# of eggs,% fat\n1,2\n3,4",
        {"# of eggs": [1, 3], "% fat": [2, 4]},
    ),
    "per cent first": ("% fat,y\n1,2\n3,4", {"% fat": [1, 3], "y": [2, 4]}),
    "errors as missing": ("x,y\n#N/A,1\n2,#DIV/0!\n3,?", {"x": [None, 2, 3], "y": [1, None, None]}),
    "missing in the first row": ("k,y\na,\nb,1\nc,2", {"k": ["a", "b", "c"], "y": [None, 1, 2]}),
    "missing first, no names": ("NA,NA\n1.5,2", {"column 1": [None, 1.5], "column 2": [None, 2]}),
    "slip in the first row": (
        "k,y\na,oops\nb,1\na,2",
        {"k": ["a", "b", "a"], "y": [None, 1, 2]},
    ),
    "group names": ("P,Q\nk,y\na,1\na,2", {"k": ["a", "a"], "y": [1, 2]}),
    "line break in a cell": ('k,y\n"a\nb, c",1\nd,2', {"k": ["a\nb, c", "d"], "y": [1, 2]}),
    "repeated names": ("x,x\n1,2\n3,4", {"x": [1, 3], "x (column 2)": [2, 4]}),
    "pandas' index": (",y\n0,1.5\n1,2.5", {"column 1": [0, 1], "y": [1.5, 2.5]}),
    "R's row names": (
        '"x" "y"\n"1" 1 1.5\n"2" 2 2.5\n"3" 3 4',
        {"column 1": [1, 2, 3], "x": [1, 2, 3], "y": [1.5, 2.5, 4]},
    ),
    "aligned, with a gap": (
        "  a    b    c\n1.0  2.0  3.0\n4.0       6.0\n7.0  8.0  9.0",
        {"a": [1, 4, 7], "b": [2, None, 8], "c": [3, 6, 9]},
    ),
    "aligned, with spaces in labels": (
        "site       t, s\nNew York    1,5\nSan José    2,5",
        {"site": ["New York", "San José"], "t, s": [1.5, 2.5]},
    ),
    "single spaces and units": ("t (s) h (m)\n1 2\n3 4", {"t (s)": [1, 3], "h (m)": [2, 4]}),
    "Windows-1252": ("größe;€\n1;2\n3;4".encode("cp1252"), {"größe": [1, 3], "€": [2, 4]}),
    "other scripts": ("時間,рост\n1,2\n3,4", {"時間": [1, 3], "рост": [2, 4]}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_right_values(form):
    content, expected = FORMS[form]
    assert columns(read(content)) == expected


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%m/%d/%y",
        "%d-%b-%y",
        "%d %B %Y",
        "%b %d, %Y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
    ],
)
def test_dates(form):
    first, second = dates("2024-02-01 15:30", "2023-12-31 09:05")
    table = read(f"when;y\n{first:{form}};1\nNA;2\n{second:{form}};3")
    if "%M" not in form:
        first, second = first.normalize(), second.normalize()
    assert columns(table)["when"] == [first, None, second]


def test_time_zones_are_brought_to_utc_and_impossible_dates_stay_text():
    table = read("t,y\n2024-03-31T01:30+01:00,1\n2024-03-31T03:30+02:00,2")
    assert table["t"].tolist() == dates("2024-03-31 00:30", "2024-03-31 01:30")
    for pair in (["31/01/2024", "01/31/2024"], ["2023-02-29", "2023-03-01"], ["2024-13-01"] * 2):
        table = read("t,y\n{},1\n{},2".format(*pair))
        assert table["t"].tolist() == pair and "kept as text" in table.attrs["notes"][0]


TWO_TABLES = "x,y\n1,2\n3,4\n\np,q\n5,6\n7,8"
AMBIGUOUS = [
    ("x,y\n1,1.5\n2,2.5".encode("utf-16-be"), {"encoding": "utf-16-be"}, [1.5, 2.5]),
    ((FILES / "ambiguous_thousands.txt").read_bytes(), {"decimal": ","}, [1.25, 2.5, 3.75]),
    ((FILES / "ambiguous_thousands.txt").read_bytes(), {"decimal": "."}, [1250, 2500, 3750]),
    ("x;y\n1;1.250\n2;2.500", {"decimal": ","}, [1250, 2500]),
    ("x\ty\n1\t850\n2\t1.120", {"decimal": ","}, [850, 1120]),
    ("x;y\n1;1.5\n2;2,5", {"decimal": "."}, ["1.5", "2,5"]),
    ("1,5\n2,25", {"decimal": ","}, [1.5, 2.25]),
    ("1,5\n2,25", {"separator": ","}, [5, 25]),
    ("d\n01/02/2024\n03/02/2024", {"day_first": True}, dates("2024-02-01", "2024-02-03")),
    ("d\n01/02/2024\n03/02/2024", {"day_first": False}, dates("2024-01-02", "2024-03-02")),
    ("d\n24-01-15\n24-01-16", {"day_first": True}, dates("2015-01-24", "2016-01-24")),
    (workbook(a=[["t, s"], ["1,2"], ["2,35"]]), {"decimal": ","}, [1.2, 2.35]),
    ("land,2019,2020\nA,1.5,2\nB,3,4", {"header_line": 1}, [2, 4]),
    ("land,2019\nA,1.5\nB,3", {"header_line": 1}, [1.5, 3]),
    ("nm,400,500\n1,0.5,2\n2,3,4", {"header_line": 1}, [2, 4]),
    ("nm,400,500\n1,0.5,2\n2,3,4", {"header_line": 0}, [500, 2, 4]),
    ("k,y\na,oops\nb,1\nc,2", {"header_line": 1}, [None, 1, 2]),
    ("Drop test, bench\n1,2,3.5\n4,5,6", {"header_line": 0}, [3.5, 6]),
    ("Operator,A\nRate,100\n\nk,y\na,1\nb,2", {"header_line": 4}, [1, 2]),
    (TWO_TABLES, {"cells": "A1:B3"}, [2, 4]),
    (TWO_TABLES, {"cells": "A5:B7"}, [6, 8]),
    (workbook(a=[["x"], [1], [2]], b=[["x"], [3], [4]]), {"sheet": "b"}, [3, 4]),
]


@pytest.mark.parametrize(("content", "option", "last"), AMBIGUOUS, ids=range(len(AMBIGUOUS)))
def test_an_ambiguous_file_names_the_argument_that_settles_it(content, option, last):
    [(name, value)] = option.items()
    with pytest.raises(NeedsOption, match=f"{name}=") as asked:
        read(content)
    assert value in asked.value.options[name]
    assert [*columns(read(content, **option)).values()][-1] == last


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("x,y\n", "no rows of data"),
        ("x,y\n1,2\n3,4,5\n6,7\n8,9", "line 3 has 3 cell"),
        ("x,y\n0,5,1,25\n1,5,2,5", "line 1 has 2 name"),
        ("x y z\n1 2 3\n4 6\n7 8 9", "line 3 has 2 cell"),
        ('x,y\n1,"a\n2,b\n3,c', "line 2 .* quotation mark"),
        ('x,k,y\n1,a,2\n2,",3\n3,",4\n4,b,5', "line 3 .* quotation mark"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        ('[{"x": 1, "y": 2}]', "not a table"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "damaged or locked"),
        (workbook(a=[[1]])[:-200], "damaged"),
        (with_sheet_edited(workbook(a=[[1]]), lambda xml: xml[:-60]), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("name", "value"),
    [("separator", "ab"), ("decimal", ";"), ("header_line", -1), ("header_line", 9)]
    + [("day_first", "yes"), ("encoding", "nonesuch"), ("sheet", "a")]
    + [("cells", "B2"), ("cells", "B2:A1"), ("cells", "F7:G9")],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        read("x,y\n1,2", **{name: value})


def test_a_workbook_keeps_its_own_numbers_and_dates():
    day = datetime.datetime(2024, 2, 1)
    rows = [["Results"], [], [None, "when", "y", "typed", "ok"]]
    rows += [[None, day, 1.234, "0,5", True], [None, day.replace(hour=9), 2.345, 7.125, False]]
    table = read(workbook(notes=[["See the next sheet"]], data=rows))
    assert columns(table) == {
        "when": dates("2024-02-01", "2024-02-01 09:00"),
        "y": [1.234, 2.345],
        "typed": [0.5, 7.125],
        "ok": ["TRUE", "FALSE"],
    }


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(ValueError, match="limit of 50 MB"):
        read_table(tmp_path / "big.csv")
    with (tmp_path / "big.csv").open("rb") as file, pytest.raises(ValueError, match="50 MB"):
        read_table(file)


def test_a_workbook_that_unpacks_past_the_limit_is_never_opened(monkeypatch):
    content = with_sheet_edited(workbook(a=[[1]]), lambda xml: xml + b" " * 50_000_000)
    monkeypatch.delattr(pd, "ExcelFile")
    assert len(content) < 1_000_000
    with pytest.raises(ValueError, match="unpacks to more than the limit of 50 MB"):
        read(content)


@pytest.mark.parametrize("claim", [b"A1:XFD1048576", b"A1:A1"])
def test_the_size_that_a_sheet_claims_is_ignored(claim):
    honest = workbook(a=[["x", "y"], [1, 1.5], [2, 2.5]])
    content = with_sheet_edited(honest, lambda xml: xml.replace(b"A1:B3", claim))
    assert columns(read(content)) == XY


@pytest.mark.parametrize(("row", "column"), [(9, "XFD"), (999_999_999, "A")])
def test_a_tiny_workbook_with_a_far_flung_cell_is_refused(row, column):
    far = f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row></sheetData>'.encode()
    content = with_sheet_edited(workbook(a=[[1]]), lambda xml: xml.replace(b"</sheetData>", far))
    with pytest.raises(ValueError, match="limit"):
        read(content)


@pytest.mark.parametrize(
    "content",
    ["1," * 100_000, "1 " * 100_000, ("1.5," * 4000 + "1\n") * 400 + "1\n" * 10_000],
    ids=["commas", "spaces", "ragged"],
)
def test_too_many_columns_or_cells_are_refused(content):
    with pytest.raises(ValueError, match="limit is 5,000 columns and 25,000,000 cells"):
        read(content)


def test_an_open_document_that_repeats_its_cells_past_the_limit_is_refused():
    def repeated(xml):
        xml = xml.replace(
            b"<table:table-row", b'<table:table-row table:number-rows-repeated="9999"'
        )
        return xml.replace(
            b"<table:table-cell", b'<table:table-cell table:number-columns-repeated="999"'
        )

    with pytest.raises(ValueError, match="limit is 5,000 columns"):
        read(with_sheet_edited((FILES / "open_document.ods").read_bytes(), repeated))


def test_an_endless_line_is_refused():
    for start in ("", "x y\n1 2\n"):
        with pytest.raises(ValueError, match="limit of 1,000,000"):
            read(start + "1 " * 600_000)


def assert_both_ways_agree(content, monkeypatch):
    def outcome():
        try:
            table = read(content)
        except ValueError as error:
            return str(error)
        return columns(table), table.dtypes.tolist(), table.attrs

    quick = outcome()
    monkeypatch.setattr(tables, "read_quickly", lambda *_: None)
    assert quick == outcome()


LATE_LINES = ["", ",,,", "NA,NA,NA,NA", "# paused", "#1,2,a,2024-01-01", "1,2", "1,?,a,2024-01-01"]
LATE_LINES += ["x,y,k,d", "Total,5,,", "1,oops,a,2024-01-01", "1,2, b ,NA", '1,2,"a\nb",2024-01-01']
LATE_LINES += ["1,0.000000000000000001953,a,2024-01-01", '1,"1,250",a,2024-01-01', "1,inf,a,-"]
LATE_LINES += ["1,1·250,a,2024-01-01", "1.000,2,a,2024-01-01", "0.000000001,1·5,a,2024-01-01"]
LATE_LINES += ["1,2,a,2024-01-01,9", '1,2,"a,2024-01-01', "1,True,a,2024-01-01", "Source: us"]
LATE_LINES += ["1,2,average,2024-01-01", "p,q,r,s", "1,#DIV/0!,#REF!,2024-01-01", "1,2,a,20240101"]
LATE_LINES += ["007,2,a,2024-01-01", "1,2 p,a,2024-01-01", "1E2,2,a,2024-01-01", "1,:,a,:"]


@pytest.mark.parametrize("line", LATE_LINES)
@pytest.mark.parametrize("rows_after", [0, 3])
@pytest.mark.parametrize("marks", [",.", ";,"])
def test_the_short_cut_agrees_with_the_careful_way(line, rows_after, marks, monkeypatch):
    rows = [f"{n},{n / 8},{'ab'[n % 2]},2024-01-{n % 28 + 1:02}" for n in range(600)]
    content = "\n".join(["Title", "x,y,k,d", *rows, line, *rows[:rows_after]])
    content = content.translate(str.maketrans(",.·", f"{marks}."))
    assert_both_ways_agree(content, monkeypatch)


@pytest.mark.parametrize("count", [5, 19, 21, 59, 61, 150])
@pytest.mark.parametrize("detail", ["Setting {0},{0}", "Setting {0},{0},on", "# note {0}", "Note"])
def test_the_short_cut_sees_past_a_preamble_of_any_length(count, detail, monkeypatch):
    rows = [f"{n},{n / 8},{n % 7}" for n in range(1500)]
    content = "\n".join([*map(detail.format, range(count)), "x,y,z", *rows])
    assert_both_ways_agree(content, monkeypatch)


@pytest.mark.parametrize("marks", [",.", ";,", "\t,", ";."])
def test_a_long_clean_file_takes_the_short_cut(marks, monkeypatch):
    monkeypatch.setattr(tables, "text_rows", lambda *both: itertools.islice(text_rows(*both), 300))
    content = "x,y,k\n" + "".join(f"{n},{n / 4},k{n % 2}\n" for n in range(2000))
    table = read(content.translate(str.maketrans(",.", marks)))
    assert table["y"].tolist() == [n / 4 for n in range(2000)]


@pytest.mark.parametrize("separator", [";", "    "])
def test_a_long_untidy_file_keeps_every_row_and_its_line_numbers(separator):
    rows = [f"{n:5}{separator}{1000.5 + n:9,}" for n in range(9000)]  # past any batch or piece
    lines = ["Log", f"    x{separator}        y", *rows[:5000], "# paused", "", *rows[5000:]]
    table = read("\n".join([*lines, f"Total{separator}        7"]))
    assert columns(table) == {"x": [*range(9000)], "y": [1000.5 + n for n in range(9000)]}
    assert "comments: line 5003." in table.attrs["notes"][1] and "9005" in table.attrs["notes"][2]
    second = "\n".join([*lines, "", f"    p{separator}        q", *rows[:900], "", "Source: us"])
    with pytest.raises(ValueError, match="2 tables: A2:B9004 .*; A9006:B9906 "):
        read(second)
    assert len(read(second, header_line=2)) == 9000 and len(read(second, header_line=9006)) == 900


def test_any_jumble_gives_a_table_or_a_value_error():
    rng = np.random.default_rng(0)
    pieces = [*'0123,,;.\t \n\n\n\r"#-a%/', "NA", "2024-01-01", "1.5", "Total", "(s)", "  "]
    tables_read = 0
    for _ in range(500):
        try:
            table = read("".join(rng.choice(pieces, rng.integers(1, 25))))
        except ValueError as error:
            assert re.search("line|empty|no rows|[Pp]ass", str(error))  # ours, and not a library's
        else:
            assert len(table) and table.columns.is_unique
            tables_read += 1
    assert tables_read > 100


def saved(rng):
    """A random table, the bytes of one way to save it, and the arguments that describe that way."""

    def pick(*options):
        return options[rng.integers(len(options))]

    separator = pick(",", ";", "\t", "aligned", "xlsx")
    decimal, rows = pick(".", ","), pick(3, 8, 30, 30, 30, 600 if rng.random() < 0.3 else 5)
    thousands = pick("", "", {".": ",", ",": "."}[decimal], "\u00a0", "'")
    date_form = pick("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y")
    kinds = ["number", *(pick("number", "number", "label", "date") for _ in range(pick(1, 2, 4)))]
    kinds = list(rng.permutation(kinds))
    names = list(rng.permutation(["time", "cost $", "a<b", "_id", "größe", "dose (mg)"]))
    names, expected, cells = names[: len(kinds)], [], []
    for kind in kinds:
        if kind == "number":
            places = pick(0, 1, 2, 3, 5)
            scale = 10.0 ** pick(0, 1, 3, 7)
            values = [float(f"{v:.{places}f}") for v in rng.normal(size=rows) * scale]
            marks = str.maketrans({",": thousands, ".": decimal})
            words = [f"{v:,.{places}f}".translate(marks) for v in values]
        elif kind == "label":
            values = words = [pick("yes", "no", "São Paulo", "a, b") for _ in range(rows)]
        else:
            values = list(pd.Timestamp("1990") + pd.to_timedelta(rng.integers(0, 12000, rows), "D"))
            words = [f"{day:{date_form}}" for day in values]
        words = list(values if separator == "xlsx" else words)
        values = list(values)
        if rng.random() < 0.3:
            at = rng.integers(rows)
            values[at], words[at] = None, pick("NA", "n/a", "#N/A")
        expected.append(values)
        cells.append(words)

    lines = [list(row) for row in zip(*cells)]
    if rng.random() < 0.3:
        lines.insert(rng.integers(1, rows), [])
    top = pick(
        [], [], [["Bench log"], []], [["# second run"], ["# on the bench by the north window"]]
    )
    has_names = rng.random() < 0.8
    units = pick([], [], [["(mm)"] * len(kinds)]) if has_names else []
    below = pick([], [], [[], ["Notes"], ["* A guess"]], [["Source: us"]], [[], ["By:", "Logger"]])
    lines = [*top, *[names] * has_names, *units, *lines, *below * (rows > 5)]
    names = names if has_names else [f"column {at + 1}" for at in range(len(kinds))]
    options = {"decimal": decimal, "day_first": not date_form.startswith("%m")}
    options["header_line"] = len(top) + 1 if has_names else 0
    if separator == "xlsx":
        return dict(zip(names, expected)), workbook(data=lines), options
    if separator == "aligned":
        justify = pick(str.rjust, str.ljust)
        text = ["".join(justify(cell, 24) for cell in line) for line in lines]
    else:
        joint, always = separator + pick("", " "), pick(False, False, True)
        text = [
            joint.join(f'"{cell}"' if always or separator in cell else cell for cell in line)
            for line in lines
        ]
        options["separator"] = separator
    encoding = pick("utf-8", "utf-8-sig", "utf-16", "cp1252")
    return dict(zip(names, expected)), pick("\n", "\r\n").join(text).encode(encoding), options


def test_a_saved_table_comes_back_or_the_error_names_the_fix():
    asked = 0
    for seed in range(400):
        expected, content, options = saved(np.random.default_rng(seed))
        given = {}
        while True:
            try:
                table = read(content, **given)
                break
            except ValueError as error:
                named = set(re.findall(r"(\w+)=", str(error))) & set(options) - set(given)
                assert named, f"seed {seed}: {error}"
                given |= {name: options[name] for name in named}
        asked += bool(given)
        assert columns(table) == expected, f"seed {seed}"
    assert asked < 40  # asking about every file would be safe, and useless
