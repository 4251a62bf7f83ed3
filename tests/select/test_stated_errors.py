"""Data on which held-out cells could flatter the fill."""

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
from scipy.ndimage import gaussian_filter

pytestmark = pytest.mark.filterwarnings("ignore::tenfill.FillWarning")


def stated(result, name):
    return next(column.expected for column in result.summary.columns if column.name == name)


def test_a_column_of_many_labels_does_not_give_itself_away():
    rng = np.random.default_rng(0)
    names = [a + b for a in "ABCDEFGHIJ" for b in "KLMNOPRS"] + 45 * ["ZZ"]
    truth = pd.DataFrame({"state": rng.choice(names, 900), "sales": rng.normal(size=900)})
    truth["costs"] = truth.sales + rng.normal(size=900)
    result = tf.complete(truth.mask(rng.random(truth.shape) < 0.1), kind={"state": "category"})
    assert stated(result, "state").wrong > 0.5


def test_a_network_stays_finite_beside_a_constant_column():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1500)
    truth = pd.DataFrame({"year": 2018.0, "x": x, "high": (x > 0.5) * 1.0, "low": (x < -1) * 1.0})
    given = truth.mask(rng.random(truth.shape) < 0.1)
    filled = tf.fill(given, "network", steps=3000)
    assert (filled.high != truth.high)[given.high.isna() & given.x.notna()].mean() < 0.05


def test_a_fill_far_beyond_a_loose_column_is_drawn_back():
    rng = np.random.default_rng(0)
    size = rng.normal(size=400)
    given = pd.DataFrame({"size": size, "share": 0.6 * size + rng.normal(size=400)})
    given["twin"] = size + rng.normal(0, 0.3, 400)
    given.loc[0] = [60, np.nan, 60]
    given.loc[1:40, "share"] = np.nan
    result = tf.complete(given)
    assert result.filled.share[0] < 3 * given.share.max()
    assert result.lower.share[0] < given.share.max()


def test_draws_of_a_picture_scatter_as_its_fill_errs():
    rng = np.random.default_rng(0)
    edges = np.sign(gaussian_filter(rng.normal(size=(30, 40, 50)), (1, 5, 5)))
    truth = gaussian_filter(edges, (0, 1, 1)) + rng.normal(0, 0.02, edges.shape)
    gaps = rng.random(truth.shape) < 0.5
    result = tf.complete(np.where(gaps, np.nan, truth), candidates="smooth,kalman")
    scatter = np.std((result.draws(1)[0] - result.filled)[gaps])
    assert scatter == pytest.approx(np.std((truth - result.filled)[gaps]), rel=0.12)
