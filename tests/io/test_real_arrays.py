"""Every real array file goes through as it is, and opens in the program that it came from."""

import nibabel
import numpy as np
import pytest
import scipy.io
import xarray as xr
from array_checks import MEAN, sample
from PIL import Image


def fill_masked(tenfill, source, shape):
    """Gives the output's path and the gaps of the mask."""
    gaps = sample(shape)[1]
    np.save(tenfill.folder / "mask.npy", gaps)
    tenfill("fill", source, "--mask", "mask.npy", "-o", source.name, *MEAN)
    return tenfill.folder / source.name, gaps


def assert_only_changed(before, after, gaps):
    assert np.array_equal(after[~gaps], before[~gaps])
    assert np.isfinite(after).all()
    assert np.mean(after[gaps] != before[gaps]) > 0.9


@pytest.mark.parametrize("name", ["hangzhou.mat", "birmingham.mat", "nyc-taxi.mat"])
def test_traffic(tenfill, real_data, tmp_path, name):
    tenfill("fill", real_data / name, "--missing", 0, "-o", name, *MEAN)
    before, after = scipy.io.loadmat(real_data / name), scipy.io.loadmat(tmp_path / name)
    assert after["__header__"] == before["__header__"]
    assert_only_changed(before["tensor"], after["tensor"], before["tensor"] == 0)


def test_fluorescence(tenfill, real_data):
    output, gaps = fill_masked(tenfill, real_data / "claus.mat", (5, 201, 61))
    before, after = scipy.io.loadmat(real_data / "claus.mat"), scipy.io.loadmat(output)
    assert_only_changed(before.pop("X"), after.pop("X"), gaps)
    np.testing.assert_equal(after, before)


def test_cell_signalling(tenfill, real_data, tmp_path):
    source = real_data / "IL2_Response_Tensor.npy"
    tenfill("fill", source, "-o", "out.npy", *MEAN)
    before = np.load(source)
    assert_only_changed(before, np.load(tmp_path / "out.npy"), np.isnan(before))


def test_sea_temperature(tenfill, real_data, tmp_path):
    source = real_data / "alboranSST_small.nc"
    tenfill("fill", source, "-o", "out.nc", *MEAN)
    before, after = xr.load_dataset(source), xr.load_dataset(tmp_path / "out.nc")
    land = before.SST.isnull().all("time")
    assert (after.SST.isnull() == land).all()
    assert after.SST.attrs.pop("ancillary_variables") == "SST_filled"
    after["SST"] = after.SST.where(after.SST_filled == 0)
    xr.testing.assert_identical(after.drop_vars("SST_filled"), before)


@pytest.mark.parametrize("name", ["astronaut.png", "chelsea.png", "facade.bmp"])
def test_photographs(tenfill, real_data, name):
    before = Image.open(real_data / name)
    output, gaps = fill_masked(tenfill, real_data / name, (before.height, before.width))
    after = Image.open(output)
    assert_only_changed(np.asarray(before), np.asarray(after), gaps)
    assert (after.mode, after.info) == (before.mode, before.info)


def test_brain(tenfill, real_data):
    source = real_data / "someones_anatomy.nii.gz"
    before = nibabel.load(source)
    output, gaps = fill_masked(tenfill, source, before.shape)
    after = nibabel.load(output)
    assert_only_changed(before.get_fdata(), after.get_fdata(), gaps)
    assert after.header == before.header
