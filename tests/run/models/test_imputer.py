"""`Imputer` on tables as they come."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
from samples_of_data import people, rmse, sensors, with_gaps

PEOPLE = people(400).assign(
    grade=lambda t: pd.cut(t.weight, 3, labels=["low", "mid", "high"]),
    tall=lambda t: (t.height > 170).astype("boolean"),
    age=lambda t: (t.income // 2000).astype("Int64"),
    remark=[f"seen on visit {k}" for k in range(400)],
)
GIVEN = with_gaps(PEOPLE)
NUMBERS = GIVEN[["height", "weight", "income"]]


def imputer(**keywords):
    return tf.Imputer(effort="quick", threads=1, **keywords)


def test_categories_text_and_flags_come_back_in_their_types():
    fitted = imputer(missing_values=pd.NA).fit(GIVEN[:300])
    filled = fitted.transform(GIVEN[300:])
    for name in ("build", "grade", "tall"):
        assert filled[name].dtype == GIVEN[name].dtype
        assert (filled[name] == PEOPLE[name][300:])[GIVEN[name][300:].isna()].mean() > 0.6
    assert filled.drop(columns="remark").notna().all(axis=None)
    pd.testing.assert_series_equal(filled.remark, GIVEN.remark[300:])
    alone = pd.concat([fitted.transform(GIVEN[k : k + 1]) for k in range(300, 320)])
    pd.testing.assert_frame_equal(alone, filled[:20], rtol=1e-5)
    again = pickle.loads(pickle.dumps(fitted)).set_output(transform="pandas")
    pd.testing.assert_frame_equal(again.transform(GIVEN[300:]), filled)
    with pytest.warns(tf.FillWarning, match="'giant'"):
        assert (fitted.transform(GIVEN[:3].assign(build="giant")).build == "giant").all()
    with pytest.raises(ValueError, match="'height' holds labels"):
        fitted.transform(GIVEN.assign(height="tall"))


def test_a_pickle_from_the_first_release_still_fills():
    """Its model is from `tenfill fit rows.npy --set rows=true --ordered none` of that release."""
    samples = Path(__file__).parent
    given, then = np.load(samples / "rows-v1.npy")
    old = object.__new__(pickle.loads(b"ctenfill._estimators\nImputer\n."))
    names = ("method", "settings", "missing_values", "keep_empty_features", "effort", "threads")
    vars(old).update({name: getattr(tf.Imputer(), name) for name in (*names, "random_state")})
    old.observed_features_, old.n_features_in_ = np.ones(3, bool), 3
    old.model_ = tf.load(samples / "rows-v1.model")
    np.testing.assert_allclose(pickle.loads(pickle.dumps(old)).transform(given), then, rtol=1e-5)


def test_words_for_missing():
    given = GIVEN[["height", "build"]].astype(object).fillna("?")
    filled = imputer(missing_values="?").fit_transform(given)
    assert set(filled.build) == set(PEOPLE.build) and filled.height.between(130, 200).all()


def test_bounds_kinds_and_indicators():
    given = NUMBERS.assign(income=PEOPLE.income, age=GIVEN.age)
    fitted = imputer(bounds={"weight": (70, 75)}, kind={"age": "count"}, add_indicator=True)
    filled = fitted.set_output(transform="pandas").fit_transform(given)
    assert filled.weight[given.weight.isna()].between(70, 75).all() and filled.weight.max() > 80
    assert (filled.age % 1 == 0).all()
    assert list(filled)[4:] == [f"missingindicator_{n}" for n in ("height", "weight", "age")]
    np.testing.assert_array_equal(filled.iloc[:, 4:], given.isna().iloc[:, [0, 1, 3]])
    with pytest.raises(ValueError, match="no feature 'wieght'"):
        imputer(bounds={"wieght": (0, 1)}).fit(given)


@pytest.mark.parametrize("times", [True, False])
def test_rows_that_are_a_series(times):
    truth = sensors(1080)
    given = with_gaps(truth, run=3)
    old, new = (part if times else part.to_numpy() for part in (given[:720], given[727:]))
    filled = tf.Imputer(ordered=True, threads=1).fit(old).transform(new)
    refit = tf.fill(given, threads=1)[727:]
    assert rmse(filled, truth[727:], new) < 1.1 * rmse(refit, truth[727:], new)
