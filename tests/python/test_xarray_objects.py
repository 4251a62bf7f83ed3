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
