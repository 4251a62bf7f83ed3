"""Workbooks as openpyxl and pandas write and open them."""

import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

MEAN = ("--method", "mean")
DAYS = [datetime.datetime(2024, 1, day) for day in (13, 14, 16)]
ROWS = [
    ["day", "site", "a", "b"],
    [DAYS[0], "x", 1.5, 1200.5],
    [DAYS[1], "y", None, 4],
    [DAYS[2], "z", 3, None],
]


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def respelled(spell):
    return [[spell(cell) for cell in row] for row in ROWS]


def with_notes_first():
    book = book_of(ROWS)
    book.create_sheet("Notes", 0).append(["version", 2])
    return book


def counted_from_1904():
    book = book_of(ROWS)
    book.epoch = CALENDAR_MAC_1904
    return book


def with_iso_dates():
    book = book_of(ROWS)
    book.iso_dates = True
    return book


WAYS = {
    "plain": lambda: book_of(ROWS),
    "title and margin": lambda: book_of([["Report"], [], *[[None, *row] for row in ROWS]]),
    "empty and total rows": lambda: book_of(
        [*ROWS[:2], [], *ROWS[2:], ["Total", None, "=SUM(C2:C5)", 1204.5]]
    ),
    "all as text": lambda: book_of(respelled(lambda cell: "n/a" if cell is None else str(cell))),
    "comma text": lambda: book_of(respelled(lambda cell: "1.200,5" if cell == 1200.5 else cell)),
    "error gaps": lambda: book_of(respelled(lambda cell: "#N/A" if cell is None else cell)),
    "notes first": with_notes_first,
    "1904": counted_from_1904,
    "iso dates": with_iso_dates,
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_saving_gives_the_same_grid(tenfill, tmp_path, way):
    WAYS[way]().save(tmp_path / "in.xlsx")
    tenfill("fill", "in.xlsx", "-o", "out.npz", "--max-gap", 0, "--complete-time", *MEAN)
    (grid,) = np.load(tmp_path / "out.npz").values()
    np.testing.assert_equal(grid, [[1.5, 1200.5], [np.nan, 4], [np.nan, np.nan], [3, np.nan]])


def test_only_the_gaps_change_and_they_are_tinted(tenfill, tmp_path):
    book = book_of(ROWS)
    sheet = book.active
    sheet["B2"] = "=1+1"
    sheet["B2"].data_type = "s"
    sheet["C3"].font = Font(bold=True)
    sheet.column_dimensions["A"].width = 31
    book.create_sheet("Sums")["A1"] = "=SUM(Sheet!C2:C4)"
    book.save(tmp_path / "in.xlsx")
    tenfill("fill", "in.xlsx", "-o", "in.xlsx", *MEAN)
    book = openpyxl.load_workbook(tmp_path / "in.xlsx")
    sheet = book["Sheet"]
    cells = [cell for row in sheet.iter_rows() for cell in row]
    tinted = [cell.coordinate for cell in cells if cell.fill.patternType == "solid"]
    assert tinted == ["C3", "D4"]
    assert sheet["C3"].font.bold
    assert all(sheet[place].data_type == "n" and sheet[place].value > 0 for place in tinted)
    assert [sheet[place].value for place in ("A2", "C2", "D2")] == [DAYS[0], 1.5, 1200.5]
    assert (sheet["B2"].value, sheet["B2"].data_type) == ("=1+1", "s")
    assert sheet.column_dimensions["A"].width == 31
    assert book["Sums"]["A1"].value == "=SUM(Sheet!C2:C4)"


@pytest.mark.parametrize(
    ("formula", "days"), [(None, [13, 14, 15, 16]), ("=Sheet!C4", [13, 14, 16, 15])]
)
def test_added_rows_move_no_cell_that_a_formula_may_use(tenfill, tmp_path, formula, days):
    book = book_of(ROWS)
    book.create_sheet("Other")["A1"] = formula
    book.save(tmp_path / "in.xlsx")
    tenfill("fill", "in.xlsx", "-o", "out.xlsx", "--complete-time", *MEAN)
    table = pd.read_excel(tmp_path / "out.xlsx")
    assert list(table.day.dt.day) == days
    assert table[["a", "b"]].notna().all(axis=None)


def test_a_formula_is_never_taken_for_a_gap_before_it_was_calculated(tenfill, tmp_path):
    book_of([["a", "b"], [1, 2], [3, "=A3*2"], [5, 6]]).save(tmp_path / "in.xlsx")
    assert 'row 3, column "b"' in tenfill.refuses("fill", "in.xlsx", "-o", "out.xlsx", *MEAN)


def test_a_sheet_is_chosen_by_name(tenfill, tmp_path):
    book = book_of(ROWS)
    other = book.create_sheet("Long list")
    for row in [["user", "film", "stars"], ["=a", 1, 4], ["=a", 2, None], ["b", 1, 2]]:
        other.append(row)
    other["A2"].data_type = other["A3"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    flags = ["--sheet", "long list", "--value", "stars", "--fill-all", *MEAN]
    tenfill("fill", "in.xlsx", "-o", "out.xlsx", *flags)
    sheets = pd.read_excel(tmp_path / "out.xlsx", sheet_name=None)
    assert sheets["Long list"].to_numpy().tolist() == [
        ["=a", 1, 4],
        ["=a", 2, 3],
        ["b", 1, 2],
        ["b", 2, 3],
    ]
    assert sheets["Sheet"].a.isna().sum() == 1
    assert '"Long list"' in tenfill.refuses("inspect", "in.xlsx", "--sheet", "absent")


def test_text_from_a_csv_stays_text_and_comes_back(tenfill, tmp_path):
    (tmp_path / "in.csv").write_text("name;zip;x\n=cmd();01234;1,5\n<b>&;99999;\n@x;00001;2,5\n")
    tenfill("fill", "in.csv", "-o", "out.xlsx", *MEAN)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [
        ("=cmd()", "s"),
        ("01234", "s"),
        (1.5, "n"),
    ]
    assert (sheet["A3"].value, sheet["C3"].value, sheet["C3"].fill.patternType) == (
        "<b>&",
        2,
        "solid",
    )
    tenfill("fill", "out.xlsx", "-o", "back.csv", *MEAN)
    assert (
        tmp_path / "back.csv"
    ).read_text() == "name,zip,x\n'=cmd(),01234,1.5\n<b>&,99999,2\n@x,00001,2.5\n"


def test_elements_may_have_a_prefix_and_no_reference(tenfill, tmp_path):
    book_of([["a", "b"], [1, None], [3, 5]]).save(tmp_path / "plain.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "plain.xlsx") as old,
        zipfile.ZipFile(tmp_path / "in.xlsx", "w") as new,
    ):
        for name in old.namelist():
            text = old.read(name).decode()
            if "worksheets/" in name:
                text = re.sub(r"<(/?)(?=\w)", r"<\1x:", re.sub(r' r="\w+"', "", text))
                text = text.replace("xmlns=", "xmlns:x=")
            new.writestr(name, text)
    tenfill("fill", "in.xlsx", "-o", "out.xlsx", *MEAN)
    assert pd.read_excel(tmp_path / "out.xlsx").to_numpy().tolist() == [[1, 5], [3, 5]]


def test_damaged_and_mislabelled_workbooks_are_refused(tenfill, tmp_path):
    book_of(ROWS).save(tmp_path / "whole.xlsx")
    for content, cause in [
        ((tmp_path / "whole.xlsx").read_bytes()[:-99], "truncated"),
        (b"a,b\n1,2\n", "not a zip"),
    ]:
        (tmp_path / "in.xlsx").write_bytes(content)
        assert cause in tenfill.refuses("inspect", "in.xlsx")
    (tmp_path / "whole.xlsx").rename(tmp_path / "in.csv")
    assert "extension" in tenfill.refuses("inspect", "in.csv")


def test_a_horizon_goes_above_the_newest_row_and_labels_are_tinted(tenfill, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["date", "level", "open"])
    for day, level, state in [(16, 1.5, True), (15, 2.5, None), (14, 3.5, True), (13, 2.5, False)]:
        book.active.append([datetime.datetime(2024, 1, day), level, state])
    book.save(tmp_path / "in.xlsx")
    tenfill("fill", "in.xlsx", "-o", "out.xlsx", "--horizon", "1", *MEAN)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value.day for cell in sheet["A"][1:]] == [17, 16, 15, 14, 13]
    assert sheet["C4"].value is True and sheet["C4"].fill.patternType == "solid"
