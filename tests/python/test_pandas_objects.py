import numpy as np
import pandas as pd
import pytest
import tenfill as tf
from pandas.testing import assert_frame_equal, assert_series_equal
from planted import low_rank, ratings, rmse, sensors


def assert_only_gaps_changed(filled, given):
    assert_frame_equal(filled.mask(given.isna()), given)


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_times_give_the_order_and_the_cycles(zone):
    truth, given = sensors(zone=zone)
    before = given.copy()
    given.attrs["unit"] = "K"
    result = tf.complete(given)
    assert rmse(result.filled, truth, given) < 0.3
    assert_only_gaps_changed(result.filled, before)
    assert_frame_equal(given, before)
    assert result.filled.attrs == {"unit": "K"}
    assert (result.lower <= result.filled).all(axis=None)


def test_shuffled_and_skipped_times_are_placed_rightly():
    _, given = sensors(zone="Europe/Berlin")
    given.iloc[30:34] = np.nan
    whole = tf.fill(given, "smooth", validate=False)
    some = given.drop(given.index[30:34]).sample(frac=1, random_state=0)
    result = tf.complete(some, "smooth", validate=False)
    assert_frame_equal(result.filled, whole.loc[some.index], rtol=1e-3)
    assert result.summary.filled == some.isna().sum().sum()


@pytest.mark.parametrize(
    "relabel",
    [
        lambda frame: frame.reset_index(),
        lambda frame: frame.reset_index().astype({"when": str}),
        lambda frame: frame.to_period("h"),
        lambda frame: frame.set_axis(frame.index.as_unit("s")),
    ],
)
def test_times_count_wherever_they_are(relabel):
    _, given = sensors()
    given = given.iloc[np.random.default_rng(0).permutation(len(given))]
    filled = tf.fill(relabel(given), "smooth")
    np.testing.assert_array_equal(filled[list("abcd")], tf.fill(given, "smooth"))


def test_columns_keep_their_types_and_text_passes_through():
    truth, gaps = low_rank((80, 6))
    types = ["float64", "float32", "Float64", "Int32", "object", pd.SparseDtype(float)]
    given = pd.DataFrame(np.round(100 * gaps), columns=list("abcdef"))
    given = given.astype(dict(zip("abcdef", types, strict=True))).assign(
        note=["x", None] * 40,
        kind=pd.Categorical([1, None] * 40),
        flag=[True, False] * 40,
        row_id=np.arange(80) * 1000,
    )
    result = tf.complete(given, "mixture")
    filled = result.filled
    assert result.summary.shape == [80, 8]
    assert_series_equal(filled.dtypes, given.dtypes)
    assert_frame_equal(filled[["note", "flag", "row_id"]], given[["note", "flag", "row_id"]])
    assert (filled.kind == 1).all()
    assert rmse(filled.iloc[:, :6].astype(float), 100 * truth, gaps) < 20
    np.testing.assert_array_equal(filled.d[given.d.notna()], given.d.dropna())


def test_repeated_labels_and_multi_indexes_are_kept():
    truth, gaps = low_rank((60, 4))
    rows = pd.MultiIndex.from_product([["n", "s"], pd.date_range("2024", periods=30)])
    columns = pd.MultiIndex.from_tuples([("t", 1), ("t", 1), ("p", 1), ("p", 2)])
    given = pd.DataFrame(gaps, rows, columns).astype({("p", 2): "Float64"})
    filled = tf.fill(given, "mixture")
    assert filled.index.equals(rows) and filled.columns.equals(columns)
    assert rmse(filled, truth, gaps) < 0.6 * truth.std()


def test_columns_can_be_chosen_skipped_and_bounded():
    _, given = sensors()
    assert tf.fill(given, "mean", columns=["a", "b"]).isna().any().tolist() == [0, 0, 1, 1]
    filled = tf.fill(given, "smooth", skip_columns="a", bounds={"b": (None, 8)})
    assert filled.a.isna().any() and filled.b[given.b.isna()].max() == 8
    with pytest.raises(ValueError, match='"z", which is not there.*"a", "b"'):
        tf.fill(given, columns=["z"])
    with pytest.raises(ValueError, match="no column holds numbers"):
        tf.fill(pd.DataFrame({"name": ["x", None]}))


def test_a_series_is_one_column():
    truth, given = sensors()
    filled = tf.fill(given.a)
    assert_series_equal(filled.mask(given.a.isna()), given.a)
    assert rmse(filled, truth.a, given.a) < 0.5


def test_a_series_with_a_multi_index_is_a_tensor():
    truth, gaps = low_rank((10, 9, 8))
    given = pd.Series(gaps.ravel(), pd.MultiIndex.from_product(map(range, gaps.shape)))
    result = tf.complete(given, "halrtc")
    assert (result.summary.shape, result.filled.name) == ([10, 9, 8], None)
    assert rmse(result.filled, truth.ravel(), given) < 0.01


def test_a_long_table_is_filled_in_place():
    truth = ratings()
    given = truth.assign(stars=truth.stars.mask(truth.index % 10 == 0))
    filled = tf.fill(given, "bias", index=["user", "film"], value="stars")
    assert_only_gaps_changed(filled, given)
    assert rmse(filled.stars, truth.stars, given.stars) < 0.3
    indexed = tf.fill(given.set_index(["user", "film"]), "bias", index=["user", "film"])
    np.testing.assert_array_equal(indexed.stars, filled.stars)
    evident = tf.fill(given.drop(columns="timestamp"), "bias")
    np.testing.assert_array_equal(evident.stars, filled.stars)
    with pytest.raises(ValueError, match="the id is missing"):
        tf.fit(truth.mask(truth == 100), index=["user", "film"], value="stars")


def test_text_that_only_looks_like_times_passes_through():
    given = pd.DataFrame({"due": ["2024-01-01", "soon", "2024-01-03"], "v": [1, np.nan, 3]})
    with pytest.warns(tf.FillWarning, match='row 1, column "due"'):
        assert_frame_equal(tf.fill(given, "mean"), given.fillna({"v": 2.0}))


def test_gaps_of_ids_are_not_promised_a_fill():
    table = pd.DataFrame({"id": ["a", None, "c", "d"], "x": [1.0, 2.0, np.nan, 4.0]})
    with pytest.warns(tf.FillWarning) as warned:
        tf.fill(table)
    texts = [str(each.message) for each in warned]
    assert "ids and free text are never filled: id" in texts
    assert not any("fill_all" in text for text in texts)
