"""A model of a series answers for times after its data."""

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
from samples_of_data import sensors

SENSORS = sensors(24 * 31)
PAST, TOMORROW = SENSORS[:-24], SENSORS[-24:]
CELLS = TOMORROW.stack().rename_axis(["time", "column"])


@pytest.fixture(scope="module")
def model():
    return tf.fit(PAST, threads=1)


def test_tomorrow_follows_the_cycle_within_a_widening_interval(model):
    predicted = model.predict(CELLS.index)
    lower, upper = model.intervals(CELLS.index)
    assert np.sqrt(np.mean((predicted - CELLS) ** 2)) < 1.3
    assert np.mean(CELLS.between(lower, upper)) > 0.7
    widths = (upper - lower).reshape(24, 4).mean(1)
    assert widths[0] < 0.9 * widths[12:].mean()
    assert any("last 60 steps" in note or "last 360 steps" in note for note in model.summary.notes)


def test_the_command_and_a_horizon_give_that_forecast(model, tenfill, tmp_path):
    model.save(tmp_path / "model")
    CELLS.index.to_frame().to_csv(tmp_path / "cells.csv", index=False)
    summary = tenfill("predict", "model", "cells.csv", "-o", "out.csv")
    predicted = model.predict(CELLS.index)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv").iloc[:, -1], predicted, rtol=1e-4)
    assert summary["unseen"] == 0 and not summary["warnings"]
    ahead = model.fill(PAST, horizon=24)[-24:]
    assert ahead.index.equals(TOMORROW.index)
    np.testing.assert_allclose(ahead.stack(), predicted, atol=0.5)


def test_a_time_far_ahead_is_refused(model):
    with pytest.raises(ValueError, match="ten times"):
        model.predict({"time": ["2031-01-01 00:00"], "column": ["north"]})


def test_a_model_that_cannot_forecast_warns():
    with pytest.warns(tf.FillWarning, match="cannot forecast"):
        tf.fit(PAST, "line").predict(CELLS.index)


def test_a_meter_that_rests_just_under_zero_is_forecast_no_lower():
    rng = np.random.default_rng(0)
    hours = pd.date_range("2024-05-01", periods=24 * 40, freq="h", name="time")
    sun = np.maximum(-np.cos(2 * np.pi * hours.hour.to_numpy() / 24), 0).round(6)
    power = 4000 * sun * np.repeat(rng.uniform(0.2, 1, 40), 24) + rng.normal(-3, 0.3, len(hours))
    table = pd.DataFrame({"power": power}, hours)
    lower, _ = tf.fit(table[:-24]).intervals([(time, "power") for time in hours[-24:]])
    assert -10 < lower.min() < table.power.min() + 1
