"""What always holds of a fill with nothing set, on seeded tables with columns of every kind."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

pytestmark = pytest.mark.parametrize("seed", [0, 1])


def wander(rng, count, memory=0.9):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=count))


def station(seed, hours=240):
    """A weather station's record, and the same with runs of gaps in each column."""
    rng = np.random.default_rng(seed)
    temp = 12 + 5 * np.sin(np.arange(hours) / 24 * 2 * np.pi) + wander(rng, hours)
    truth = pd.DataFrame(
        {
            "when": pd.date_range("2024-05-01", periods=hours, freq="h").astype(str),
            "a": temp.round(3),
            "b": (900 + 30 * temp + 10 * rng.normal(size=hours)).round(2),
            "c": rng.poisson(np.exp(temp / 5)),
            "d": (350 + 25 * wander(rng, hours)).round() % 360,
            "e": (100 + rng.gamma(2, size=hours).cumsum()).round(2),
            "f": np.where(temp < 10, "cold", np.where(temp < 15, "mild", "warm")),
        }
    )
    hidden = np.repeat(rng.random((hours // 3, truth.shape[1])) < 0.12, 3, axis=0)
    hidden[:, 0] = False
    return truth, truth.astype(object).mask(hidden)


def fill(tenfill, table, *flags):
    table.to_csv(tenfill.folder / "in.csv", index=False)
    summary = tenfill("fill", "in.csv", "-o", "out.csv", "--effort", "quick", *flags)
    return pd.read_csv(tenfill.folder / "out.csv"), summary


def column(summary, name):
    return next(entry for entry in summary["columns"] if entry["name"] == name)


def rmse(a, b):
    return float(np.sqrt(np.mean((np.asarray(a, float) - np.asarray(b, float)) ** 2)))


def test_observed_cells_stay_as_typed_and_a_wild_one_is_named_and_ignored(tenfill, seed):
    truth, given = station(seed)
    given.loc[given.a.dropna().index[50], "a"] = "-7999.00"
    filled, summary = fill(tenfill, given)
    typed = pd.read_csv(tenfill.folder / "out.csv", dtype=str)
    assert (typed == pd.read_csv(tenfill.folder / "in.csv", dtype=str)).equals(given.notna())
    assert any("-7999" in warning for warning in summary["warnings"])
    assert rmse(filled.a[given.a.isna()], truth.a[given.a.isna()]) < 0.6


def test_a_column_has_no_unit_and_rows_with_times_no_order(tenfill, seed):
    _, given = station(seed)
    plain, _ = fill(tenfill, given)
    shuffled, _ = fill(tenfill, given.sample(frac=1, random_state=seed))
    assert shuffled.sort_values("when", ignore_index=True).equals(plain)
    scaled, _ = fill(tenfill, given.assign(b=given.b * 1024))
    assert rmse(scaled.b / 1024, plain.b) < 0.01 * plain.b.std()


def test_an_array_on_its_side_gets_the_same_fill(tenfill, seed):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(120, 2)) @ rng.normal(size=(2, 5)) + 0.2 * rng.normal(size=(120, 5))
    table = np.where(rng.random(table.shape) < 0.15, np.nan, table * [1, 10, 100, 5, 0.1])
    fills = []
    for array in (table, np.ascontiguousarray(table.T)):
        np.save(tenfill.folder / "in.npy", array)
        tenfill("fill", "in.npy", "-o", "out.npy", "--effort", "quick")
        fills.append(np.load(tenfill.folder / "out.npy"))
    np.testing.assert_allclose(fills[0], fills[1].T, rtol=1e-6)


def test_every_fill_is_a_possible_value(tenfill, seed):
    filled, summary = fill(tenfill, station(seed)[1])
    kinds = [column(summary, name)["kind"] for name in "abcdef"]
    assert kinds == ["number", "number", "count", "circular", "cumulative", "category"]
    assert filled.notna().all().all()
    assert ((filled.c >= 0) & (filled.c % 1 == 0)).all()
    assert filled.d.between(0, 360).all() and not filled.d.between(120, 240).any()
    assert filled.e.is_monotonic_increasing
    assert set(filled.f) == {"cold", "mild", "warm"}


def test_no_column_is_clearly_worse_than_a_line_in_time(tenfill, seed):
    truth, given = station(seed)
    filled, summary = fill(tenfill, given)
    for name in "abce":
        gaps = given[name].isna()
        by_hand = given[name].astype(float).interpolate(limit_direction="both")
        error = rmse(filled[name][gaps], truth[name][gaps])
        assert error < 1.2 * rmse(by_hand[gaps], truth[name][gaps])
        assert 0.5 < column(summary, name)["expected"]["rmse"] / error < 2


def test_a_gap_longer_than_any_held_out_widens_the_intervals_with_a_warning(tenfill, seed):
    walk = np.random.default_rng(seed).normal(size=300).cumsum().round(2)
    given = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=300), "level": walk})
    given.loc[120:, "level"] = np.nan
    filled, summary = fill(tenfill, given, "--upper", "upper.csv")
    width = pd.read_csv(tenfill.folder / "upper.csv").level - filled.level
    assert any("extrapolated" in warning for warning in summary["warnings"])
    assert width[299] > 3 * width[120] > 0


def test_every_gap_is_filled_or_counted(tenfill, seed):
    _, given = station(seed)
    given["empty"] = np.nan
    given["remark"] = [
        f"checked the mast on visit {k}" if k % 40 == 0 else None for k in given.index
    ]
    filled, summary = fill(tenfill, given, "--drivers", "b")
    assert summary["left_missing"] == filled.isna().sum().sum()
    assert summary["filled"] + summary["left_missing"] == given.isna().sum().sum()
    for name in ("b", "empty", "remark"):
        assert column(summary, name)["left_missing"] == given[name].isna().sum()
        assert any(name in note for note in summary["notes"])


def test_the_thread_count_changes_no_byte(tenfill, seed):
    rng = np.random.default_rng(seed)
    cube = np.einsum("ir,jr,kr->ijk", *(rng.random((n, 3)).cumsum(0) for n in (40, 36, 30)))
    cube = np.where(rng.random(cube.shape) < 0.3, np.nan, cube + 10 * rng.normal(size=cube.shape))
    np.save(tenfill.folder / "in.npy", cube)
    station(seed)[1].to_csv(tenfill.folder / "in.csv", index=False)
    name = ("npy", "csv")[seed]
    outputs = set()
    for threads in (1, 2, 7, 64):
        tenfill(
            "fill", f"in.{name}", "-o", f"out.{name}", "--effort", "quick", "--threads", threads
        )
        outputs.add((tenfill.folder / f"out.{name}").read_bytes())
    assert len(outputs) == 1
