"""Several tables in one sheet, and marks among numbers."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bayeslab import read_table

pytestmark = pytest.mark.filterwarnings("error")

FILES = Path(__file__).parent / "files"


def read(content, **options):
    return read_table(
        io.BytesIO(content.encode()) if isinstance(content, str) else content, **options
    )


def listed(content):
    with pytest.raises(ValueError, match='tables: .* such as cells="') as error:
        read(content)
    return re.findall(r"([A-Z]+\d+:[A-Z]+\d+) \(", str(error.value))


def test_tables_side_by_side_are_listed_and_each_can_be_chosen():
    file = FILES / "side_by_side.xlsx"
    assert listed(file) == ["C3:D43", "E1:F9"]
    table = read(file, cells="E1:F9")
    assert list(table) == ["position", "volts"] and len(table) == 8
    assert table.iloc[0].tolist() == [10, 0.5] and table.equals(read(file, cells="$e:$f"))
    assert read(file, cells="C3:D43")["gain"].tolist() == list(range(0, 120, 3))


def test_a_block_under_a_blank_row_is_not_merged():
    assert listed(FILES / "second_block.xlsx") == ["A1:C9", "A11:C18"]
    assert read(FILES / "second_block.xlsx", cells="A1:C9")["load g"].tolist() == [*range(100, 108)]


def test_tables_with_variables_in_rows_get_a_message():
    with pytest.raises(ValueError, match="3 tables.*transpose"):
        read(FILES / "sideways_blocks.csv")


@pytest.mark.parametrize(
    ("content", "blocks"),
    [
        ("x,y\n1,2\n3,4\np,q\n5,6\n7,8", ["A1:B3", "A4:B6"]),
        ("Run 1\nx,y\n1,2\n3,4\n\nRun 2\nx,y\n5,6\n7,8", ["A2:B4", "A7:B9"]),
        ("x,y\n1,2\n3,4\n\np,q\n" + "5,6\n" * 900, ["A1:B3", "A5:B905"]),
        ("k,y\n" + "a,1\n" * 9 + "\nj,z\nc,3\nd,4", ["A1:B10", "A12:B14"]),
        ("x,y,,x,y\n" + "1,2,,3,4\n" * 900, ["A1:B901", "D1:E901"]),
        ("x,y,,p,q\n1,2,,3,4\n1,2,,3,4\n1,2,,,", ["A1:B4", "D1:E3"]),
        ("x,y,,\n1,2,p,q\n" + "1,2,3,4\n" * 900, ["A1:B902", "C2:D902"]),
    ],
    ids=range(7),
)
def test_tables_in_a_text_file(content, blocks):
    assert listed(content) == blocks
    for block in blocks:
        top, bottom = map(int, re.findall(r"\d+", block))
        assert read(content, cells=block).shape == (bottom - top, 2)


@pytest.mark.parametrize(
    ("content", "shape"),
    [
        ("x,y,,p,q\n1,2,,3,4\n5,6,,7,8", (2, 4)),
        ("x,y\n1,2\n3,4\n\n5,6\n7,8", (4, 2)),
        ("x,y\n1,2\n3,4\n\nx,y\n5,6\n7,8", (4, 2)),
        ("x,y,z\n1,2,\n3,4,\n5,6,7\n7,8,9", (4, 3)),
        ("x,y,z\n1,2,\n3,4,\n\n5,6,7\n7,8,9", (4, 3)),
        ("x,y,z\n1,2,3\n3,4,5\n\nMean,,4\nSD,,1.4", (2, 3)),
        ("Range,0,10\nOffset,1,2\n\nx,y,z\n" + "1,2,3\n" * 9, (9, 3)),
        ("2024-01-01,3\n17,5\n\nx,y,z\n" + "1,2,3\n" * 9, (9, 3)),
    ],
    ids=range(8),
)
def test_one_table_with_gaps_is_still_one(content, shape):
    assert read(content).shape == shape


def test_a_column_that_stops_or_a_nameless_one_that_starts_after_a_gap_is_asked_about():
    stops, starts = "x,y,z\n1,2,3\n3,4,5\n\n5,,7\n7,,9", "x,y,\n1,2,\n3,4,\n\n5,6,7\n7,8,9"
    assert listed(stops) == ["A1:C3", "A5:C6"] and listed(starts) == ["A1:B3", "A5:C6"]
    assert read(stops, cells="A:C")["z"].tolist() == [3, 5, 7, 9]


def test_header_line_still_chooses_among_stacked_tables():
    content = "x,y\n1,2\n3,4\n\np,q\n5,6\n7,8"
    assert [read(content, header_line=n).iloc[:, 1].tolist() for n in (1, 5)] == [[2, 4], [6, 8]]


def test_two_tables_placed_at_random_are_found_where_they_were_put():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        grid, top, left, put = np.full((60, 14), "", dtype=object), *rng.integers(0, 3, 2), {}
        for names, (rows, width) in zip(("abc", "pqr"), rng.integers([3, 2], [12, 4], (2, 2))):
            rows += 12 * bool(put)
            table = pd.DataFrame(rng.integers(0, 99, (rows, width)) / 4, columns=[*names[:width]])
            grid[top : top + rows + 1, left : left + width] = [list(table), *table.to_numpy()]
            put[f"{chr(65 + left)}{top + 1}:{chr(64 + left + width)}{top + rows + 1}"] = table
            across, down = [(width + 1, 0), (width, 2), (0, rows + 1), (0, rows + 3)][seed % 4]
            top, left = top + down, left + across
        content = pd.DataFrame(grid).to_csv(header=False, index=False)
        assert listed(content) == list(put), seed
        for cells, table in put.items():
            pd.testing.assert_frame_equal(read(content, cells=cells), table)


def test_stars_are_missing_among_numbers_and_labels_elsewhere():
    autumn = read(FILES / "stars_for_missing.csv")["autumn"]
    assert len(autumn) == 9 and autumn.iloc[7] == 1.45 and np.isnan(autumn.iloc[8])
    table = read("p,stars,hotel\n0.01,**,3*\n0.001,***,4*")
    assert table.iloc[1].tolist() == [0.001, "***", "4*"]


def test_flags_are_dropped_and_named():
    table = read(FILES / "flags_after_numbers.txt")
    assert table["high"].tolist() == [*range(6, 16)]
    assert np.isnan(table["rain"][1]) and table["rain"][9] == 70
    assert table.attrs["units"] == {"high": "degC", "rain": "mm"}
    notes = " ".join(table.attrs["notes"])
    assert "flag '*': line 8" in notes and "'Unchecked' that ends the row: lines 13, 14" in notes
    assert read("x;y\n1;2,5†\n2;3,5 (p)\n3;4;est\n4;5")["y"].tolist() == [2.5, 3.5, 4, 5]
    with pytest.raises(ValueError, match="line 3 has 3 cell"):  # the rest of a label is no flag
        read("x,city\n1,Rome\n2,Paris, Texas\n3,Oslo\n4,Bern")


def test_a_code_is_kept_and_pointed_out():
    table = read(FILES / "code_for_missing.txt")
    assert table.shape == (24, 5) and table.attrs["codes"] == {"column 5": [-9.99]}
    assert "-9.99 (6 rows) looks like a code" in table.attrs["notes"][-1]
    for values in ("-9 -9 -3 4", "9.99 9.99 9.99 1.5 2", "99 99 99 80 20", "-9 1 2", "9 9 1 2"):
        assert "codes" not in read("y\n" + values.replace(" ", "\n")).attrs
    assert read("y\n-99\n-99\n5\n700").attrs["codes"] == {"y": [-99]}
