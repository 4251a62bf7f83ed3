"""What a NetCDF file says of its variables and axes, and what the command makes of it."""

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from array_checks import MEAN, assert_filled, sample, with_gaps

QUICK = ("--effort", "quick", "--threads", 1)


def rmse(filled, truth):
    return float(np.sqrt(np.mean((np.asarray(filled) - np.asarray(truth)) ** 2)))


def tower():
    """A flux that follows the light, which nothing in time foretells."""
    rng = np.random.default_rng(0)
    light = 500 * rng.random(300)
    truth = 5 - light / 30 + 0.1 * rng.standard_normal(300)
    flux = np.where(np.arange(300) % 60 < 10, np.nan, truth)
    heat = 15 + rng.standard_normal(300)
    heat[7] = np.nan
    variables = {
        "flux": ("time", flux, {"ancillary_variables": "trust"}),
        "light": ("time", light),
        "heat": ("time", heat),
        "trust": ("time", flux * 0),
        "flux_qc": ("time", flux * 0),
    }
    return xr.Dataset(variables, {"time": pd.date_range("2024", periods=300, freq="h")}), truth


@pytest.mark.parametrize(
    ("flags", "filled"),
    [
        ((), {"flux", "heat"}),
        (("--variable", "flux"), {"flux"}),
        (("--variable", "flux,light"), {"flux"}),
        (("--drivers", "light,heat"), {"flux"}),
    ],
)
def test_variables_inform_each_other(tenfill, tmp_path, flags, filled):
    data, truth = tower()
    data.to_netcdf(tmp_path / "a.nc")
    tenfill("fill", "a.nc", "-o", "a.nc", *flags, *QUICK)
    after = xr.load_dataset(tmp_path / "a.nc")
    assert rmse(after.flux[data.flux.isnull()], truth[data.flux.isnull()]) < 1
    assert set(after) - set(data) == {f"{name}_filled" for name in filled}
    assert after.flux.ancillary_variables == "trust flux_filled"
    for name in set(data) - filled:
        xr.testing.assert_identical(after[name], data[name])


def test_another_format_gets_the_variables_that_are_filled(tenfill, tmp_path):
    tower()[0].to_netcdf(tmp_path / "a.nc")
    tenfill("fill", "a.nc", "--variable", "flux", "-o", "a.npy", "--flags", "flags.npy", *MEAN)
    assert np.load(tmp_path / "a.npy").shape == np.load(tmp_path / "flags.npy").shape == (300,)
    tenfill("fill", "a.nc", "-o", "a.csv", *MEAN)
    assert list(pd.read_csv(tmp_path / "a.csv")) == ["time", "flux", "light", "heat"]
    assert tenfill("inspect", "a.nc", "--variable", "flux", "--drivers", "none")["shape"] == [300]
    assert "among the variables" in tenfill.refuses("inspect", "a.nc", "--kind", "flix=count")


def test_a_driver_that_nobody_asked_for_spoils_nothing(tenfill, tmp_path):
    data = tower()[0]
    data.light[3] = np.inf
    data.heat.attrs["valid_range"] = [5.0, 1.0]
    data.to_netcdf(tmp_path / "a.nc")
    assert tenfill("inspect", "a.nc", "--variable", "flux")["shape"] == [300]


def test_arrays_of_an_archive_are_filled_together(tenfill, tmp_path):
    (a, gaps), b = with_gaps(dtype="f4"), with_gaps(dtype="i2", code=-1)[0]
    np.savez(tmp_path / "a.npz", a=a, b=b, c=np.ones(3))
    tenfill("fill", "a.npz", "--variable", "a,b", "--missing", "b=-1", "-o", "a.npz", *MEAN)
    assert_filled(a, np.load(tmp_path / "a.npz")["a"], gaps)
    assert_filled(b, np.load(tmp_path / "a.npz")["b"], gaps)
    assert "same dimensions" in tenfill.refuses("inspect", "a.npz", "--variable", "a,c")


@pytest.mark.parametrize(("calendar", "year"), [("360_day", 360), ("noleap", 365)])
def test_a_calendar_has_its_own_year(tenfill, tmp_path, calendar, year):
    rng = np.random.default_rng(0)
    truth = np.tile(np.convolve(rng.standard_normal(year + 4), np.ones(5), "valid"), 3)
    gaps = np.abs(np.arange(3 * year) - 500) < 30
    time = ("t", np.arange(3.0 * year), {"units": "days since 2000-02-29", "calendar": calendar})
    xr.Dataset({"v": ("t", np.where(gaps, np.nan, truth))}, {"t": time}).to_netcdf(
        tmp_path / "a.nc"
    )
    tenfill("fill", "a.nc", "-o", "a.npy", *QUICK)
    assert rmse(np.load(tmp_path / "a.npy")[gaps], truth[gaps]) < 0.3 * truth.std()


def test_flag_values_are_classes(tenfill, tmp_path):
    data = np.repeat(np.int8([[1, 8, 2, 8]]), 30, 0)
    data[sample(data.shape)[1]] = -1
    attributes = {"flag_values": np.int8([1, 2, 8]), "flag_meanings": "a b c", "_FillValue": -1}
    xr.Dataset({"v": (("x", "y"), data, attributes)}).to_netcdf(tmp_path / "a.nc")
    tenfill("fill", "a.nc", "-o", "a.nc", *MEAN)
    assert set(xr.load_dataset(tmp_path / "a.nc").v.values.flat) <= {1, 2, 8}


def test_a_direction_is_filled_across_north(tenfill, tmp_path):
    truth = 20 * np.sin(np.arange(200) / 2.1) % 360
    attributes = {"units": "degree", "standard_name": "wind_from_direction"}
    given = np.where(np.arange(200) % 5 == 2, np.nan, truth)
    xr.Dataset({"v": ("time", given, attributes)}).to_netcdf(tmp_path / "a.nc")
    tenfill("fill", "a.nc", "-o", "a.npy", *QUICK)
    assert np.abs((np.load(tmp_path / "a.npy") - truth + 180) % 360 - 180).max() < 30


def test_bytes_that_are_said_to_be_signed(tenfill, tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        variable = file.createVariable("v", "u1", file.createDimension("x", 3), fill_value=128)
        variable[:] = [246, 128, 4]
        variable._Unsigned = "false"
    tenfill("fill", "a.nc", "--kind", "v=number", "-o", "a.nc", *MEAN)
    assert list(xr.load_dataset(tmp_path / "a.nc").v) == [-10, -3, 4]


def test_the_actual_range_stays_true(tenfill, tmp_path):
    data = xr.Dataset({"v": ("x", [2, np.nan, 3], {"actual_range": np.float32([2, 3])})})
    data.to_netcdf(tmp_path / "a.nc", format="NETCDF3_CLASSIC")
    tenfill("fill", "a.nc", "--bounds", "5:", "-o", "a.nc", *MEAN)
    assert list(xr.load_dataset(tmp_path / "a.nc").v.actual_range) == [2, 5]


def test_padding_is_no_gap(tenfill, tmp_path):
    depth = np.where(np.arange(9) < np.c_[[9, 4, 6, 7]], np.arange(9.0), np.nan)
    heat = 20 - depth
    heat[2, 3] = np.nan
    dims = ("profile", "level")
    xr.Dataset({"heat": (dims, heat)}, {"z": (dims, depth)}).to_netcdf(tmp_path / "a.nc")
    summary = tenfill("fill", "a.nc", "-o", "a.nc", *MEAN)
    assert (summary["filled"], summary["left_missing"]) == (1, 0)
    assert np.array_equal(xr.load_dataset(tmp_path / "a.nc").heat.isnull(), np.isnan(depth))


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("jitter", [0, 0.01])
def test_a_ragged_series_stays_with_its_station(tenfill, tmp_path, indexed, jitter):
    counts = [40, 25, 33]
    station = np.repeat(range(3), counts)
    hours = np.concatenate([np.arange(count) for count in counts]) + jitter * station
    truth = 100.0 * station + np.sin(hours / 5)
    given = truth.copy()
    given[[38, 39, 40, 64, 65]] = np.nan
    order = np.argsort(hours, kind="stable") if indexed else np.arange(98)
    link = ("obs", station[order], {"instance_dimension": "station"})
    variables = {
        "v": ("obs", given[order]),
        "link": link if indexed else ("station", counts, {"sample_dimension": "obs"}),
    }
    time = ("obs", hours[order], {"units": "hours since 2020-01-01"})
    xr.Dataset(variables, {"time": time}).to_netcdf(tmp_path / "a.nc")
    assert tenfill("fill", "a.nc", "-o", "a.nc", *QUICK)["filled"] == 5
    assert np.abs(xr.load_dataset(tmp_path / "a.nc").v - truth[order]).max() < 3


@pytest.mark.parametrize(
    ("name", "marks", "attributes"),
    [
        ("m", (1, 0), {"standard_name": "land_binary_mask"}),
        ("m", (0, 1), {"long_name": "Land-sea mask"}),
        ("m", (2, 9), {"flag_masks": np.int8([1, 2, 8]), "flag_meanings": "water land sea_ice"}),
        ("mask_rho", (0, 1), {}),
    ],
)
def test_land_stays_missing_under_a_cloud_that_is_filled(
    tenfill, tmp_path, name, marks, attributes
):
    sea, cloud = with_gaps((1, 12, 10))
    land = np.broadcast_to(np.arange(10) < 3, (12, 10))
    sea[0, land] = np.nan
    variables = {
        "sst": (("time", "lat", "lon"), sea),
        name: (("lat", "lon"), np.int8(np.where(land, *marks)), attributes),
        "cloud_mask": (("time", "lat", "lon"), np.int8(cloud)),
    }
    xr.Dataset(variables).to_netcdf(tmp_path / "a.nc")
    assert tenfill("fill", "a.nc", "-o", "a.nc", *MEAN)["left_missing"] == land.sum()
    assert np.array_equal(xr.load_dataset(tmp_path / "a.nc").sst[0].isnull(), land)


@pytest.mark.parametrize("name", ["a.npy", "a.nc", "a.csv"])
def test_cells_that_are_left_stay_missing(tenfill, tmp_path, name):
    data, gaps = with_gaps((12, 4))
    np.save(tmp_path / "a.npy", data)
    xr.DataArray(data).to_netcdf(tmp_path / "a.nc")
    pd.DataFrame(data, columns=list("abcd")).to_csv(tmp_path / "a.csv", index=False)
    for leave in (sample((12, 4), seed=3)[0] > 70, np.arange(4) == 1):
        np.save(tmp_path / "leave.npy", leave)
        tenfill("fill", name, "--leave", "leave.npy", "-o", "out.npy", *MEAN)
        assert np.array_equal(np.isnan(np.load(tmp_path / "out.npy")), gaps & leave)


def test_a_station_without_readings_is_filled_from_its_place(tenfill, tmp_path):
    rng = np.random.default_rng(0)
    lat, lon = 50 + rng.random(25), 4 + rng.random(25)
    truth = rng.standard_normal((60, 3)) @ [np.ones(25), 8 * (lat - 50.5), 8 * (lon - 4.5)]
    new = np.argsort(np.hypot(lat - 50.25, lon - 4.25))[0]
    coords = {
        "time": pd.date_range("2024", periods=60),
        "north": ("station", lat, {"units": "degrees_north"}),
        "east": ("station", lon, {"standard_name": "longitude"}),
    }
    given = np.where(np.arange(25) == new, np.nan, truth)
    xr.Dataset({"v": (("time", "station"), given)}, coords).to_netcdf(tmp_path / "a.nc")
    tenfill("fill", "a.nc", "--fill-all", "-o", "a.npy", *QUICK)
    error = rmse(np.load(tmp_path / "a.npy")[:, new], truth[:, new])
    assert error < 0.5 * rmse(np.nanmean(given, 1), truth[:, new])


@pytest.mark.parametrize("model", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("step", ["6h", "MS", "ME"])
@pytest.mark.parametrize("unlimited", [[], ["time"]])
def test_a_horizon_continues_the_time(tenfill, tmp_path, model, step, unlimited):
    times = pd.date_range("2023", periods=18, freq=step)
    data = sample((14, 3))[0]
    variables = {
        "v": (("time", "x"), data, {"units": "K"}),
        "v_qc": (("time", "x"), np.zeros((14, 3), "f4")),
        "ends": (("time", "end"), np.c_[times[:14], times[1:15]]),
        "site": ("x", ["a", "bc", "d"]),
    }
    before = xr.Dataset(variables, {"time": ("time", times[:14], {"bounds": "ends"})}, {"a": "b"})
    before.time.encoding["units"] = "hours since 2000-01-01"
    before.to_netcdf(tmp_path / "a.nc", format=model, unlimited_dims=unlimited)
    assert tenfill("fill", "a.nc", "--horizon", 3, "-o", "a.nc", *MEAN)["filled"] == 9
    after = xr.load_dataset(tmp_path / "a.nc")
    assert np.array_equal(after.ends, np.c_[times[:17], times[1:]])
    assert np.array_equal(after.time, times[:17])
    assert after.v.notnull().all() and after.v_qc[14:].isnull().all()
    del after.v.attrs["ancillary_variables"]
    xr.testing.assert_identical(after.drop_vars("v_filled").isel(time=slice(14)), before)


@pytest.mark.parametrize(("dtype", "order"), [("f4", "C"), (">i2", "F")])
def test_a_horizon_lengthens_the_first_axis(tenfill, tmp_path, dtype, order):
    data = np.asarray(sample(dtype=dtype)[0], order=order)
    np.save(tmp_path / "a.npy", data)
    tenfill("fill", "a.npy", "--horizon", 2, "-o", "a.npy", *MEAN)
    longer = np.concatenate([data, data[:2]]).astype(dtype)
    assert_filled(longer, np.load(tmp_path / "a.npy"), np.arange(8) >= 6)
    tenfill("fill", "a.npy", "-o", "a.mat", *MEAN)
    assert "write a .npy" in tenfill.refuses("fill", "a.mat", "--horizon", 2, "-o", "a.mat", *MEAN)
