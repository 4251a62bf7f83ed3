"""NetCDF and HDF5 files in every way of storing them, whole and damaged."""

import time

import h5py
import hdf5plugin
import netCDF4
import numpy as np
import pytest
from array_checks import MEAN, assert_filled, sample, with_gaps

MODELS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC"]


def attributes_of(variable):
    return {name: str(variable.getncattr(name)) for name in variable.ncattrs()}


@pytest.mark.parametrize("seed", range(30))
def test_only_the_gaps_change_however_netcdf_stores_them(tenfill, tmp_path, seed):
    rng = np.random.default_rng(seed)
    model = rng.choice([*MODELS, *["NETCDF4"] * 4])
    dtype = np.dtype(rng.choice(["i1", "i2", "i4", "f4", "f8"]))
    unlimited = rng.random(3) < ([0.5] * 3 if model == "NETCDF4" else [0.5, 0, 0])
    options = {}
    if model.startswith("NETCDF4"):
        options = {
            "compression": [None, "zlib", "zstd"][rng.integers(3)],
            "shuffle": rng.random() < 0.5,
            "fletcher32": rng.random() < 0.3,
            "endian": rng.choice(["little", "big"]),
        }
        dtype = dtype.newbyteorder(options["endian"])
    data, gaps = with_gaps((6, 7, 5), dtype, -9)
    # Along an unlimited dimension, a variable may stop short of the others.
    written = tuple(slice(-2 if grows else None) for grows in unlimited)
    never = np.ones(data.shape, bool)
    never[written] = False
    with netCDF4.Dataset(tmp_path / "a.nc", "w", format=model) as file:
        for name, size, grows in zip("xyz", data.shape, unlimited, strict=True):
            file.createDimension(name, None if grows else size)
            file.createVariable(name, "f8", name)[:] = np.arange(size)
        variable = file.createVariable("v", dtype, tuple("xyz"), fill_value=-9, **options)
        variable[tuple(slice(size) for size in data[written].shape)] = data[written]
        variable.setncatts({"scale_factor": 0.25, "add_offset": 3.0} if seed % 2 else {"a": "b"})
        before = attributes_of(variable), variable.filters(), variable.endian()
    tenfill("fill", "a.nc", "-o", "a.nc", "--fill-all", *MEAN)
    with netCDF4.Dataset(tmp_path / "a.nc") as file:
        file.set_auto_maskandscale(False)
        variable = file["v"]
        assert_filled(data, variable[:].astype(dtype), gaps | never)
        assert np.array_equal(file["v_filled"][:], gaps | never)
        before[0]["ancillary_variables"] = "v_filled"
        assert (attributes_of(variable), variable.filters(), variable.endian()) == before


@pytest.mark.parametrize("seed", range(15))
def test_only_the_gaps_change_however_hdf5_stores_them(tenfill, tmp_path, seed):
    rng = np.random.default_rng(seed)
    dtype = rng.choice(["<", ">"]) + rng.choice(["u1", "i2", "u4", "i8", "f2", "f4", "f8"])
    filters = [{}, {"compression": "lzf"}, {"compression": "gzip"}, hdf5plugin.Zstd()]
    options = {**filters[rng.integers(4)], "shuffle": rng.random() < 0.5}
    if rng.random() < 0.5:
        options.update(chunks=(4, 3, 2), maxshape=(6, None, 5), fletcher32=True)
    data, gaps = with_gaps(dtype=dtype, code=7)
    with h5py.File(tmp_path / "a.h5", "w", userblock_size=512 * (seed % 2)) as file:
        file.create_dataset("v", data=data, fillvalue=7, **options).attrs["actual_range"] = [0, 1.0]
    tenfill("fill", "a.h5", "-o", "a.h5", *MEAN)
    with h5py.File(tmp_path / "a.h5") as file:
        assert_filled(data, file["v"][()], gaps)
        assert list(file["v"].attrs["actual_range"]) == [file["v"][()].min(), file["v"][()].max()]


def test_a_variable_named_like_a_dimension_that_it_does_not_describe(tenfill, tmp_path):
    data, gaps = with_gaps((6, 7))
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        dimensions = [file.createDimension("x", 6), file.createDimension("y", 7)]
        file.createDimension("v", 3)
        file.createVariable("v", "f8", dimensions)[:] = data
    tenfill("fill", "a.nc", "-o", "a.nc", *MEAN)
    with netCDF4.Dataset(tmp_path / "a.nc") as file:
        assert_filled(data, file["v"][:].data, gaps)


def test_a_filter_that_is_not_there_is_named(tenfill, tmp_path, monkeypatch):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        variable = file.createVariable(
            "v", "f8", file.createDimension("x", 99), compression="bzip2"
        )
        variable[:] = sample((99,))[0]
    monkeypatch.setenv("HDF5_PLUGIN_PATH", str(tmp_path / "none"))
    assert "bzip2" in tenfill.refuses("inspect", "a.nc")


@pytest.mark.parametrize("name", [None, "raw/x", "entry/data", "/alias/x", "data"])
@pytest.mark.parametrize("soft", [False, True])
def test_a_dataset_answers_to_each_of_its_names(tenfill, tmp_path, name, soft):
    data, gaps = with_gaps()
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["raw/x"] = data
        file["entry/data"] = h5py.SoftLink("/raw/x") if soft else file["raw/x"]
        file["alias"] = h5py.SoftLink("raw")
    tenfill("fill", "a.h5", "-o", "a.h5", *(["--variable", name] if name else []), *MEAN)
    with h5py.File(tmp_path / "a.h5") as file:
        assert_filled(data, file["raw/x"][()], gaps)


@pytest.mark.parametrize(
    ("name", "extension"),
    [("segv.h5", ".h5"), ("segv.h5", ".nc"), ("segv.h5", ".mat"), ("hang.h5", ".nc")],
)
def test_a_file_that_breaks_hdf5_is_bad_input(tenfill, tmp_path, request, name, extension):
    path = (tmp_path / name).with_suffix(extension)
    path.write_bytes((request.path.parent / "samples" / name).read_bytes())
    start = time.monotonic()
    assert f"{path.name}: the file is damaged" in tenfill.refuses("inspect", path.name)
    assert time.monotonic() - start < 60
