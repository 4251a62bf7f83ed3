"""What `auto` and its candidates promise, on made-up data whose truth is known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter


def rmse(a, b):
    return float(np.sqrt(np.mean((a - b) ** 2)))


def low_rank(rng, shape, rank):
    product = np.ones(rank)
    for length in shape:
        product = product[..., None, :] * rng.normal(size=(length, rank))
    return product.sum(-1)


def sensors(rng, days=40, count=8):
    """Hours x sensors: a daily cycle, shared weather, and noise that differs by sensor."""
    hours = np.arange(24 * days)[:, None]
    weather = 6 * gaussian_filter(rng.normal(size=(len(hours), 2)), (6, 0))
    cycle = np.sin(2 * np.pi * hours / 24 + rng.uniform(0, 1, count))
    noise = rng.normal(size=cycle.shape) * np.geomspace(0.03, 0.4, count)
    return cycle + weather @ rng.normal(size=(2, count)) + noise


class Filled:
    def __init__(self, tenfill, truth, hidden, *flags, intervals=False):
        np.save(tenfill.folder / "in.npy", np.where(hidden, np.nan, truth))
        if intervals:
            flags += ("--lower", "lower.npy", "--upper", "upper.npy")
        self.summary = tenfill("fill", "in.npy", "-o", "out.npy", *flags)
        self.values = np.load(tenfill.folder / "out.npy")[hidden]
        self.truth = truth[hidden]
        self.rmse = rmse(self.values, self.truth)
        if intervals:
            self.lower = np.load(tenfill.folder / "lower.npy")[hidden]
            self.upper = np.load(tenfill.folder / "upper.npy")[hidden]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("shape", "rank"), [((30, 25, 20), 3), ((120, 90), 4), ((12,) * 4, 2)])
def test_exact_data_stays_exact(tenfill, rng, shape, rank):
    truth = low_rank(rng, shape, rank)
    fill = Filled(tenfill, truth, rng.random(shape) < 0.6)
    assert fill.rmse <= 1e-6 * truth.std()
    assert fill.summary["expected"]["rmse"] <= 1e-5 * truth.std()


def test_noise_gets_the_mean_and_says_so(tenfill, rng):
    truth = rng.normal(5, 1, (25, 20, 12))
    hidden = rng.random(truth.shape) < 0.3
    fill = Filled(tenfill, truth, hidden)
    assert fill.rmse <= 1.02 * rmse(truth[~hidden].mean(), fill.truth)
    assert any("no structure" in note.lower() for note in fill.summary["notes"])


@pytest.mark.parametrize("run", [1, 24])
def test_expected_error_and_intervals_hold(tenfill, rng, run):
    truth = sensors(rng, days=40 if run == 1 else 150)
    hidden = np.repeat(rng.random((len(truth) // run, 8)) < 0.3, run, axis=0)
    fill = Filled(tenfill, truth, hidden, intervals=True)
    assert fill.summary["expected"]["rmse"] == pytest.approx(fill.rmse, rel=0.2)
    assert 1.3 * fill.rmse < fill.summary["baseline"]["rmse"] < 0.9 * truth.std()
    assert truth.std() > 3 * fill.rmse
    covered = np.mean((fill.lower <= fill.truth) & (fill.truth <= fill.upper))
    assert 0.87 <= covered <= 0.93
    constant = 2 * np.quantile(abs(fill.values - fill.truth), covered)
    assert np.mean(fill.upper - fill.lower) < constant


def test_auto_is_as_good_as_its_candidates(tenfill, rng):
    truth = sensors(rng)
    hidden = rng.random(truth.shape) < 0.3
    alone = [Filled(tenfill, truth, hidden, "--method", m).rmse for m in ("var", "kron", "smooth")]
    assert Filled(tenfill, truth, hidden).rmse <= 1.02 * min(alone)


def test_a_change_of_unit_changes_nothing_else(tenfill, rng):
    truth = np.exp(sensors(rng, days=10) / 2)
    hidden = rng.random(truth.shape) < 0.3
    fills = [Filled(tenfill, truth * k, hidden, "--effort", "quick").values / k for k in (1, 1e-6)]
    np.testing.assert_allclose(*fills, rtol=1e-5)
    assert fills[0].min() >= 0


def test_values_far_from_zero_keep_their_detail(tenfill, rng):
    truth = 1e9 + sensors(rng, days=10)
    fill = Filled(tenfill, truth, rng.random(truth.shape) < 0.2, "--effort", "quick")
    assert fill.rmse < 0.35 * truth.std()


def test_too_few_cells_get_a_safe_fill_and_no_estimate(tenfill):
    truth = np.array([[1.0, 100], [2, 210], [3, 290], [4, 400], [5, 505]])
    hidden = np.zeros(truth.shape, bool)
    hidden[2, 1] = True
    fill = Filled(tenfill, truth, hidden)
    assert fill.summary["expected"] is None
    assert "no estimate" in fill.summary["warnings"][0]
    assert fill.rmse < 30


def test_var_fills_hours_that_every_sensor_lost(tenfill, rng):
    truth = sensors(rng)
    hidden = np.broadcast_to(rng.random((len(truth), 1)) < 0.2, truth.shape)
    assert Filled(tenfill, truth, hidden, "--method", "var").rmse < 0.25 * truth.std()


def test_patch_follows_stripes_that_smooth_blurs(tenfill, rng):
    rows, columns = np.mgrid[:64, :64]
    truth = np.tanh(3 * np.sin((rows + 2 * columns) / 4))
    hidden = rng.random(truth.shape) < 0.6
    patch, smooth = (Filled(tenfill, truth, hidden, "--method", m) for m in ("patch", "smooth"))
    assert patch.rmse < 0.6 * smooth.rmse < 0.3 * truth.std()


@pytest.mark.parametrize("method", ["mixture", "boost"])
def test_table_methods_learn_what_is_not_linear(tenfill, rng, method):
    x = rng.uniform(-2, 2, 600)
    truth = np.c_[x, 1000 * abs(x) + 30 * rng.normal(size=600), rng.normal(size=600)]
    hidden = np.zeros(truth.shape, bool)
    hidden[::5, 1] = True
    assert Filled(tenfill, truth, hidden, "--method", method).rmse < 0.3 * truth[:, 1].std()


@pytest.mark.parametrize("seed", range(6))
def test_one_gappy_column_of_a_short_table_is_held_out_nearly_whole(tenfill, seed):
    random = np.random.default_rng(seed)
    table = random.normal(size=(200, 1)) + 0.9 * random.normal(size=(200, 5))
    table[:70, 1] = np.nan
    np.savetxt(
        tenfill.folder / "in.csv",
        random.permutation(table),
        "%.3f",
        ",",
        header="a,b,c,d,e",
        comments="",
    )
    summary = tenfill("fill", "in.csv", "-o", "out.csv")
    assert int(re.search(r"Held out (\d+)", " ".join(summary["notes"]))[1]) > 110
    assert not summary["warnings"]


def test_one_total_outage_among_scattered_gaps_is_judged_too(tenfill, rng):
    truth = sensors(rng, days=120)
    outage = np.zeros(truth.shape, bool)
    outage[1000:1040] = True
    hidden = outage | (rng.random(truth.shape) < 0.2)
    fill = Filled(tenfill, truth, hidden, intervals=True)
    within = outage[hidden]
    assert np.mean(((fill.lower <= fill.truth) & (fill.truth <= fill.upper))[within]) > 0.7
    widths = fill.upper - fill.lower
    assert widths[within].mean() > 3 * widths[~within].mean()


def test_a_station_without_readings_among_other_gaps_is_filled_from_its_place(tenfill, rng):
    north, east = np.sort(rng.random(24)), rng.random(24)
    apart = np.hypot(north[:, None] - north, east[:, None] - east)
    weather = gaussian_filter(rng.normal(size=(800, 24)), (3, 0)) @ np.exp(-8 * apart**2)
    truth = pd.DataFrame(weather, pd.date_range("2024", periods=800, freq="h")).add_prefix("s")
    given = truth.mask(rng.random(truth.shape) < 0.3).assign(s11=np.nan)
    given.to_csv(tenfill.folder / "in.csv")
    places = pd.DataFrame({"lat": 50 + north, "lon": 4 + 1.5 * east}, truth.columns)
    places.to_csv(tenfill.folder / "places.csv")
    summary = tenfill("fill", "in.csv", "-o", "out.csv", "--side", "column=places.csv")
    error = rmse(pd.read_csv(tenfill.folder / "out.csv").s11.to_numpy(), truth.s11.to_numpy())
    assert error < 0.3 * truth.s11.std()
    assert error < 2 * summary["columns"][11]["expected"]["rmse"]


def test_a_sparse_matrix_saved_as_a_grid_is_filled_by_its_factors(tenfill, rng):
    truth = low_rank(rng, (1000, 1000), 5)
    assert Filled(tenfill, truth, rng.random(truth.shape) > 0.04).rmse < 0.02


def test_factors_that_show_only_late_in_a_fit_are_found(tenfill, rng):
    """The mean scores 2.3. So few cells leave one start in five stuck there, which is stated."""
    truth = low_rank(rng, (1000, 1000), 5) + rng.normal(0, 0.5, (1000, 1000))
    hidden = rng.random(truth.shape) > 0.02
    fills = [Filled(tenfill, truth, hidden, "--seed", seed) for seed in range(3)]
    assert min(filled.rmse for filled in fills) < 1.2
    assert all(filled.summary["expected"]["rmse"] > 0.8 * filled.rmse for filled in fills)


def sharp_shapes(rng):
    blobs = gaussian_filter(rng.normal(size=(80, 80)), 4) > 0
    return gaussian_filter(200.0 * blobs, 0.7), 0.6


def curved_records(rng):
    roots = rng.uniform(-1, 1, (600, 2))
    return np.sin(roots @ rng.normal(0, 2.5, (2, 8))), 0.2


@pytest.mark.parametrize(
    ("make", "added"), [(sharp_shapes, "patch-far"), (curved_records, "network-large")]
)
def test_more_effort_tries_more_and_errs_less(tenfill, rng, make, added):
    truth, share = make(rng)
    hidden = rng.random(truth.shape) < share
    normal, thorough = (
        Filled(tenfill, truth, hidden, "--effort", effort) for effort in ("normal", "thorough")
    )
    assert added not in {each["name"] for each in normal.summary["candidates"]}
    assert added in {each["name"] for each in thorough.summary["candidates"] if each.get("rmse")}
    assert thorough.rmse < 0.98 * normal.rmse
