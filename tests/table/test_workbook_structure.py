"""What a workbook holds besides its cells: merged ranges, formulas, tables and styles."""

import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pytest
import xlsxwriter

MEAN = ("--method", "mean")
START = datetime.datetime(2024, 1, 1)


def new_book(path, rows, **options):
    """xlsxwriter, unlike openpyxl, stores the results of formulas."""
    book = xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd", **options})
    sheet = book.add_worksheet("data")
    for number, row in enumerate(rows):
        sheet.write_row(number, 0, row)
    return book, sheet


def daily(skipped=(), days=12):
    kept = [day for day in range(days) if day not in skipped]
    return [["date", "a", "b"]] + [
        [START + datetime.timedelta(day), 10.5 + day, 20.25 + 2 * day] for day in kept
    ]


def rewrite(path, change):
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name).decode() for name in old.namelist()}
    with zipfile.ZipFile(path, "w") as new:
        for name, text in parts.items():
            new.writestr(name, change(text))


def part(path, name="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode()


def has_value(path, cell):
    return re.search(rf'<c r="{cell}"[^>]*[^/]><[vi]', part(path)) is not None


def test_a_merged_value_holds_for_its_rows_and_hidden_cells_stay_empty(tenfill, tmp_path):
    rows = daily()
    rows[2][1] = None
    book, sheet = new_book(tmp_path / "in.xlsx", rows)
    sheet.merge_range("C8:C10", 32.25, book.add_format())
    book.close()
    assert tenfill("fill", "in.xlsx", "-o", "out.xlsx", *MEAN)["filled"] == 1
    written = [has_value(tmp_path / "out.xlsx", cell) for cell in ("B3", "C8", "C9", "C10")]
    assert written == [True, True, False, False]
    tenfill("fill", "in.xlsx", "-o", "out.npy", *MEAN)
    assert list(np.load(tmp_path / "out.npy")[6:10, 1]) == [32.25, 32.25, 32.25, 38.25]


def test_an_empty_merged_range_is_filled_where_it_shows(tenfill, tmp_path):
    book, sheet = new_book(tmp_path / "in.xlsx", daily())
    sheet.merge_range("B4:C5", None, book.add_format())
    book.close()
    tenfill("fill", "in.xlsx", "-o", "out.xlsx", *MEAN)
    written = [has_value(tmp_path / "out.xlsx", cell) for cell in ("B4", "B5", "C4", "C5")]
    assert written == [True, False, False, False]


def test_an_array_formula_keeps_its_whole_range(tenfill, tmp_path):
    rows = [[*row, "twice" if row[0] == "date" else 2 * row[1]] for row in daily()]
    rows[4][1], rows[4][3] = None, 777
    book, sheet = new_book(tmp_path / "in.xlsx", rows)
    sheet.write_array_formula("D2:D13", "{=IF(B2:B13>0,B2:B13*2,NA())}", value=21)
    sheet.write_column("D3", [row[3] for row in rows[2:]])
    book.close()
    rewrite(tmp_path / "in.xlsx", lambda text: text.replace("><v>777<", ' t="e"><v>#N/A<'))
    assert "D5" in str(tenfill("fill", "in.xlsx", "-o", "out.xlsx", *MEAN)["warnings"])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["D2"].value.ref, sheet["D5"].value) == ("D2:D13", "#N/A")
    assert sheet["B5"].data_type == "n" and sheet["B5"].value > 10


def test_an_added_date_is_stored_and_shown_like_the_others(tenfill, tmp_path):
    book = openpyxl.Workbook(iso_dates=True)
    for row in daily(skipped=[4]):
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    tenfill("fill", "in.xlsx", "-o", "out.xlsx", "--complete-time", *MEAN)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert sheet["A6"].value == START + datetime.timedelta(4)
    assert sheet["A6"].number_format == sheet["A5"].number_format
    assert re.search(r'<c r="A6"[^>]* t="d"', part(tmp_path / "out.xlsx"))


@pytest.mark.parametrize(
    ("totals", "pinned", "extent", "row"),
    [(False, False, "A1:D13", 6), (True, False, "A1:D14", 6), (False, True, "A1:D13", 13)],
)
def test_a_table_grows_over_added_rows(tenfill, tmp_path, totals, pinned, extent, row):
    rows = daily(skipped=[4])
    book, sheet = new_book(tmp_path / "in.xlsx", rows)
    columns = [
        {"header": "date", "total_string": "Total"},
        {"header": "a", "total_function": "sum", "total_value": 177.5},
        {"header": "b"},
        {"header": "sum", "formula": "=[@[a]]+[@[b]]"},
    ]
    sheet.add_table(0, 0, 11 + totals, 3, {"columns": columns, "total_row": totals})
    for number, (_, a, b) in enumerate(rows[1:], 1):
        sheet.write_formula(number, 3, "=[[#This Row],[a]]+[[#This Row],[b]]", value=a + b)
    if pinned:
        book.add_worksheet().write_formula("A1", "=data!B9")
    book.close()
    tenfill("fill", "in.xlsx", "-o", "out.xlsx", "--complete-time", *MEAN)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["data"]
    table = sheet.tables["Table1"]
    assert (table.ref, table.autoFilter.ref) == (extent, "A1:D13")
    assert sheet.cell(row, 1).value == START + datetime.timedelta(4)
    assert sheet.cell(row, 4).value == sheet["D2"].value
    assert not totals or sheet["A14"].value == "Total"


@pytest.mark.parametrize("pinned", [False, True])
def test_a_long_sheet_is_changed_as_one_that_is_read_whole(tenfill, tmp_path, pinned):
    rows = daily(skipped=range(3, 2990, 7), days=3000)
    for row in rows[2::5]:
        row[2] = None
    for name, comment in ("cut", ""), ("whole", "<!-- -->"):
        book, _ = new_book(tmp_path / "in.xlsx", rows)
        if pinned:
            book.add_worksheet().write_formula("A1", "=data!B9")
        book.close()
        rewrite(tmp_path / "in.xlsx", lambda text, end=comment: text + end)
        tenfill("fill", "in.xlsx", "-o", f"{name}.xlsx", "--complete-time", *MEAN)
    assert part(tmp_path / "cut.xlsx") == part(tmp_path / "whole.xlsx")
    cells = list(openpyxl.load_workbook(tmp_path / "cut.xlsx")["data"].values)[1:]
    days = [(day - START).days for day, _, _ in cells]
    assert (sorted(days) if pinned else days) == list(range(3000))
    assert all(None not in row for row in cells)


def test_rows_out_of_order_are_found_anywhere_in_a_long_sheet(tenfill, tmp_path):
    new_book(tmp_path / "in.xlsx", daily(days=3000))[0].close()
    rows = re.findall("<row .*?</row>", part(tmp_path / "in.xlsx"))
    whole = (tmp_path / "in.xlsx").read_bytes()
    # This row starts the second stretch that is parsed on its own.
    cut = next(k for k in range(3000) if len("".join(rows[:k])) + 10 >= 1 << 16)
    for repeated in cut - 1, 2000:
        (tmp_path / "in.xlsx").write_bytes(whole)
        rewrite(tmp_path / "in.xlsx", lambda text, r=rows[repeated]: text.replace(r, 2 * r))
        assert f'row "{repeated + 1}" is out of order' in tenfill.refuses("inspect", "in.xlsx")


def test_a_workbook_without_settings_is_still_calculated_again(tenfill, tmp_path):
    rows = daily()
    rows[3][1] = None
    book, _ = new_book(tmp_path / "in.xlsx", rows)
    book.define_name("all", "=data!$B$2:$B$13")
    book.close()
    rewrite(tmp_path / "in.xlsx", lambda text: re.sub("<calcPr[^>]*>", "<extLst/>", text))
    tenfill("fill", "in.xlsx", "-o", "out.xlsx", *MEAN)
    settings = '</definedNames><calcPr fullCalcOnLoad="1"/><extLst/>'
    assert settings in part(tmp_path / "out.xlsx", "xl/workbook.xml")


def random_book(path, draw):
    """A table among some of the things that workbooks hold. Gives the places of its gaps."""
    chance = lambda: bool(draw.integers(2))  # noqa: E731
    book, sheet = new_book(path, [], date_1904=chance(), constant_memory=chance())
    top, left, height = int(draw.integers(3)), int(draw.integers(3)), int(draw.integers(12, 30))
    looks = [{}, {"num_format": "0.00"}, {"bold": 1, "num_format": "0%"}, {"border": 1}]
    styles = [book.add_format(looks[k]) for k in draw.integers(len(looks), size=3)]
    sheet.write_row(top, left, ["when", "u", "v", "w", "remark"])
    gaps = set()
    for row in range(top + 1, top + height):
        sheet.write(row, left, START + datetime.timedelta(hours=row))
        for column, style in enumerate(styles, left + 1):
            value = draw.normal(5, 2) * 10.0 ** (3 * (column - left - 2))
            if row > top + 3 and draw.random() < 0.2:
                gaps.add((row + 1, column + 1))
                sheet.write(row, column, [None, "NA"][chance()], [None, style][chance()])
            elif draw.random() < 0.1:
                sheet.write_formula(row, column, f"={value}*1", style, value)
            else:
                sheet.write(row, column, value, style)
        sheet.write_string(row, left + 4, f"=<é & {draw.integers(1 << 30)}> seen")
    if chance():
        sheet.conditional_format(0, 0, 50, 5, {"type": "3_color_scale"})
        sheet.write_comment(top + 1, left + 1, "checked")
    if chance():
        sheet.autofilter(top, left, top + height - 1, left + 4)
        sheet.freeze_panes(top + 1, 0)
    book.add_worksheet("notes").merge_range("A1:C2", "text", styles[0])
    book.close()
    return gaps


@pytest.mark.parametrize("seed", range(12))
def test_nothing_but_the_gaps_changes(tenfill, tmp_path, seed):
    gaps = random_book(tmp_path / "in.xlsx", np.random.default_rng(seed))
    assert tenfill("fill", "in.xlsx", "-o", "out.xlsx", *MEAN)["filled"] == len(gaps)
    before, after = (openpyxl.load_workbook(tmp_path / name) for name in ("in.xlsx", "out.xlsx"))
    assert (before.sheetnames, before.epoch) == (after.sheetnames, after.epoch)
    kept = ("value", "data_type", "number_format", "font", "border", "fill", "comment")
    for old, new in zip(before, after, strict=True):
        for name in ("dimensions", "merged_cells", "auto_filter", "freeze_panes"):
            assert getattr(old, name) == getattr(new, name)
        assert list(old.conditional_formatting) == list(new.conditional_formatting)
        for cell in (cell for row in new.iter_rows() for cell in row):
            if new.title == "data" and (cell.row, cell.column) in gaps:
                assert cell.data_type == "n" and np.isfinite(cell.value)
            else:
                twin = old[cell.coordinate]
                assert [repr(getattr(cell, n)) for n in kept] == [
                    repr(getattr(twin, n)) for n in kept
                ]
