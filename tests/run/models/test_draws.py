"""Draws look like the data, and `pool` makes one inference of them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import tenfill as tf
from samples_of_data import people, sensors, with_gaps
from scipy import stats

PEOPLE = people(300)
GIVEN = with_gaps(PEOPLE, 0.25)


@pytest.fixture(scope="module")
def result():
    return tf.complete(GIVEN, draws=10, threads=1)


def test_draws_keep_the_observed_cells_and_have_the_noise(result):
    draws = result.draws()
    assert len(draws) == 10 and not draws[0].equals(draws[1])
    for draw in draws:
        pd.testing.assert_frame_equal(draw.mask(GIVEN.isna()), GIVEN)
        assert set(draw.build) == set(PEOPLE.build)
    noise = [(table.weight - 0.8 * table.height).std() for table in (*draws, result.filled)]
    assert np.mean(noise[:-1]) == pytest.approx(2, rel=0.15) and noise[-1] < 1.8


def test_they_are_the_same_however_they_are_asked_for(result, tenfill, tmp_path):
    second = result.draws(2)[1]
    pd.testing.assert_frame_equal(tf.fill(GIVEN, draws=2, threads=2)[1], second)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).draws()[1], second)
    GIVEN.to_csv(tmp_path / "in.csv", index=False)
    tenfill("fill", "in.csv", "-o", "out.csv", "--draws", 2)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.2.csv"), second, atol=0.01)
    assert (tmp_path / "out.1.csv").exists() and not (tmp_path / "out.3.csv").exists()
    tenfill("fill", "in.csv", "-o", "out.csv.GZ", "--draws", 2)
    assert (tmp_path / "out.2.csv.GZ").exists()


def test_a_pooled_regression_finds_the_slope(result):
    pooled = tf.pool(smf.ols("weight ~ height", draw).fit() for draw in result.draws())
    whole = smf.ols("weight ~ height", PEOPLE).fit()
    assert pooled.lower["height"] < whole.params["height"] < pooled.upper["height"]
    assert pooled.std_error["height"] > whole.bse["height"] and (pooled.df < whole.df_resid).all()
    assert list(pooled.to_frame().index) == ["Intercept", "height"] and "height" in repr(pooled)


def test_rain_has_dry_days():
    rng = np.random.default_rng(0)
    wetness = rng.normal(0, 1, (600, 1)) + rng.normal(0, 0.7, (600, 3))
    rain = pd.DataFrame((np.maximum(wetness - 0.3, 0) ** 1.5 * 5).round(1), columns=list("abc"))
    given = with_gaps(rain, 0.2)
    drawn = np.array([d.to_numpy()[given.isna()] for d in tf.fill(given, draws=5, threads=1)])
    true = rain.to_numpy()[given.isna()]
    assert drawn.min() == 0 and (drawn == 0).mean() == pytest.approx((true == 0).mean(), abs=0.1)
    assert drawn.mean() == pytest.approx(true.mean(), rel=0.2)


def test_the_draws_of_a_long_gap_hang_together():
    truth = sensors(1200)[["north"]]
    given = truth.copy()
    given[500:600] = np.nan
    result = tf.complete(given, threads=1)
    misses = np.array([(draw - result.filled).north[500:600] for draw in result.draws(20)])
    assert np.corrcoef(misses[:, 1:].ravel(), misses[:, :-1].ravel())[0, 1] > 0.7


def test_a_total_over_a_week_has_its_true_doubt():
    given = with_gaps(sensors(1000), 0.1)
    given[400:568] = np.nan
    totals = [draw.north[400:568].sum() for draw in tf.fill(given, draws=40, threads=1)]
    # The weather is a sum of shocks of 0.4 that fade by 0.9 a step.
    assert tf.pool(totals, 0).std_error == pytest.approx(0.4 / (1 - 0.9) * 168**0.5, rel=0.45)


def test_draws_need_held_out_cells():
    tiny = np.array([1, np.nan, 3, 4])
    with pytest.warns(tf.FillWarning, match="too few"):
        result = tf.complete(tiny)
    assert result.lower is None
    with pytest.raises(ValueError, match="held-out"):
        result.draws(2)
    with pytest.raises(ValueError, match="validate"):
        tf.fill(GIVEN, draws=2, validate=False)


def test_rubins_rules_by_hand():
    # Within 2, between 1, and so a total of 10/3, of which 0.4 is owed to the gaps.
    pooled = tf.pool([1, 2, 3], [1.5, 2, 2.5], df=20)
    freedom = 1 / (0.4**2 / 2 + 1 / (21 / 23 * 20 * 0.6))
    assert (pooled.estimate, pooled.std_error**2, pooled.df) == pytest.approx((2, 10 / 3, freedom))
    assert (pooled.lower, pooled.upper) == pytest.approx(
        stats.t.interval(0.95, freedom, 2, (10 / 3) ** 0.5)
    )
    assert pooled.p_value == pytest.approx(2 * stats.t.sf(2 / (10 / 3) ** 0.5, freedom))
    assert tf.pool([1, 2, 3], [1.5, 2, 2.5]).df == pytest.approx(2 / 0.4**2)
    assert tf.pool([1, 2, 3], 0, df=20).df == 2
    assert tf.pool([[5, 1], [5, 1]], [[4, 0], [4, 0]]).upper == pytest.approx([5 + 2 * 1.959964, 1])
    turned = [pd.Series({"a": 1, "b": 5}), pd.Series({"b": 7, "a": 3})]
    assert tf.pool(turned, 0).estimate.to_dict() == {"a": 2, "b": 6}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (([1], [1]), "two draws"),
        (([1, 2],), "variances"),
        (([1, 2], [1, 2, 3]), "variances"),
        (([1, 2], [1, -1]), "negative"),
        (([pd.Series({"a": 1}), pd.Series({"b": 1})], 0), "names"),
    ],
)
def test_a_wrong_call_of_pool_is_refused(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        tf.pool(*call)
