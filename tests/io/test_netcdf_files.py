"""NetCDF and HDF5 files, as xarray, netCDF4 and h5py write and read them."""

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from array_checks import MEAN, assert_filled, with_gaps


def sea():
    data, gaps = with_gaps((12, 5, 4), "f4")
    data[:, 0, 0] = np.nan
    gaps[:, 0, 0] = False
    coords = {
        "time": pd.date_range("2024-01-01", periods=12, freq="6h"),
        "lat": np.linspace(40, 30, 5),
        "lon": np.arange(4.0),
    }
    variables = {
        "sst": (tuple(coords), data, {"units": "K"}),
        "depth": (("lat", "lon"), np.ones((5, 4))),
    }
    return xr.Dataset(variables, coords, {"title": "a sea"}), gaps


def write_variable(path, stored, **attributes):
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("x", len(stored))
        fill = attributes.pop("_FillValue", None)
        variable = file.createVariable("v", stored.dtype, "x", fill_value=fill)
        variable[:] = stored
        variable.setncatts(attributes)


def stored_numbers(path):
    with netCDF4.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        return file["v"][:]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.nc", {"format": "NETCDF3_CLASSIC", "unlimited_dims": ["time"]}),
        ("a.nc", {"engine": "scipy"}),
        ("a.nc", {"format": "NETCDF4_CLASSIC", "unlimited_dims": ["time"]}),
        ("a.nc", {"encoding": {"sst": {"zlib": True, "_FillValue": -999}}}),
        ("a.nc", {"group": "ocean/top"}),
        ("a.h5", {"encoding": {"sst": {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -1}}}),
    ],
)
def test_only_the_gaps_change(tenfill, tmp_path, name, options):
    data, gaps = sea()
    data.to_netcdf(tmp_path / name, **options)
    before = xr.load_dataset(tmp_path / name, group=options.get("group"))
    summary = tenfill("fill", name, "-o", name, *MEAN)
    after = xr.load_dataset(tmp_path / name, group=options.get("group"))
    assert summary["left_missing"] == 12
    assert_filled(before.sst.values, after.sst.values, gaps)
    assert after.sst_filled.dims == after.sst.dims
    assert np.array_equal(after.sst_filled, gaps)
    assert after.sst.attrs.pop("ancillary_variables") == "sst_filled"
    after.sst.values[gaps] = np.nan
    xr.testing.assert_identical(after.drop_vars("sst_filled"), before)


def test_a_big_endian_variable(tenfill, tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        file.createVariable("v", ">f4", file.createDimension("x"), endian="big")[:] = [1, np.nan, 3]
    tenfill("fill", "a.nc", "-o", "a.nc", *MEAN)
    assert stored_numbers(tmp_path / "a.nc").tolist() == [1, 2, 3]


def test_a_second_fill_adds_to_the_flags(tenfill, tmp_path):
    data, gaps = sea()
    data.to_netcdf(tmp_path / "a.nc")
    tenfill("fill", "a.nc", "-o", "a.nc", *MEAN)
    tenfill("fill", "a.nc", "-o", "a.nc", "--fill-all", *MEAN)
    after = xr.load_dataset(tmp_path / "a.nc")
    assert set(after) == {"sst", "depth", "sst_filled"}
    assert after.sst_filled.sum() == gaps.sum() + 12


@pytest.mark.parametrize(
    ("stored", "attributes"),
    [
        (np.int16([10, -9, 30]), {"missing_value": np.int16([-8, -9])}),
        (np.int16([10, -32767, 30]), {}),
        (np.float32([10, netCDF4.default_fillvals["f4"], 30]), {}),
        (np.float32([10, 1e20, 30]), {"missing_value": 1e20}),
        (np.float32([10, -999, 30]), {"missing_value": "-999"}),
        (np.float32([10, 31, 30]), {"valid_range": np.float32([0, 30])}),
        (np.int16([10, 9, 30]), {"valid_min": np.int16(10), "scale_factor": 0.5}),
        (np.int16([10, 90, 30]), {"valid_max": 120.0, "scale_factor": 0.5, "add_offset": 100.0}),
        (np.int8([10, -1, 30]), {"_Unsigned": "true", "_FillValue": -1}),
    ],
)
def test_every_way_to_say_missing(tenfill, tmp_path, stored, attributes):
    write_variable(tmp_path / "in.nc", stored, **attributes)
    tenfill("fill", "in.nc", "-o", "out.nc", *MEAN)
    assert stored_numbers(tmp_path / "out.nc").tolist() == [10, 20, 30]


def test_a_packed_fill_steps_aside_from_the_fill_value(tenfill, tmp_path):
    write_variable(tmp_path / "in.nc", np.int16([10, 20, 30]), _FillValue=20, scale_factor=0.1)
    tenfill("fill", "in.nc", "-o", "out.nc", *MEAN)
    assert stored_numbers(tmp_path / "out.nc")[1] in (19, 21)


@pytest.mark.parametrize("code", [-9999, -999.9])
def test_missing_takes_stored_numbers_and_unpacked_values(tenfill, tmp_path, code):
    write_variable(tmp_path / "in.nc", np.int32([10, -9999, 30]), scale_factor=0.1)
    tenfill("fill", "in.nc", "--missing", code, "-o", "out.nc", *MEAN)
    assert stored_numbers(tmp_path / "out.nc").tolist() == [10, 20, 30]


def test_coordinates_label_a_converted_table(tenfill, tmp_path):
    data, _ = sea()
    data.to_netcdf(tmp_path / "in.nc")
    tenfill("fill", "in.nc", "-o", "out.csv", *MEAN)
    table = pd.read_csv(tmp_path / "out.csv", parse_dates=["time"])
    assert set(table.time) == set(data.time.to_index())
    assert set(table.lat) == set(data.lat.values)


def test_a_table_becomes_netcdf_with_its_labels(tenfill, tmp_path):
    (tmp_path / "in.csv").write_text("site,rain,sun\nnorth,1,2\nsouth,,4\neast,3,6\n")
    tenfill("fill", "in.csv", "-o", "out.nc", *MEAN)
    table = xr.load_dataarray(tmp_path / "out.nc").to_pandas()
    assert table.loc["east", "sun"] == 6
    assert table.notna().all(axis=None)


@pytest.mark.parametrize(
    ("name", "dtype", "compression"),
    [("a.h5", ">f4", "lzf"), ("a.hdf5", "f2", "gzip"), ("a.nc", "u2", "lzf")],
)
def test_plain_hdf5(tenfill, tmp_path, name, dtype, compression):
    data, gaps = with_gaps(dtype=dtype, code=999)
    with h5py.File(tmp_path / name, "w", track_order=True) as file:
        cube = file.create_dataset("run/cube", data=data, compression=compression, shuffle=True)
        cube.attrs.update({"_FillValue": 999, "units": "m", "tags": ["a", "b"]})
        file["records"] = np.zeros(500, "f4,i4")
        file["link"] = h5py.SoftLink("/run/cube")
        file["elsewhere"] = h5py.ExternalLink("absent.h5", "/")
    tenfill("fill", name, "-o", name, *MEAN)
    with h5py.File(tmp_path / name) as file:
        assert_filled(data, file["link"][()], gaps)
        assert np.array_equal(file["run/cube_filled"], gaps)
        assert list(file["link"].attrs["tags"]) == ["a", "b"]
        assert set(file) == {"run", "records", "link", "elsewhere"}


def test_cells_never_written_are_gaps_and_scales_are_axes(tenfill, tmp_path):
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file.create_dataset("v", (3,), "f4", fillvalue=-999)[::2] = [10, 30]
        file["height"] = [0.5, 1.5, 2.5]
        file["height"].make_scale()
        file["v"].dims[0].attach_scale(file["height"])
    tenfill("fill", "in.h5", "-o", "out.nc", *MEAN)
    assert xr.load_dataarray(tmp_path / "out.nc").sel(height=1.5) == 20


def test_data_in_another_file_is_never_written_to(tenfill, tmp_path):
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file.create_dataset("v", data=[1, np.nan, 3], external=str(tmp_path / "raw.bin"))
    assert "stored in other files" in tenfill.refuses("fill", "in.h5", "-o", "out.h5", *MEAN)


def test_a_lossy_filter_is_not_written_through(tenfill, tmp_path):
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file.create_dataset("v", data=with_gaps(code=0)[0], scaleoffset=2)
    assert "scale-offset" in tenfill.refuses("fill", "in.h5", "--missing", 0, "-o", "out.h5", *MEAN)
