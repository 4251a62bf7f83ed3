import os
import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
import tenfill as tf
import xarray as xr
from distributed import Client
from planted import rmse

SHAPE = (96, 24, 20)


@pytest.fixture(scope="module")
def truth():
    t, y, x = np.ogrid[: SHAPE[0], : SHAPE[1], : SHAPE[2]]
    sea = 15 + np.sin(t / 9 + y / 7) * np.cos(x / 6) + y / 10
    sea = sea + 0.03 * np.random.default_rng(0).standard_normal(SHAPE)
    sea[:, :8, :9] = np.nan
    coords = {"time": pd.date_range("2020", periods=SHAPE[0]), "lat": y.ravel() / 4, "ship": "A"}
    return xr.DataArray(sea, coords, ("time", "lat", "lon"), "sst", {"units": "C"})


@pytest.fixture(scope="module")
def given(truth):
    return truth.where(np.random.default_rng(1).random(SHAPE) > 0.3)


def sea_error(filled, truth, given):
    return rmse(filled, truth, given.where(truth.notnull(), 0))


def assert_only_the_sea_is_filled(filled, truth, given):
    xr.testing.assert_identical(filled.where(given.notnull()), given)
    xr.testing.assert_equal(filled.isnull(), truth.isnull())


def test_dims_coords_and_attrs_are_kept_and_land_stays_missing(truth, given):
    with pytest.warns(tf.FillWarning, match="stay missing"):
        filled = given.tenfill.fill("smooth")
    assert_only_the_sea_is_filled(filled, truth, given)
    assert sea_error(filled, truth, given) < 0.06


def test_each_variable_of_a_dataset_is_filled(given):
    data = xr.Dataset({"sst": given[:, 10:], "name": ("lon", ["x"] * 20)}, attrs={"by": "me"})
    filled = data.tenfill.fill("mean")
    assert not filled.sst.isnull().any()
    xr.testing.assert_identical(filled.drop_vars("sst"), data.drop_vars("sst"))


def test_a_model_is_asked_by_coordinates(given):
    result = given.tenfill.complete("smooth", validate=False)
    t, y, x = np.argwhere(given.isnull().values)[-1]
    asked = {"time": given.time.values[t], "lat": y / 4, "lon": x}
    assert result.model.predict(asked) == pytest.approx([result.filled.values[t, y, x]])


def test_tiles_are_lazy_and_show_no_seams(truth, given):
    def refuse(*_, **__):
        raise AssertionError("something was computed")

    with dask.config.set(scheduler=refuse):
        lazy = tf.fill(given.chunk(time=8), "smooth", tile={"time": 32, "lat": 12})
    assert lazy.chunks == given.chunk(time=8).chunks
    filled = lazy.compute()
    assert_only_the_sea_is_filled(filled, truth, given)
    whole = tf.complete(given, "smooth").filled
    for part in (np.s_[:], np.s_[[31, 32, 63, 64]], np.s_[:, 11:13]):
        errors = [sea_error(each[part], truth[part], given[part]) for each in (filled, whole)]
        assert errors[0] < 1.1 * errors[1]


def test_a_place_that_is_hidden_for_a_whole_tile_is_not_land(truth, given):
    cloudy = given.copy()
    cloudy[:60, 14:18, 10:15] = np.nan
    filled = tf.fill(cloudy.chunk(time=24), "mean", tile={"time": 24})
    assert_only_the_sea_is_filled(filled.compute(), truth, cloudy)


def test_the_seam_between_tiles_that_disagree_is_faded():
    x = np.repeat([0.0, 1.0], 64)
    x[::2] = np.nan
    filled = tf.fill(da.from_array(x), "mean", tile=[64]).compute()
    np.testing.assert_array_equal(filled[1::2], x[1::2])
    assert filled[-2] - filled[0] > 0.7
    assert np.abs(np.diff(filled[::2])).max() < 0.15


def test_tiles_run_on_a_cluster(truth, given):
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **options):
        lazy = given.chunk(time=48).persist().tenfill.fill(effort="quick", tile={"time": 48})
        filled = lazy.compute()
    assert_only_the_sea_is_filled(filled, truth, given)
    assert sea_error(filled, truth, given) < 0.06


def test_a_wrong_call_is_refused_before_any_computing(given):
    with pytest.raises(ValueError, match="no setting"):
        tf.fill(given.chunk(), "tnn", thta=1)
    with pytest.raises(ValueError, match="no axis 'day'"):
        tf.fill(given.chunk(), tile={"day": 10})


@pytest.mark.parametrize("scheduler", ["synchronous", "threads"])
def test_tiles_come_from_any_graph(given, tmp_path, scheduler):
    given.to_netcdf(tmp_path / "sst.nc")
    with xr.open_dataarray(tmp_path / "sst.nc", chunks={"time": 20}) as stored:
        pieced = xr.concat([stored[:30], stored[30:].chunk(lat=7) + 0], "time")
        fills = [
            tf.fill(each, "mean", tile={"time": 32}).compute(scheduler=scheduler)
            for each in (pieced, given.chunk(), given.chunk(time=32).persist())
        ]
    xr.testing.assert_equal(fills[0], fills[1])
    xr.testing.assert_equal(fills[0], fills[2])


def test_tiles_under_query_planning():
    script = (
        "import dask.array as da, numpy as np, tenfill\n"
        "x = da.from_array(np.where(np.arange(128) % 4, 2.0, np.nan), 32)\n"
        "print((tenfill.fill(x + 1, 'mean', tile=[64]) - x).compute()[1:4].sum(),"
        " tenfill.fill(x, 'mean', tile=[64]).sum().compute())"
    )
    settings = {"DASK_ARRAY__QUERY_PLANNING": "True", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | settings)
    assert printed.split() == [b"3.0", b"256.0"]


@pytest.mark.parametrize("chunks", [None, 20])
@pytest.mark.parametrize("noise", [0, 1e-4])
def test_a_packed_fill_survives_its_file(tmp_path, chunks, noise):
    values = np.where(np.arange(40) % 5, np.linspace(40, 90, 40).round(1), np.nan)
    packing = {"dtype": "i2", "scale_factor": 0.001, "add_offset": 65.0, "_FillValue": 32767}
    xr.DataArray(values, name="v").to_netcdf(tmp_path / "a.nc", encoding={"v": packing})
    packed = xr.load_dataarray(tmp_path / "a.nc")
    packed.values += noise
    filled = tf.fill(packed.chunk(chunks) if chunks else packed, "mean", bounds=(99, None))
    xr.testing.assert_identical(filled.where(packed.notnull()).compute(), packed)
    filled.to_netcdf(tmp_path / "b.nc")
    assert xr.load_dataarray(tmp_path / "b.nc").values[::5] == pytest.approx(97.766)


@pytest.mark.parametrize("chunks", [None, 2])
def test_a_value_outside_the_valid_range_is_a_gap(chunks):
    x = xr.DataArray([1.0, 99.0, 3.0, np.nan], attrs={"valid_range": [0.0, 10.0]})
    x.encoding["dtype"] = "f8"
    assert list(tf.fill(x.chunk(chunks) if chunks else x, "mean").values) == [1, 2, 3, 2]


@pytest.mark.parametrize("chunks", [None, 2])
def test_a_valid_range_that_arithmetic_has_outdated_makes_no_gaps(chunks):
    x = xr.DataArray([1.0, 3.0, np.nan], attrs={"valid_min": 200.0})
    assert list(tf.fill(x.chunk(chunks) if chunks else x, "mean").values) == [1, 3, 2]


def test_an_empty_variable_is_named_and_the_others_are_filled():
    data = xr.Dataset({"a": ("x", [1, np.nan, 3]), "b": ("x", [np.nan] * 3)})
    with pytest.warns(tf.FillWarning, match="b has no observed cell"):
        filled = tf.fill(data, "mean")
    assert list(filled.a.values) == [1, 2, 3] and filled.b.isnull().all()


def stations():
    rng = np.random.default_rng(0)
    light = 100 * rng.random((48, 3))
    heat = np.where(rng.random((48, 3)) < 0.2, np.nan, light / 10 + rng.random((48, 3)))
    light[rng.random((48, 3)) < 0.1] = np.nan
    coords = {
        "time": pd.date_range("2024-03-01", periods=50, freq="h").delete([7, 20]),
        "lat": ("site", [50, 51, 50.2]),
        "lon": ("site", [4, 4.1, 5]),
    }
    dims = ("time", "site")
    data = xr.Dataset(
        {"heat": (dims, heat), "light": (dims, light), "qc": (dims, heat * 0)}, coords
    )
    data.heat.encoding.update(dtype="i2", scale_factor=0.01, _FillValue=-999)
    return data


@pytest.mark.parametrize(
    "options", [{}, {"variable": "heat"}, {"drivers": "light"}, {"horizon": 2}]
)
def test_a_dataset_gets_the_fill_of_its_file(tenfill, tmp_path, options):
    stations().to_netcdf(tmp_path / "a.nc")
    flags = [word for key, value in options.items() for word in (f"--{key}", value)]
    tenfill("fill", "a.nc", "-o", "b.nc", "--effort", "quick", "--threads", 1, *flags)
    filled = tf.fill(xr.load_dataset(tmp_path / "a.nc"), effort="quick", threads=1, **options)
    assert filled.heat.notnull().all() and filled.qc.isnull().any()
    xr.testing.assert_allclose(filled, xr.load_dataset(tmp_path / "b.nc")[list(filled)])


@pytest.mark.parametrize("calendar", ["standard", "360_day"])
def test_a_horizon_continues_the_months(calendar):
    months = xr.date_range("2023", periods=15, freq="MS", calendar=calendar)
    filled = tf.fill(xr.DataArray(np.arange(13.0), {"time": months[:13]}), "mean", horizon=2)
    assert list(filled.indexes["time"]) == list(months) and filled.notnull().all()


@pytest.mark.parametrize("lazy", [False, True])
def test_cells_that_are_left_stay_missing(lazy):
    data = stations()
    leave = data.lat > 50.5
    filled = tf.fill(data.chunk() if lazy else data, "mean", leave=leave)
    xr.testing.assert_equal(filled.light.isnull(), data.light.isnull() & leave)


def test_a_region_that_lacks_every_variable_of_one_map_is_land():
    north, east = np.mgrid[:30, :40]
    land = np.hypot(north - 10, east - 30) < 8
    cloud = np.hypot(north - 20, east - 10) < 4
    warm, salt = np.sin(north / 9) + east / 30, np.cos(east / 11) + north / 25
    dims = ("y", "x")
    data = xr.Dataset(
        {
            "warm": (dims, np.where(land | cloud, np.nan, warm)),
            "salt": (dims, np.where(land, np.nan, salt)),
        }
    )
    filled = tf.fill(data, "smooth")
    np.testing.assert_array_equal(filled.warm.isnull(), land)
    np.testing.assert_array_equal(filled.salt.isnull(), land)
    # Many lone pixels are lost ones, and no islands.
    lost = (north % 4 == 0) & (east % 4 == 0) & (east < 20)
    np.testing.assert_array_equal(tf.fill(data.where(~lost), "smooth").salt.isnull(), land)
    # With no other gaps, the region is what there is to fill.
    data["warm"] = (dims, np.where(land, np.nan, warm))
    assert not tf.fill(data, "smooth").warm.isnull().any()


def test_a_packed_sea_keeps_off_the_land_of_its_mask():
    land = np.broadcast_to(np.arange(6) < 2, (4, 6))
    sea = np.where(land | np.eye(4, 6, 2, bool), np.nan, 12.5)
    dims = ("lat", "lon")
    data = xr.Dataset({"sst": (dims, sea), "land_mask": (dims, np.int8(land))})
    data.sst.encoding.update(dtype="i2", scale_factor=0.5, _FillValue=-999)
    np.testing.assert_array_equal(tf.fill(data, "mean").sst, np.where(land, np.nan, 12.5))
