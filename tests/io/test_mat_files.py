"""MAT-files as SciPy writes them, and as MATLAB does: SciPy installs samples of those."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from array_checks import MEAN, assert_filled, with_gaps

SAMPLES = Path(scipy.io.__file__).parent / "matlab" / "tests" / "data"


def matlab_sample(name):
    if not (SAMPLES / name).exists():
        pytest.skip("this SciPy was installed without its test data")
    return SAMPLES / name


@pytest.mark.parametrize(("dtype", "compress"), [("f8", False), ("f4", True), ("i2", True)])
def test_other_variables_are_kept(tenfill, tmp_path, dtype, compress):
    data, gaps = with_gaps(dtype=dtype, code=0)
    others = {"note": "text", "s": {"a": 1.5}, "eye": scipy.sparse.eye(300), "z": np.array([1j])}
    scipy.io.savemat(
        tmp_path / "in.mat", {"t": [1, 2], "X": data, **others}, do_compression=compress
    )
    tenfill("fill", "in.mat", "--missing", 0, "-o", "out.mat", *MEAN)
    after = scipy.io.loadmat(tmp_path / "out.mat", simplify_cells=True)
    assert_filled(data, after["X"], gaps)
    assert scipy.io.whosmat(tmp_path / "out.mat") == scipy.io.whosmat(tmp_path / "in.mat")
    assert (after["note"], after["s"], after["z"], after["eye"].nnz) == (
        "text",
        {"a": 1.5},
        1j,
        300,
    )


@pytest.mark.parametrize("compress", [False, True])
def test_a_field_of_a_struct(tenfill, tmp_path, compress):
    data, gaps = with_gaps()
    study = {"title": "abc", "run": {"X": data, "Y": data, "n": 3.0}, "last": "z"}
    scipy.io.savemat(tmp_path / "in.mat", {"study": study}, do_compression=compress)
    tenfill("fill", "in.mat", "--variable", "study.run.X", "-o", "out.mat", *MEAN)
    after = scipy.io.loadmat(tmp_path / "out.mat", simplify_cells=True)["study"]
    assert_filled(data, after["run"].pop("X"), gaps)
    del study["run"]["X"]
    np.testing.assert_equal(after, study)


@pytest.mark.parametrize("name", ["test3dmatrix_6.1_SOL2.mat", "test3dmatrix_7.4_GLNX86.mat"])
def test_doubles_that_matlab_stored_as_bytes_take_fractions(tenfill, tmp_path, name):
    before = scipy.io.loadmat(matlab_sample(name))["test3dmatrix"]
    tenfill("fill", matlab_sample(name), "--missing", 5, "-o", "out.mat", *MEAN)
    after = scipy.io.loadmat(tmp_path / "out.mat")["test3dmatrix"]
    assert np.array_equal(after[before != 5], before[before != 5])
    assert after[before == 5].item() % 1 != 0


def test_function_handles_still_find_their_data(tenfill, tmp_path):
    source = matlab_sample("some_functions.mat")
    np.save(tmp_path / "none.npy", [[0]])
    tenfill("fill", source, "--variable", "a", "--mask", "none.npy", "-o", "out.mat", *MEAN)
    before, after = source.read_bytes(), (tmp_path / "out.mat").read_bytes()
    assert len(after) != len(before)
    start = [int.from_bytes(file[116:124], "little") for file in (before, after)]
    assert after[start[1] :] == before[start[0] :] != b""


def test_version_7_3_from_matlab(tenfill, tmp_path):
    source = matlab_sample("testhdf5_7.4_GLNX86.mat")
    assert tenfill("fill", source, "--missing", 0, "-o", "out.mat", *MEAN)["shape"] == [1, 9]
    assert (tmp_path / "out.mat").read_bytes()[:128] == source.read_bytes()[:128]
    with h5py.File(tmp_path / "out.mat") as file:
        assert np.allclose(file["testdouble"][1:, 0], np.arange(1, 9) * np.pi / 4)
        assert file["testdouble"][0, 0] > 0


def test_version_7_3_has_its_axes_in_reverse(tenfill, tmp_path):
    data, gaps = with_gaps()
    with h5py.File(tmp_path / "in.mat", "w", userblock_size=512) as file:
        file.create_dataset("s/X", data=data.T, compression="gzip").attrs["MATLAB_class"] = (
            b"double"
        )
        file.create_dataset("text", (900, 1), "u2").attrs["MATLAB_class"] = b"char"
    with open(tmp_path / "in.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    tenfill("fill", "in.mat", "-o", "out.npy", *MEAN)
    assert_filled(data, np.load(tmp_path / "out.npy"), gaps)
    tenfill("fill", "in.mat", "--variable", "s.X", "-o", "out.mat", *MEAN)
    with h5py.File(tmp_path / "out.mat") as file:
        assert_filled(data, file["s/X"][()].T, gaps)
        assert set(file) == {"s", "text"}


def test_an_array_becomes_a_mat_file(tenfill, tmp_path):
    data, gaps = with_gaps()
    np.save(tmp_path / "in.npy", data)
    tenfill("fill", "in.npy", "-o", "out.mat", *MEAN)
    assert_filled(data, scipy.io.loadmat(tmp_path / "out.mat")["data"], gaps)


@pytest.mark.parametrize("dtype", ["f8", "f4", "i2"])
def test_version_4_takes_back_several_arrays(tenfill, tmp_path, dtype):
    data, gaps = with_gaps(shape=(20, 12), dtype=dtype, code=0)
    variables = {"note": "text", "X": data, "z": np.array([[1j]]), "Y": data[::-1], "t": [[1.5]]}
    scipy.io.savemat(tmp_path / "in.mat", variables, format="4")
    tenfill("fill", "in.mat", "--variable", "Y,X", "--missing", 0, "-o", "out.mat", *MEAN)
    after = scipy.io.loadmat(tmp_path / "out.mat")
    assert_filled(data, after["X"], gaps)
    assert_filled(data[::-1], after["Y"], gaps[::-1])
    assert (after["note"], after["z"], after["t"]) == ("text", 1j, 1.5)


def test_version_4_in_the_other_byte_order(tenfill, tmp_path):
    source = matlab_sample("testmatrix_4.2c_SOL2.mat")
    before = scipy.io.loadmat(source)["testmatrix"]
    tenfill("fill", source, "--missing", 0, "-o", "out.mat", *MEAN)
    after = scipy.io.loadmat(tmp_path / "out.mat")["testmatrix"]
    assert np.array_equal(after[before != 0], before[before != 0])
    assert np.allclose(after[before == 0], before[before != 0].mean())
