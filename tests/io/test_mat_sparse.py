"""MATLAB's sparse matrices, in each version of the file."""

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from array_checks import MEAN
from test_mat_files import matlab_sample

VERSIONS = ["4", "5", "7", "7.3"]


def ratings():
    """The fourth column is empty."""
    rng = np.random.default_rng(0)
    full = rng.uniform(1, 5, (13, 9)) * (rng.random((13, 9)) < 0.6)
    full[:, 3] = 0
    return full


def save(path, version, matrix, **others):
    if version != "7.3":
        variables = {"n": 7.0, "R": matrix, **others, "last": 2.0}
        scipy.io.savemat(path, variables, True, version.replace("7", "5"), False, version == "7")
        return
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in {"n": [[7.0]], **others, "last": [[2.0]]}.items():
            file.create_dataset(name, data=np.transpose(array)).attrs["MATLAB_class"] = b"double"
        group = file.create_group("R")
        group.attrs.update(MATLAB_class=b"double", MATLAB_sparse=np.uint64(matrix.shape[0]))
        group["data"] = matrix.data
        group["ir"], group["jc"] = matrix.indices.astype("u8"), matrix.indptr.astype("u8")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def load(path, version):
    if version != "7.3":
        return scipy.io.loadmat(path)
    with h5py.File(path) as file:
        group = file["R"]
        shape = int(group.attrs["MATLAB_sparse"]), len(group["jc"]) - 1
        matrix = scipy.sparse.csc_array(tuple(group[k][()] for k in ("data", "ir", "jc")), shape)
        return {name: matrix if name == "R" else file[name][()].T for name in file}


@pytest.mark.parametrize("version", VERSIONS)
def test_unlisted_cells_are_filled_as_in_a_grid_of_nan(tenfill, tmp_path, version):
    full = ratings()
    save(tmp_path / "in.mat", version, scipy.sparse.csc_array(full))
    np.save(tmp_path / "in.npy", np.where(full == 0, np.nan, full))
    tenfill("fill", "in.mat", "-o", "out.mat")
    tenfill("fill", "in.npy", "-o", "out.npy")
    after = load(tmp_path / "out.mat", version)
    assert np.array_equal(after["R"].toarray(), np.nan_to_num(np.load(tmp_path / "out.npy")))
    assert np.array_equal(after["R"].toarray()[full != 0], full[full != 0])
    assert (after["R"].nnz, after["n"], after["last"]) == (13 * 8, 7, 2)
    assert tenfill("fill", "out.mat", "-o", "again.mat", *MEAN)["filled"] == 0


@pytest.mark.parametrize("version", VERSIONS)
def test_where_nan_is_listed_only_it_is_filled(tenfill, tmp_path, version):
    full = ratings()
    full[2, 5] = np.nan
    save(tmp_path / "in.mat", version, scipy.sparse.csc_array(full))
    tenfill("fill", "in.mat", "-o", "out.mat", *MEAN)
    after = load(tmp_path / "out.mat", version)["R"].toarray()
    assert 1 < after[2, 5] < 5
    after[2, 5] = np.nan
    np.testing.assert_array_equal(after, full)


@pytest.mark.parametrize("version", VERSIONS)
def test_beside_a_full_array_it_is_read_only_by_name_and_alone(tenfill, tmp_path, version):
    full = ratings()
    save(tmp_path / "in.mat", version, scipy.sparse.csc_array(full), X=full + 1)
    tenfill("fill", "in.mat", "--missing", 1, "-o", "out.mat", *MEAN)
    assert np.array_equal(load(tmp_path / "out.mat", version)["R"].toarray(), full)
    tenfill("fill", "in.mat", "--variable", "R", "-o", "out.mat", *MEAN)
    after = load(tmp_path / "out.mat", version)
    assert after["R"].nnz == 13 * 8
    assert np.array_equal(after["X"], full + 1)
    assert "together" in tenfill.refuses("fill", "in.mat", "--variable", "R,X", "-o", "out.mat")


def test_a_field_of_a_struct(tenfill, tmp_path):
    study = {"title": "abc", "R": scipy.sparse.csc_array(ratings()), "last": "z"}
    scipy.io.savemat(tmp_path / "in.mat", {"study": study})
    tenfill("fill", "in.mat", "-o", "out.mat", *MEAN)
    after = scipy.io.loadmat(tmp_path / "out.mat", simplify_cells=True)["study"]
    assert (after["title"], after["R"].nnz, after["last"]) == ("abc", 13 * 8, "z")


@pytest.mark.parametrize("writer", ["4.2c_SOL2", "6.1_SOL2", "6.5.1_GLNX86", "7.4_GLNX86"])
def test_as_matlab_writes_them(tenfill, tmp_path, writer):
    source = matlab_sample(f"testsparse_{writer}.mat")
    before = scipy.io.loadmat(source)["testsparse"]
    tenfill("fill", source, "-o", "out.mat", *MEAN)
    after = scipy.io.loadmat(tmp_path / "out.mat")["testsparse"]
    assert np.allclose(after.toarray(), np.where(before.toarray(), before.toarray(), 20 / 7))


@pytest.mark.parametrize(
    ("part", "cause"), [("ir", "lies outside"), ("jc", "do not fit its entries")]
)
def test_damaged_positions_are_refused(tenfill, tmp_path, part, cause):
    save(tmp_path / "in.mat", "7.3", scipy.sparse.csc_array(ratings()))
    with h5py.File(tmp_path / "in.mat", "a") as file:
        file["R"][part][2] = 1000
    assert cause in tenfill.refuses("fill", "in.mat", "-o", "out.mat")


def test_one_too_large_for_a_grid_is_refused_with_the_way_out(tenfill, tmp_path):
    huge = scipy.sparse.csc_array(([1.0, 2.0], ([0, 5], [0, 7])), (10**9, 10**4))
    save(tmp_path / "in.mat", "7", huge)
    assert ".mtx" in tenfill.refuses("fill", "in.mat", "-o", "out.mat")
