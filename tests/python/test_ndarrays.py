import pickle
import tracemalloc

import array_api_strict
import numpy as np
import pytest
import scipy.sparse
import tenfill as tf
from planted import low_rank, rmse

TRUTH, GAPS = low_rank((14, 12, 10))
KNOWN = ~np.isnan(GAPS)


def test_the_defaults_fill_and_leave_the_input_alone():
    x = GAPS.copy()
    x.flags.writeable = False
    filled = tf.fill(x)
    assert rmse(filled, TRUTH, GAPS) < 0.05 * TRUTH.std()
    assert filled[KNOWN].tobytes() == GAPS[KNOWN].tobytes()
    assert x.tobytes() == GAPS.tobytes()
    assert filled.flags.writeable


def test_another_librarys_array_comes_back_as_one_on_its_device():
    device = array_api_strict.Device("device1")
    result = tf.complete(array_api_strict.asarray(GAPS.astype("f4"), device=device))
    for each in (result.filled, result.lower):
        assert (each.device, each.dtype) == (device, array_api_strict.float32)
    np.testing.assert_array_equal(np.from_dlpack(result.filled), tf.fill(GAPS.astype("f4")))


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        lambda x: x.astype(">f8"),
        lambda x: x.repeat(2, 1)[:, ::2],
        np.ndarray.tolist,
    ],
)
def test_the_layout_changes_nothing(layout):
    np.testing.assert_array_equal(tf.fill(layout(GAPS), "tnn"), tf.fill(GAPS, "tnn"))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.longdouble])
def test_floats_keep_their_type(dtype):
    x = GAPS.astype(dtype)
    filled = tf.fill(x, "halrtc")
    assert filled.dtype == dtype
    np.testing.assert_array_equal(filled[KNOWN], x[KNOWN])
    assert rmse(filled, TRUTH, GAPS) < 0.05


def test_a_plain_array_is_not_copied_on_the_way_in():
    _, x = low_rank((500, 500))
    tracemalloc.start()  # It sees NumPy's memory, and not the library's.
    tf.fill(x, "mean")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10


def test_data_without_gaps_comes_back_as_a_copy():
    result = tf.complete(TRUTH)
    np.testing.assert_array_equal(result.filled, TRUTH)
    assert not np.shares_memory(result.filled, TRUTH)
    assert not np.shares_memory(result.filled, result.lower)
    assert result.model is None


def test_what_lies_under_a_mask_changes_nothing():
    x = np.ma.masked_array(np.nan_to_num(GAPS, nan=np.inf), ~KNOWN, fill_value=-1, hard_mask=True)
    filled = tf.fill(x, "tnn")
    assert (filled.fill_value, filled.hardmask, filled.mask.any()) == (-1, True, False)
    np.testing.assert_array_equal(filled.data, tf.fill(GAPS, "tnn"))
    np.testing.assert_array_equal(x.mask, ~KNOWN)


def test_integers_are_rounded_and_stay_within_their_type():
    x = np.outer(np.arange(1, 18), np.arange(1, 17))
    x[x > 255] = x[3, 4] = 0
    filled = tf.fill(x.astype(np.uint8), "halrtc", missing=0)
    assert (filled.dtype, filled[3, 4], filled[-1, -1]) == (np.uint8, 20, 255)
    large = np.ma.masked_equal([2**62 + 1, 0, 2**62 + 3], 0)
    assert tf.fill(large, "mean")[::2].tolist() == [2**62 + 1, 2**62 + 3]


def test_an_empty_column_stays_missing_with_a_warning():
    _, x = low_rank((60, 5))
    x[:, 2] = np.nan
    with pytest.warns(tf.FillWarning, match="fill_all") as caught:
        assert np.isnan(tf.fill(x, "mean")).sum() == 60
    assert caught[0].filename == __file__
    assert not np.isnan(tf.fill(x, "mean", fill_all=True)).any()


def test_bounds_and_long_gaps():
    x = np.arange(40.0)
    x[[3, 20, 21, 22, 39]] = np.nan
    filled = tf.fill(x, "smooth", max_gap=2, bounds=(None, 30), ordered=0)
    assert np.flatnonzero(np.isnan(filled)).tolist() == [20, 21, 22]
    assert (filled[38], filled[39]) == (38, 30)


@pytest.mark.parametrize("kind", [scipy.sparse.coo_array, scipy.sparse.csr_matrix])
def test_sparse_input_tells_a_stored_zero_from_a_gap(kind):
    _, x = low_rank((20, 15))
    x[0, 0] = 0
    rows, columns = np.nonzero(~np.isnan(x))
    filled = tf.fill(kind((x[rows, columns], (rows, columns))), "halrtc")
    np.testing.assert_array_equal(filled, tf.fill(x, "halrtc"))


def test_a_result_has_intervals_a_history_and_a_report():
    truth, x = low_rank((30, 20, 10), noise=0.1)
    result = tf.complete(x, "als", rank=2, level=0.8)
    gaps = np.isnan(x)
    assert 0.7 < ((result.lower <= truth) & (truth <= result.upper))[gaps].mean() < 0.9
    assert result.expected.rmse == pytest.approx(rmse(result.filled, truth, x), rel=0.3)
    assert result.summary["filled"] == result.summary.filled == gaps.sum()
    assert result.history[0].iteration == 1
    assert "Expected error" in repr(result)
    shown = result._repr_html_()
    assert shown.startswith("<iframe") and "<script" not in shown
    assert "rank" in result.report

    again = pickle.loads(pickle.dumps(result))
    np.testing.assert_array_equal(again.upper, result.upper)
    assert (again.report, again.history[0].cost) == (result.report, result.history[0].cost)
    assert tf.complete(x, "mean", validate=False).lower is None
    assert tf.complete([1, np.nan, 3], "mean").lower is None


def test_settings_come_from_the_registry():
    assert "theta" in [setting["key"] for setting in tf.methods()["tnn"].settings]
    assert "theta" in tf.fill.__doc__
    summary = tf.fit(GAPS, "als", lambda_=0.5, settings={"rank": np.int64(2)}).summary
    assert (summary.settings["lambda"], summary.settings["rank"]) == (0.5, 2)


@pytest.mark.parametrize(
    ("x", "options", "error", "words"),
    [
        (np.full((3, 3), np.nan), {}, ValueError, "nothing is observed"),
        (np.array([[1, np.inf], [np.nan, 2]]), {}, ValueError, r"\(0, 1\) is infinite"),
        (np.zeros((0, 3)), {}, ValueError, "axis 0 is empty"),
        (np.float64(3), {}, ValueError, "0 axes"),
        (np.zeros((1,) * 9), {}, ValueError, "9 axes"),
        (np.array([1j, np.nan]), {}, TypeError, "complex128"),
        (np.array(["a", "b"]), {}, TypeError, "real numbers"),
        ("data.csv", {}, TypeError, "is a str"),
        (np.nan_to_num(GAPS, nan=-999), {}, ValueError, "missing=-999"),
        (GAPS, {"method": "magic"}, ValueError, "halrtc"),
        (GAPS, {"method": "tnn", "thta": 1}, ValueError, "no setting 'thta'.*theta"),
        (GAPS, {"effort": "some"}, ValueError, "thorough"),
        (GAPS, {"seed": -1}, ValueError, "seed"),
        (GAPS, {"threads": 1.5}, TypeError, "threads"),
        (GAPS, {"bounds": 3}, ValueError, "bounds"),
        (GAPS, {"index": ["a"]}, TypeError, "DataFrame"),
        (-GAPS, {"method": "nmf"}, ValueError, "negative"),
    ],
)
def test_bad_input_names_its_cause(x, options, error, words):
    with pytest.raises(error, match=words):
        tf.fill(x, **options)


def test_the_fill_of_an_integer_steps_aside_from_its_code():
    x = np.array([-2, 0, 2, -1, 0, 1])
    assert set(np.abs(tf.fill(x, "mean", missing=0)[x == 0])) == {1}


def test_a_horizon_adds_rows():
    x = np.ma.masked_equal(np.int16([[10, 10], [-1, 10], [10, 10]]), -1)
    assert tf.fill(x, "mean", horizon=2).tolist() == [[10, 10]] * 5
