"""Text tables through the command: real files, pipes, other programs' readers, and the limits."""

import gzip
import resource
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

MEAN = ("--method", "mean")
TABLE = "date,site,a\n2024-01-15,x,100\n2024-01-13,y,\n2024-01-16,z,300\n"
FILLED = TABLE.replace("y,", "y,200")


@pytest.mark.parametrize(
    "name", ["ETTh1.csv", "pm25_ground.txt", "pm25_missing.txt", "pm25_latlng.txt"]
)
def test_real_wide_tables_keep_what_was_typed(tenfill, tmp_path, real_data, name):
    tenfill("fill", real_data / name, "-o", name, *MEAN)
    before, after = (pd.read_csv(folder / name, dtype=str) for folder in (real_data, tmp_path))
    pd.testing.assert_frame_equal(after.where(before.notna()), before)
    assert after.iloc[:, 1:].astype(float).notna().all(axis=None)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("ml-latest-small/ratings.csv", [610, 9724, 267]),
        ("wsdream2/rtdata-slice.txt", [142, 60, 64]),
    ],
)
def test_real_lists_need_no_flags(tenfill, tmp_path, real_data, name, shape):
    out = tmp_path / name.split("/")[1]
    assert tenfill("fill", real_data / name, "-o", out, *MEAN)["shape"] == shape
    assert out.read_bytes() == (real_data / name).read_bytes()


def test_a_real_table_becomes_a_workbook(tenfill, tmp_path, real_data):
    tenfill("fill", real_data / "pm25_latlng.txt", "-o", "out.xlsx", *MEAN)
    expected = pd.read_csv(real_data / "pm25_latlng.txt", dtype={"sensor_id": str})
    pd.testing.assert_frame_equal(
        pd.read_excel(tmp_path / "out.xlsx", dtype={"sensor_id": str}), expected
    )


def test_pipes_and_gzip(tenfill, tmp_path):
    assert tenfill.run("fill", "-", "-o", "-", *MEAN, input=TABLE).stdout == FILLED
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(TABLE.encode()))
    tenfill("fill", "in.csv.gz", "-o", "out.csv.gz", *MEAN)
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode() == FILLED


def test_utf16_is_named_and_kept(tenfill, tmp_path):
    (tmp_path / "in.txt").write_text(TABLE, encoding="utf-16")
    assert "--encoding" in tenfill.refuses("inspect", "in.txt")
    tenfill("fill", "in.txt", "-o", "out.txt", "--encoding", "utf-16", *MEAN)
    assert (tmp_path / "out.txt").read_text(encoding="utf-16") == FILLED


def test_flags_and_counts_follow_the_rows_of_the_file(tenfill, tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    assert tenfill("fill", "in.csv", "-o", "out.csv", "--flags", "flags.csv", *MEAN)["filled"] == 1
    assert (
        tmp_path / "flags.csv"
    ).read_text() == "date,site,a\n2024-01-15,x,0\n2024-01-13,y,1\n2024-01-16,z,0\n"


def test_matrix_market_opens_in_scipy(tenfill, tmp_path):
    scipy.io.mmwrite(tmp_path / "list.mtx", scipy.sparse.coo_array([[1, 0, 2], [0, 4, 0]]))
    tenfill("fill", "list.mtx", "-o", "out.mtx", "--fill-all", *MEAN)
    expected = [[1, 7 / 3, 2], [7 / 3, 4, 7 / 3]]
    np.testing.assert_allclose(
        scipy.io.mmread(tmp_path / "out.mtx", spmatrix=False).toarray(), expected
    )
    scipy.io.mmwrite(tmp_path / "array.mtx", np.array([[1, np.nan, 2], [np.nan, 4, 7 / 3]]))
    tenfill("fill", "array.mtx", "-o", "out.mtx", *MEAN)
    np.testing.assert_allclose(scipy.io.mmread(tmp_path / "out.mtx", spmatrix=False), expected)


def test_a_cube_becomes_a_long_table_that_needs_no_flags(tenfill, tmp_path):
    cube = np.arange(24.0).reshape(2, 3, 4)
    np.save(tmp_path / "in.npy", cube)
    tenfill("fill", "in.npy", "-o", "long.csv", *MEAN)
    tenfill("fill", "long.csv", "-o", "back.npy", *MEAN)
    np.testing.assert_equal(np.load(tmp_path / "back.npy"), cube)


def long_line(path):
    path.write_bytes(b"a,b\n1,2\n3," + b"4" * (33 << 20) + b"\n")


def many_columns(path):
    path.write_bytes(b"1," * (2 << 20))


def many_cells(path):
    path.write_bytes(b"1," * 999 + b"1\n" + (b"," * 999 + b"1\n") * 70_000)


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b"1,2\n" * (1 << 20)) * 200)


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1"] = 1
    book.save(path)
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b"</sheetData>", b"<row/>" * 200_000 + b"</sheetData>")
    with zipfile.ZipFile(path, "w") as new:
        for name, content in parts.items():
            new.writestr(name, content)


@pytest.mark.parametrize(
    ("make", "name", "cause"),
    [
        (long_line, "in.csv", "line 3: the line is longer than 32 MiB"),
        (many_columns, "in.csv", "more than 1048576 columns"),
        (many_cells, "in.csv", "x 1000 cells needs"),
        (gzip_bomb, "in.csv.gz", "unpacks to more than"),
        (far_cell, "in.xlsx", "the sheet needs"),
    ],
)
def test_input_past_a_limit_is_refused_in_little_memory(tenfill, tmp_path, make, name, cause):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    if tenfill.run("--version", preexec_fn=limit).returncode != 0:
        pytest.skip("this build does not start under a memory limit, as with the sanitizers")
    make(tmp_path / name)
    done = tenfill.run("fill", name, "-o", "out.csv", *MEAN, preexec_fn=limit)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not (tmp_path / "out.csv").exists()
    (tmp_path / name).unlink()


def test_an_empty_row_among_records_stays_empty_where_every_column_has_gaps(tenfill, tmp_path):
    rows = [f"{'' if k == 5 else ('flat', 'house')[k % 2]},{k * 7 % 11}.5" for k in range(40)]
    rows[8] = "flat,"
    (tmp_path / "in.csv").write_text("\n".join(["type,area", *rows[:20], ",", *rows[20:]]) + "\n")
    assert tenfill("fill", "in.csv", "-o", "out.csv")["filled"] == 2
    assert (tmp_path / "out.csv").read_text().splitlines()[21] == ","


@pytest.mark.parametrize("film", ["film {}", '"film\n{}"'])
def test_a_list_read_in_pieces_is_the_list_read_whole(tenfill, tmp_path, film):
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=1500).strftime("%Y-%m-%d")
    rows = [
        f"u{k // 50},{film.format(rng.integers(k // 40 + 1))},{days[k // 20]},{rng.integers(1, 6)}"
        for k in range(30_000)
    ]
    rows[::7000] = [row[:-1] + "\n" for row in rows[::7000]]
    (tmp_path / "in.csv").write_text("\n".join(["user,film,day,stars", *rows]))
    words = ("fill", "in.csv", "--index", "user,film,day:month", "--value", "stars")
    one, five = (
        tenfill(*words, "--method", "bias", "-o", f"{n}.csv", "--threads", n) for n in "15"
    )
    assert one["shape"] == five["shape"] and one["shape"][2] == 50 and one["filled"] == 5
    assert (tmp_path / "1.csv").read_text() == (tmp_path / "5.csv").read_text()
