"""Headers of several rows, what is attached to a number, footers, ids, and advice that works."""

import ast
import re

import invented
import pandas as pd
import pytest
from test_tables import (
    AMBIGUOUS,
    FILES,
    assert_both_ways_agree,
    columns,
    dates,
    read,
    with_sheet_edited,
    workbook,
)

from bayeslab import read_table
from bayeslab_data.tables import NeedsOption

pytestmark = pytest.mark.filterwarnings("error")


def notes(table):
    return " ".join(table.attrs["notes"])


def rows(form, count=8):
    return "".join(form.format(n, n + 0.5, 20 - n) + "\n" for n in range(count))


XYZ, XY = rows("{},{},{}"), rows("{},{}")


# A header is a block of rows.


@pytest.mark.parametrize("options", [{}, {"header_line": 1}])
def test_names_that_are_numbers_are_known_by_the_units_under_them(options):
    table = read_table(FILES / "units_spelt_out.csv", **options)
    assert table.attrs["units"] == {"sweep": "second", "1": "Volt", "2": "Volt"}
    assert list(table) == ["sweep", "1", "2"] and len(table) == 8
    assert table.iloc[-1].tolist() == pytest.approx([0.007, 0.0275, -0.0141])


@pytest.mark.parametrize("options", [{}, {"header_line": 1}])
def test_settings_beside_the_units_are_named_and_make_no_column(options):
    table = read_table(FILES / "units_row_with_settings.csv", **options)
    assert table.shape == (8, 2) and table.iloc[-1].tolist() == [0.7, 0.2]
    assert table.attrs["units"] == {"Left": "Volt", "Right": "Volt"}
    assert "'Step', a setting of '5.0e-03'" in notes(table)


@pytest.mark.parametrize("options", [{}, {"header_line": 4}])
def test_sub_names_tell_repeated_names_apart(options):
    table = read_table(FILES / "names_then_subnames.csv", **options)
    rain, wind = "rain (mm)", "wind (m/s)"
    assert list(table) == ["date", rain, f"{rain} quality", wind, f"{wind} quality"]
    assert len(table) == 8 and table.iloc[-1].tolist() == [*dates("2021-03-21"), 10.5, 8, 4.1, 8]


@pytest.mark.parametrize(
    ("header", "line", "names"),
    [
        ("t,a,b\nGain,10,10\nOffset,0.0,0.1", 1, "t,a,b"),
        ("t,a,b\nUnits,V,V\nProbe,100,1", 1, "t,a,b"),
        ("t,a,b\nRange,500,900\nOffset,1,2\ns,V,V", 1, "t,a,b"),
        ("t,a,b\nTS,RN,Volts\n,,Min", 1, "t,a,b"),
        ("t,a,b\n5s,15s,20d", 1, "t,a,b"),
        ("Q1,Q2,Q3\nAge?,How tall?,Why?", 1, "Q1,Q2,Q3"),
        ("Drop test, bench two, Monday\nt,a,b", 2, "t,a,b"),
        ("Station,Lat,Lon\nOslo,59,10\nt,a,b", 3, "t,a,b"),
        ("Operator,Ann\nm,V,s", 2, "m,V,s"),
        ("Operator,Ann\nRate,100\n\nT,h,time", 4, "T,h,time"),
        ("t,400 nm,500 nm", 1, "t,400 nm,500 nm"),
        ("t,temp,temp\n,in,out", 1, "t,temp in,temp out"),
        ("# a, b\n" * 900 + "t,a,b", 901, "t,a,b"),
    ],
    ids=range(13),
)
def test_a_header_block_reads_the_same_with_its_line_or_without(header, line, names):
    expected = dict(zip(names.split(","), columns(read(XYZ)).values()))
    assert columns(read(f"{header}\n{XYZ}")) == expected
    assert columns(read(f"{header}\n{XYZ}", header_line=line)) == expected


@pytest.mark.parametrize("top", [",Men,,Women,\nyear,", "year,Men,,Women,\n,"])
def test_a_merged_cell_names_each_column_under_it(top):
    table = read(f"{top}mean,sd,mean,sd\n" + rows("{},{},{},1,2"))
    assert list(table) == ["year", "Men mean", "Men sd", "Women mean", "Women sd"]


def test_names_and_labels_that_look_like_units_are_not_taken_for_them():
    assert list(read(f"Operator,Ann\nRate,100\n\nm,V\n{XY}")) == ["m", "V"]
    assert columns(read("age,sex\nNA,m\n30,f\n41,m"))["sex"] == ["m", "f", "m"]


def test_a_line_of_details_above_a_table_with_no_names_is_no_second_table():
    table = read("Anytown\n37.7 105.9 m v\n" + rows("2016 {} {} {} 7 8"))
    assert table.shape == (8, 6) and table["column 4"].tolist() == list(range(20, 12, -1))


def test_a_first_or_last_row_with_a_word_for_its_input_is_data():
    table = read(f"dose,y\nblank,0.01\n{XY}sample A,5.5\nsample B,7\n\nunknown,3")
    assert table["y"].tolist() == [0.01, *(n + 0.5 for n in range(8)), 5.5, 7, 3]
    assert "read 'blank', 'sample A', 'sample B', 'unknown' as missing" in notes(table)


# A cell is a number and what is attached to it.


def test_a_unit_in_every_cell():
    table = read_table(FILES / "unit_in_cell.txt")
    assert table["column 2"].tolist() == [412, 431, 455, 470, 498, -12, 530, 551]
    assert table.attrs["units"] == {"column 2": "mV"} and "'mV'" in notes(table)


def test_flags_and_colons():
    table = read_table(FILES / "colon_missing.tsv", header_line=1)
    assert columns(table)["2012"] == [422, 380, 301, 520, 91, None]
    assert columns(table)["2013"] == [431, 391, None, 533, 95, 151]
    assert "flag 'p', 'bp': lines 3, 5" in notes(table) and "':' as missing: line 4" in notes(table)


def test_a_column_is_judged_whole():
    sun = read_table(FILES / "last_column_starts_late.txt")["sun"]
    assert len(sun) == 360 and sun[:340].isna().all() and sun.iloc[-1] == 52
    content = "x,y\n" + rows("{},pending", 70) + rows("{},{}", 900) + rows("{},pending", 50)
    assert read(content)["y"].count() == 900
    late = read("x,y\n" + rows("{},{}", 900) + "1,<0.1\n" + rows("{},{}", 900))
    assert late["y"][900] == "<0.1" and "line 902 has '<0.1'" in notes(late)
    assert late.attrs["text_notes"] == {"y": notes(late)}


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ("412mV|1e3mV|:", [412, 1000, None], "mV"),
        ("1,5 m/s|2,25 m/s*|3 m/s", [1.5, 2.25, 3], "m/s"),
        ("20 °C|−3 °C|0", [20, -3, 0], "°C"),
        ("5 cm|6|7", [5, 6, 7], "cm"),
        ("5 eggs|6 eggs|x", [5, 6, None], "eggs"),
        ("5%|7% p|: c", [5, 7, None], "%"),
        ("1.5E|2 s|3.5|4.5 (r)", [1.5, 2, 3.5, 4.5], None),
        ("inf|inf", [float("inf")] * 2, None),
    ],
)
def test_what_is_attached_to_a_number_is_taken_off(cells, values, unit):
    table = read("k\ty\n" + "".join(f"a\t{cell}\n" for cell in cells.split("|")))
    assert columns(table)["y"] == values and table.attrs["units"].get("y") == unit


@pytest.mark.parametrize(
    "cells",
    ["500 g|1.2 kg|750 g", "500 g|750 g|1.2", "900|1.2k|850", "40|12 M|50", "1|2|<0.1", "1|2|3+"]
    + ["1st|2nd|3rd", "11|12|12a", "3 Jan|4 Jan|5 Jan", "1 Elm Road|2 Elm Road", "1|2|3 or more"]
    + ["2|4|more|2|4|more", "placebo|5 mg|5 mg|placebo|9 mg|9 mg", "low|high|3"],
)
def test_what_changes_the_meaning_of_a_number_keeps_the_column_as_text(cells):
    table = read("x\ty\n" + "".join(f"1\t{cell}\n" for cell in cells.split("|")))
    assert table["y"].tolist() == cells.split("|")


# The data end where the rows stop looking like data.


def test_two_footers():
    table = read_table(FILES / "two_footers.csv")
    last = [values[-1] for values in columns(table).values()]
    assert len(table) == 6 and last == ["Rainfall", "Faro", 3.25, 3.5, None]
    assert "below the table: lines 11, 12" in notes(table)


@pytest.mark.parametrize(
    "content",
    [
        f"x,y\n{XY}Samples,800\nRate,1000\nOperator,Ann",
        f"x,y\n{XY}\nSymbol,Meaning\n1,Counted twice\n2,A guess",
        f"x,y\n{XY}" + "A line of words, from 2020\n\n" * 1500,
        "x y\n" + rows("{} {}") + "Measured on the bench in 2020\nand checked 3 times",
        "x  y\n" + rows("{}  {}") + "\n" + "Some words, written in 2020 by us\n" * 70,
    ],
    ids=range(5),
)
def test_a_footer_of_any_length_is_skipped(content):
    assert columns(read(content)) == columns(read(f"x,y\n{XY}"))


@pytest.mark.parametrize(
    "content",
    [
        "k,a,b,c\nEurope,,,\nfr,1,2,3\nde,2,3,4\nit,4,5,6\n\nAsia,,,\njp,400,,\nkr,500,,\n",
        "id,y\n" + rows("{},{}", 300) + rows("new site,9{}00", 300),
        "id,y\n" + rows("{},{}", 600) + rows("A{},9{}00", 600),
        "x,y,z\n" + rows("{},{},{}", 300) + "\n" + rows("{},,", 1),
        "a,b,y\nx,p,1\ny,q,2\nz,r,3\nw,,\n",
        f"x,y\n{XY}9,broke the glass\n",
    ],
    ids=range(6),
)
def test_thin_or_odd_rows_at_the_end_are_still_data(content):
    assert len(read(content)) == len(content.replace("\n\n", "\n").splitlines()) - 1


def test_a_last_label_with_no_values_is_pointed_out():
    assert "label and nothing else: line 4" in notes(read("k,y\na,1\nb,2\nEND,"))


# Reading never merges or bends values unseen.


def test_compact_dates():
    days = read_table(FILES / "compact_dates.csv")["day"]
    assert days.tolist() == list(pd.date_range("2021-12-28", "2022-01-04"))
    for first in ("2021-12-30", "30/12/2021", "30 Dec 2021"):
        table = read(f"d,y\n20211231,1\n{first},2\n:,3")
        assert columns(table)["d"] == [*dates("2021-12-31", "2021-12-30"), None]
    assert read("t,y\n202112312350,1\nNA,2")["t"][0] == pd.Timestamp("2021-12-31 23:50")
    for name, second in [("people", 20211232), ("student id", 20211230)]:
        assert read(f"{name},y\n20211231,1\n{second},2")[name].tolist() == [20211231, second]


def test_ids_that_differ_in_the_file_differ_in_the_table():
    table = read_table(FILES / "ids_like_numbers.csv")
    assert table["id"].tolist() == ["007", "7", "1E2", "100"] and "'007' and '7'" in notes(table)
    long = columns(read_table(FILES / "long_ids.csv"))["id"]
    assert long == ["9007199254740993", "9007199254740992", None]
    for ids in (["1E2", "100"], ["1E999", "5"], ["1" * 25, "1" * 24 + "2"]):
        assert read("id,y\n{},1\n{},2".format(*ids))["id"].tolist() == ids
    assert read("id\n1700000000000000001\n1700000000000000002")["id"].diff()[1] == 1


def test_numbers_that_only_look_like_ids_are_numbers():
    table = read("month,zip,mass,y\n01,02134,6" + "0" * 24 + ",1.10\n12,10001,1,1.1")
    assert table.iloc[0].tolist() == [1, 2134, 6e24, 1.1]
    assert notes(table) == "In 'zip', numbers were read without the zeros at their start."


@pytest.mark.parametrize("first", ["{}", "{:02}", "{:05}", "2021{:02}01"])
@pytest.mark.parametrize(
    "middle",
    ["007", "7", '"007"', "1E1", "9007199254740993\t1\ta\n", "5\t#N/A\ta\n5", "5\t1\t#N/A\n5"],
)
def test_the_short_cut_hides_nothing_in_the_middle_of_a_file(first, middle, monkeypatch):
    half = "".join(f"{first.format(n % 12 + 1)}\t{n / 8}\ta\n" for n in range(400))
    assert_both_ways_agree(f"id\ty\tk\n{half}{middle}\t1\ta\n{half}", monkeypatch)


def test_a_spreadsheet_error_gets_a_note():
    grid = [["x", "y", "k"], [1, 2.5, "a"], [2, "#DIV/0!", "#REF!"], [3, 4.5, "b"]]
    for content in (workbook(data=grid), "\n".join(",".join(map(str, row)) for row in grid)):
        table = read(content)
        assert columns(table) == {"x": [1, 2, 3], "y": [2.5, None, 4.5], "k": ["a", None, "b"]}
        assert "'#DIV/0!' as missing: line 3" in notes(table) and "'#REF!'" in notes(table)


@pytest.mark.parametrize(
    "stored", [b'"float" office:value="0"', b'"string" office:string-value=""']
)
def test_an_open_document_error_is_neither_zero_nor_silent(stored):
    def with_error(xml):
        cell = b'"float" office:value="-3.75"><text:p>-3.75'
        return xml.replace(cell, stored + b' calcext:value-type="error"><text:p>#DIV/0!')

    table = read(with_sheet_edited((FILES / "open_document.ods").read_bytes(), with_error))
    assert columns(table)["height"] == [1.25, 2.5, None, 0.004] and "#DIV/0!" in notes(table)


# Advice works.


def suggested(message):
    """Each argument that a message spells out."""
    found = re.findall(r"""\b([a-z_]+)=("[^"]*"|'[^']*'|\w+)""", message)
    return [(name, ast.literal_eval(value)) for name, value in found]


def summary(table):
    return ",".join(table), len(table), [*columns(table).values()][-1][-1]


SETTINGS = "".join(f"key {chr(97 + n % 26)},{n}\n" for n in range(400))
NUMBERED = "column 1,column 2,column 3"
# A file, and for each argument that it is told to try: the names, the rows and the last value.
ADVICE = [
    (
        (FILES / "settings_above_wide_table.txt").read_bytes(),
        {
            ("header_line", 6): ("Time,400,410,420,430,440", 6, 0.44),
            ("header_line", 0): (f"{NUMBERED},column 4,column 5,column 6", 7, 0.44),
        },
    ),
    (f"{SETTINGS}t,a,b\n{XYZ}", {("header_line", 401): ("t,a,b", 8, 13)}),
    (f"{SETTINGS}\nt,a\n{XY}", {("cells", "A402:B410"): ("t,a", 8, 7.5)}),
    (
        f"low,high\n1,2\n3,4\n\nt,a,b\n,in,out\ns,V,V\n{XYZ}",
        {("cells", "A5:C15"): ("t,a,b", 8, 13)},
    ),
    (
        "Length,8,,1,2\nRate,5,,2,3\n" + rows(",,,{},{}"),
        {("cells", "D1:E10"): ("column 1,column 2", 10, 7.5)},
    ),
    (f"x,y\n{XY}\np,q\n5,6", {("header_line", 11): ("p,q", 1, 6)}),
    (f"Drop test, bench\n{XYZ}", {("header_line", 0): (NUMBERED, 8, 13)}),
    (f"t,a,b\n5s,15s,20d\n{XYZ}", {("header_line", 2): ("5s,15s,20d", 8, 13)}),
    (f"t,a\nwhen,what\n{XY}", {("header_line", 1): ("t,a", 8, 7.5)}),
    ("Operator,A\nRate,100\nk,y\na,1\nb,2", {("header_line", 3): ("k,y", 2, 2)}),
    (
        "k,y\na,oops\nb,1\nc,2",
        {("header_line", 1): ("k,y", 3, 2), ("header_line", 2): ("a,oops", 2, 2)},
    ),
    (
        "x;y\n1;1.250\n2;2.500",
        {("decimal", ","): ("x,y", 2, 2500), ("decimal", "."): ("x,y", 2, 2.5)},
    ),
    ("x\ty\n1\t12.500\n2\t13.100", {("decimal", ","): ("x,y", 2, 13100)}),
    (
        "1,5\n2,25",
        {("separator", ","): ("column 1,column 2", 2, 25), ("decimal", ","): ("column 1", 2, 2.25)},
    ),
    (workbook(a=[["t, s"], ["1,2"], ["2,35"]]), {("decimal", ","): ("t, s", 2, 2.35)}),
    (
        "d\n01/02/2024\n03/02/2024",
        {
            ("day_first", True): ("d", 2, *dates("2024-02-03")),
            ("day_first", False): ("d", 2, *dates("2024-03-02")),
        },
    ),
    ("d\n01.02.2024\n03.02.2024", {("day_first", False): ("d", 2, *dates("2024-03-02"))}),
    ("d\n24-01-15\n24-01-16", {("day_first", True): ("d", 2, *dates("2016-01-24"))}),
    (f"x,y\n{XY}".encode("utf-16-le"), {("encoding", "utf-16-le"): ("x,y", 8, 7.5)}),
    (f"x,y\n{XY}".encode("utf-16-be"), {("encoding", "utf-16-be"): ("x,y", 8, 7.5)}),
    (workbook(a=[["x"], [1], [2]], b=[["z"], [3], [4]]), {("sheet", "a"): ("x", 2, 2)}),
]


@pytest.mark.parametrize(("content", "outcomes"), ADVICE, ids=range(len(ADVICE)))
def test_each_argument_that_an_error_or_a_note_suggests_gives_the_right_table(content, outcomes):
    try:
        advice = suggested(notes(read(content)))
    except NeedsOption as error:
        advice = suggested(str(error))
        assert all(value in error.options[name] for name, value in advice)
    followed = {(name, value): summary(read(content, **{name: value})) for name, value in advice}
    assert followed == outcomes


@pytest.mark.parametrize("content", [each[0] for each in AMBIGUOUS], ids=range(len(AMBIGUOUS)))
def test_every_value_that_an_error_carries_gives_a_table(content):
    with pytest.raises(NeedsOption) as asked:
        read(content)
    options = asked.value.options
    assert set(options) == set(re.findall(r"\b([a-z_]+)=", str(asked.value)))
    assert all(len(read(content, **{name: value})) for name in options for value in options[name])


def test_header_line_reaches_a_short_table_above_a_long_one():
    content = f"x,y\n1,2\n3,4\n\nk,a,b\n{rows('s{},{},{}', 50)}"
    assert columns(read(content, header_line=1)) == {"x": [1, 3], "y": [2, 4]}


def test_a_message_about_the_names_quotes_a_line_that_differs_from_them():
    with pytest.raises(NeedsOption, match="line 1 has 2 name.* line 3 has 3 cell"):
        read(f"x,y\n1,2\n{XYZ}")


@pytest.mark.parametrize("kind", invented.KINDS)
def test_an_invented_export_comes_back(kind):
    asked = 0
    for seed in range(60):
        made = invented.export(seed, kind)
        try:
            table = read(made.content)
        except NeedsOption as error:
            asked += 1
            table = read(made.content, **dict(suggested(str(error))[:1]))
        assert columns(table) == made.expected, f"seed {seed}"
        assert table.attrs["units"] == made.units, f"seed {seed}"
        assert all(words in notes(table) for words in made.noted), f"seed {seed}"
        told = read(made.content, header_line=made.options["header_line"])
        assert columns(told) == made.expected, f"seed {seed}"
    assert asked <= 2
