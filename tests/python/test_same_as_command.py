"""For the same seed, Python and the command give the same numbers and read each other's files."""

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
import xarray as xr
from planted import low_rank, ratings, sensors

FLAGS = ["--seed", 7, "--threads", 2]
OPTIONS = {"seed": 7, "threads": 2}


def test_an_array_and_its_intervals(tenfill, tmp_path):
    _, x = low_rank((14, 12, 10), noise=0.1)
    np.save(tmp_path / "x.npy", x)
    summary = tenfill("fill", "x.npy", "-o", "y.npy", "--lower", "low.npy", *FLAGS)
    result = tf.complete(x, **OPTIONS)
    np.testing.assert_array_equal(result.filled, np.load(tmp_path / "y.npy"))
    np.testing.assert_array_equal(result.lower, np.load(tmp_path / "low.npy"))
    np.testing.assert_array_equal(tf.fill(x, **OPTIONS), result.filled)
    assert (result.expected, list(result.summary)) == (summary["expected"], list(summary))


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_a_time_index_is_a_time_column(tenfill, tmp_path, zone):
    _, x = sensors(zone=zone)
    x = x.drop(x.index[70:73]).iloc[::-1]
    x.to_csv(tmp_path / "x.csv")
    tenfill("fit", "x.csv", "-o", "theirs", *FLAGS)
    tf.fit(x, **OPTIONS).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_a_data_array_is_a_netcdf_file(tenfill, tmp_path):
    _, x = low_rank((72, 5, 4), noise=0.1)
    times = pd.date_range("2024", periods=72, freq="h")
    cube = xr.DataArray(x, {"day": times, "lat": np.arange(5.0)}, ("day", "lat", "n"), "v")
    cube.to_netcdf(tmp_path / "x.nc")
    tenfill("fill", "x.nc", "-o", "y.npy", *FLAGS)
    np.testing.assert_array_equal(tf.fill(cube, **OPTIONS), np.load(tmp_path / "y.npy"))


def test_each_opens_the_model_of_the_other(tenfill, tmp_path):
    rows = ratings()
    asked = rows[:30].assign(timestamp=rows.timestamp + 4_000_000, user=rows.user + 1)
    rows.to_csv(tmp_path / "x.csv", index=False)
    asked.to_csv(tmp_path / "asked.csv", index=False)
    index = ["user", "film", "timestamp:month"]
    words = ["--method", "als", "--index", ",".join(index), "--value", "stars"]
    tenfill("fit", "x.csv", "-o", "theirs", *words, *FLAGS)
    tf.fit(rows, "als", index=index, value="stars", **OPTIONS).save(tmp_path / "ours")
    tenfill("predict", "ours", "asked.csv", "-o", "y.npy")
    ours = tf.load(tmp_path / "theirs").predict(asked)
    np.testing.assert_array_equal(ours, np.load(tmp_path / "y.npy"))


def test_the_message_is_that_of_the_command(tenfill, tmp_path):
    np.save(tmp_path / "x.npy", [1, np.nan])
    with pytest.raises(ValueError) as caught:
        tf.fill([1, np.nan], "tnn", theta=-1)
    words = ["fill", "x.npy", "-o", "y.npy", "--method", "tnn", "--set", "theta=-1"]
    assert str(caught.value) in tenfill.refuses(*words)
