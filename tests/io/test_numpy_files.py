"""NumPy's files, and what all array formats share: types, codes, masks and conversion."""

import zipfile

import numpy as np
import pytest
from array_checks import MEAN, assert_filled, sample, with_gaps
from PIL import Image


@pytest.mark.parametrize(
    ("dtype", "order"),
    [
        ("<f8", "C"),
        (">f8", "F"),
        ("<f4", "F"),
        ("<f2", "C"),
        ("u1", "F"),
        (">i2", "C"),
        ("<u8", "C"),
    ],
)
def test_type_and_order_are_kept(tenfill, tmp_path, dtype, order):
    data, gaps = with_gaps(dtype=dtype, code=0)
    np.save(tmp_path / "in.npy", np.asarray(data, order=order))
    summary = tenfill("fill", "in.npy", "--missing", 0, "-o", "out.npy", *MEAN)
    after = np.load(tmp_path / "out.npy")
    assert summary["shape"] == list(data.shape)
    assert_filled(data, after, gaps)
    assert after.flags.f_contiguous == (order == "F")


def test_integers_that_a_double_cannot_hold_stay_exact(tenfill, tmp_path):
    top = 2**63 - 1
    data = np.array([[top - 1, top, top - 2], [top - 3, top - 4, top]])
    np.save(tmp_path / "in.npy", data)
    assert tenfill("fill", "in.npy", "--missing", top, "-o", "out.npy", *MEAN)["filled"] == 2
    assert np.array_equal(np.load(tmp_path / "out.npy"), np.minimum(data, top - 1))
    assert "rounded" in tenfill.refuses("fill", "in.npy", "--missing", top, "-o", "out.csv", *MEAN)


def test_a_fill_never_lands_on_the_missing_code(tenfill, tmp_path):
    np.save(tmp_path / "in.npy", np.array([-1, 1, 0, 1, -1], "i1"))
    tenfill("fill", "in.npy", "--missing", 0, "-o", "out.npy", *MEAN)
    assert abs(np.load(tmp_path / "out.npy")[2]) == 1


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_keeps_its_other_arrays(tenfill, tmp_path, save):
    data, gaps = with_gaps()
    save(tmp_path / "in.npz", names=["a", "b"], cube=data, known=~gaps, day=np.arange(6), n=3)
    tenfill("fill", "in.npz", "-o", "out.npz", *MEAN)
    assert_filled(data, np.load(tmp_path / "out.npz")["cube"], gaps)
    before, after = (zipfile.ZipFile(tmp_path / name) for name in ("in.npz", "out.npz"))
    assert after.namelist() == before.namelist()
    for name in set(before.namelist()) - {"cube.npy"}:
        assert after.read(name) == before.read(name)


def test_arrays_alike_need_a_name(tenfill, tmp_path):
    data, gaps = with_gaps()
    np.savez(tmp_path / "in.npz", u=data, v=data, names=["a"])
    assert "--variable: u (6 x 7 x 5), v" in tenfill.refuses(
        "fill", "in.npz", "-o", "out.npz", *MEAN
    )
    assert "holds u" in tenfill.refuses("inspect", "in.npz", "--variable", "w")
    assert "cannot be filled" in tenfill.refuses("inspect", "in.npz", "--variable", "names")
    tenfill("fill", "in.npz", "--variable", "v", "-o", "out.npz", *MEAN)
    after = np.load(tmp_path / "out.npz")
    assert_filled(data, after["v"], gaps)
    assert np.array_equal(np.isnan(after["u"]), gaps)


def test_an_empty_main_array_is_named_with_the_others(tenfill, tmp_path):
    np.savez(tmp_path / "in.npz", cube=np.full((6, 7, 5), np.nan), plane=np.ones((6, 7)))
    said = tenfill.refuses("fill", "in.npz", "-o", "out.npz", *MEAN)
    assert "nothing is observed in cube; name another array with --variable: plane" in said


@pytest.mark.parametrize("mask", ["mask.npy", "mask.csv", "mask.png"])
def test_what_lies_under_a_mask_changes_nothing(tenfill, tmp_path, mask):
    data, gaps = sample((9, 8))
    np.save(tmp_path / "mask.npy", gaps)
    np.savetxt(tmp_path / "mask.csv", gaps, fmt="%d", delimiter=",")
    Image.fromarray(gaps).save(tmp_path / "mask.png")
    for name, under in [("a", 0), ("b", np.inf)]:
        np.save(tmp_path / "in.npy", np.where(gaps, under, data))
        tenfill("fill", "in.npy", "--mask", mask, "-o", f"{name}.npy", *MEAN)
    assert_filled(data, np.load(tmp_path / "a.npy"), gaps)
    assert (tmp_path / "a.npy").read_bytes() == (tmp_path / "b.npy").read_bytes()


def test_a_mask_works_on_a_table(tenfill, tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n1,2\n1,900\n1,2\n")
    np.save(tmp_path / "mask.npy", [[0, 0], [0, 1], [0, 0]])
    assert tenfill("fill", "in.csv", "--mask", "mask.npy", "-o", "out.csv", *MEAN)["filled"] == 1
    assert "900" not in (tmp_path / "out.csv").read_text()


def test_a_mask_of_another_shape_is_refused(tenfill, tmp_path):
    data, gaps = sample((9, 8))
    np.save(tmp_path / "in.npy", data)
    np.save(tmp_path / "mask.npy", gaps.T)
    message = tenfill.refuses("fill", "in.npy", "--mask", "mask.npy", "-o", "out.npy", *MEAN)
    assert "mask.npy is 8 x 9, and the data is 9 x 8" in message


def test_flags_mark_what_was_filled(tenfill, tmp_path):
    data, gaps = with_gaps()
    np.save(tmp_path / "in.npy", data)
    tenfill("fill", "in.npy", "-o", "out.npy", "--flags", "flags.npy", *MEAN)
    assert np.array_equal(np.load(tmp_path / "flags.npy"), gaps)


def test_an_array_goes_to_standard_output_as_a_table(tenfill, tmp_path):
    data, gaps = with_gaps((5, 4))
    np.save(tmp_path / "in.npy", data)
    lines = tenfill.run("fill", "in.npy", "-o", "-", *MEAN).stdout.splitlines()
    assert_filled(data, np.loadtxt(lines, delimiter=","), gaps)


def test_a_converted_table_has_the_rows_of_its_file(tenfill, tmp_path):
    rows = [f"2024-01-{day:02},{day},{'' if day == 2 else 7}" for day in (1, 2, 3, 5, 6, 7)]
    (tmp_path / "in.csv").write_text("\n".join(["date,a,b", *rows]))
    tenfill("fill", "in.csv", "-o", "out.npy", *MEAN)
    assert np.load(tmp_path / "out.npy")[:, 0].tolist() == [1, 2, 3, 5, 6, 7]


@pytest.mark.parametrize(
    ("shape", "output", "cause"),
    [
        ((5, 4), "out.png", "whole numbers from 0 to 65535"),
        ((5, 4, 6), "out.bmp", "the data is 5 x 4 x 6"),
        ((3, 3, 4, 5), "out.tif", "the data is 3 x 3 x 4 x 5"),
        ((40000,), "out.nii", "32767"),
        ((5, 4), "out.rds", "names no format"),
    ],
)
def test_a_format_that_cannot_hold_the_data_is_refused(tenfill, tmp_path, shape, output, cause):
    np.save(tmp_path / "in.npy", with_gaps(shape)[0])
    message = tenfill.refuses("fill", "in.npy", "-o", output, *MEAN)
    assert output in message and cause in message
    assert [path.name for path in tmp_path.iterdir()] == ["in.npy"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.ones(3, complex), "<c16"),
        (np.array([{}]), "|O"),
        (np.zeros(2, "f4,i4"), "records"),
        (np.float64(1), "0 axes"),
        (np.ones((1,) * 9), "9 axes"),
        (np.ones((0, 3)), "empty"),
        (np.array([1, np.inf]), "(1) is infinite"),
    ],
)
def test_arrays_that_cannot_be_filled_are_refused(tenfill, tmp_path, data, cause):
    np.save(tmp_path / "in.npy", data)
    assert cause in tenfill.refuses("fill", "in.npy", "-o", "out.npy", *MEAN)
