"""Shapes of real tables on which a fill can go far wrong, made up so that the truth is known."""

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
from scipy.ndimage import distance_transform_cdt, gaussian_filter


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def fill(tenfill, rng, truth, columns):
    """Hides a fifth of these columns. Gives the summary, the fills and where they are."""
    hidden = pd.DataFrame(rng.random(truth.shape) < 0.2, columns=truth.columns)
    hidden[truth.columns.difference(columns)] = False
    truth.mask(hidden).to_csv(tenfill.folder / "in.csv", index=False)
    summary = tenfill("fill", "in.csv", "-o", "out.csv")
    return summary, pd.read_csv(tenfill.folder / "out.csv"), hidden


def error(truth, filled, hidden, column):
    """In deviations of the column."""
    miss = (filled[column] - truth[column])[hidden[column]]
    return np.sqrt((miss**2).mean()) / truth[column].std()


def test_large_columns_side_by_side_do_not_make_a_table_one_quantity(tenfill, rng):
    size = rng.lognormal(9, 1.5, 200)
    truth = pd.DataFrame({f"people{k}": size * rng.uniform(0.9, 1.1, 200) for k in range(3)})
    trait = rng.normal(size=200)
    for k in range(14):
        truth[f"rate{k}"] = (5 + trait + rng.normal(0, 0.5, 200)) * (1, 10)[k % 2]
    _, filled, hidden = fill(tenfill, rng, truth.round(3), truth.columns)
    assert max(error(truth, filled, hidden, f"rate{k}") for k in range(14)) < 0.8


def test_a_skipped_day_is_not_an_outage_of_every_column(tenfill, rng):
    days = pd.date_range("2021-03-01", periods=400)
    days = days[np.repeat(rng.random(100) < 0.45, 4)]
    riders = rng.normal(400, 120, len(days))
    truth = pd.DataFrame({"date": days, "riders": riders, "fares": 2.5 * riders}).round(1)
    summary, filled, hidden = fill(tenfill, rng, truth, ["fares"])
    assert error(truth, filled, hidden, "fares") < 0.02
    assert summary["expected"]["rmse"] < 0.1 * truth.fares.std()


def test_what_varies_between_small_groups_informs_their_rows(tenfill, rng):
    start = rng.uniform(1800, 2000, 90).repeat(2)
    truth = pd.DataFrame({"subject": [f"s{k // 2}" for k in range(180)], "start": start})
    truth["end"] = start + rng.normal(4, 1, 180)
    _, filled, hidden = fill(tenfill, rng, truth.round(2), ["end"])
    assert error(truth, filled, hidden, "end") < 0.03


def test_a_panel_with_constant_columns_stays_in_range(tenfill, rng):
    pig, week = np.divmod(np.arange(70 * 12), 12)
    truth = pd.DataFrame({"pig_id": pig, "week": week + 1, "litter": pig // 3 + 0.5})
    truth["start"] = rng.normal(25, 3, 70)[pig]
    truth["weight"] = truth.start + np.cumsum(rng.normal(7, 1.5, (70, 12)), 1).ravel()
    columns = ["litter", "start", "weight"]
    _, filled, hidden = fill(tenfill, rng, truth.round(2), columns)
    assert max(error(truth, filled, hidden, column) for column in columns) < 0.15


def test_a_grade_in_halves_and_a_score_with_a_thin_tail_get_possible_values(tenfill, rng):
    trait = rng.normal(size=300)
    truth = pd.DataFrame({"x": trait + rng.normal(0, 0.3, 300)}).round(3)
    truth["grade"] = np.digitize(trait, [0, 1]) / 2
    truth["days"] = np.r_[[10] * 3, np.clip(np.rint(30 + 2 * trait[3:]), 26, 34)]
    summary, filled, _ = fill(tenfill, rng, truth, ["grade", "days"])
    assert set(filled.grade) == {0, 0.5, 1}
    assert {column["name"]: column["kind"] for column in summary["columns"]}["days"] == "ordinal"


def test_many_whole_codes_in_uneven_steps_are_ordered_where_others_follow_them(tenfill, rng):
    grades = np.array([10, 20, 30, 40, 50, 60, 75, 85, 99])
    rank = rng.integers(9, size=400)
    bumps = np.array([0, 1, -1, 1, -1, 1, -1, 1, 0]) * 2.0
    truth = pd.DataFrame({"grade": grades[rank], "days": rank + bumps[rank] + rng.normal(size=400)})
    summary, _, _ = fill(tenfill, rng, truth.round(2), ["grade"])
    assert summary["columns"][0]["kind"] == "ordinal"


def test_weak_structure_in_a_small_table_is_used(tenfill, rng):
    trait = rng.normal(size=(200, 1))
    truth = pd.DataFrame(0.6 * trait + rng.normal(size=(200, 4)), columns=list("abcd")).round(3)
    summary, _, _ = fill(tenfill, rng, truth, truth.columns)
    assert not any("no structure" in note.lower() for note in summary["notes"])


def test_a_new_row_far_out_gets_no_sure_and_impossible_fill(tenfill, rng):
    days = rng.uniform(10, 300, 200)
    old = pd.DataFrame({"days": days, "score": 80 + days / 20 + rng.normal(0, 10, 200)}).round(1)
    old.to_csv(tenfill.folder / "old.csv", index=False)
    (tenfill.folder / "new.csv").write_text("days,score\n900,\n2500,\n")
    tenfill("fit", "old.csv", "-o", "m.tenfill")
    tenfill("fill", "new.csv", "--model", "m.tenfill", "-o", "out.csv", "--lower", "lower.csv")
    assert pd.read_csv(tenfill.folder / "lower.csv").score.max() < old.score.max()


def covered(tenfill, truth, hidden):
    """For each cell, whether its 90 % interval holds the truth."""
    truth.mask(hidden).to_csv(tenfill.folder / "in.csv", index=False)
    tenfill("fill", "in.csv", "-o", "out.csv", "--lower", "low.csv", "--upper", "high.csv")
    lower, upper = (pd.read_csv(tenfill.folder / f"{end}.csv") for end in ("low", "high"))
    numbers = truth.select_dtypes("number")
    return (lower[numbers.columns] <= numbers) & (numbers <= upper[numbers.columns])


def related(rng, rows):
    numbers = 50 + 6 * rng.normal(size=(rows, 1)) + 8 * rng.normal(size=(rows, 6))
    return pd.DataFrame(numbers.round(1), columns=list("abcdef"))


def test_intervals_hold_where_a_column_and_its_twins_are_all_lost(tenfill, rng):
    truth = related(rng, 2000)
    truth = truth.assign(fahrenheit=1.8 * truth.a + 32, rest=100 - truth.a).round(2)
    hidden = pd.DataFrame(rng.random(truth.shape) < 0.2, columns=truth.columns)
    twins = ["a", "fahrenheit", "rest"]
    hidden.loc[::100, twins] = True
    assert covered(tenfill, truth, hidden).a[hidden[twins].all(axis=1)].mean() > 0.7


def test_intervals_hold_where_a_ratio_nearly_gives_the_value(tenfill, rng):
    truth = related(rng, 2000)
    truth["ratio"] = (100 * truth.a / truth.b).round(2)
    hidden = pd.DataFrame(rng.random(truth.shape) < 0.2, columns=truth.columns)
    alone = hidden.a & ~hidden.b & ~hidden.ratio
    assert covered(tenfill, truth, hidden).a[alone].mean() > 0.8


def test_intervals_follow_a_season_of_noise(tenfill, rng):
    days = pd.date_range("2019-01-01", periods=1500)
    wild = days.month.isin([6, 7, 8])
    level = np.cumsum(rng.normal(0, 0.2, 1500)) + rng.normal(size=1500) * np.where(wild, 6, 0.3)
    truth = pd.DataFrame({"date": days, "level": level.round(2)})
    hidden = pd.DataFrame({"date": False, "level": (rng.random(500) < 0.2).repeat(3)})
    holds = covered(tenfill, truth, hidden).level
    assert holds[hidden.level & wild].mean() > 0.75
    assert 0.8 < holds[hidden.level & ~wild].mean() < 0.98


def test_stations_that_a_model_lacks_are_filled_from_their_own_readings(tenfill, rng):
    station, year = np.divmod(np.arange(12 * 30), 30)
    level = rng.normal(0, 10, 12)[station] + np.cumsum(rng.normal(size=(12, 30)), 1).ravel()
    truth = pd.DataFrame({"station": [f"s{k}" for k in station], "year": 1990 + year})
    truth = truth.assign(level=level, flow=2 * level + rng.normal(size=360)).round(2)
    truth[station < 8].to_csv(tenfill.folder / "old.csv", index=False)
    new = truth[station >= 7].reset_index(drop=True)
    hidden = pd.DataFrame({"level": rng.random(len(new)) < 0.2})
    extra = (new.flow + rng.normal(size=len(new))).round(2).mask(hidden.level)
    given = new.assign(level=new.level.mask(hidden.level), extra=extra)
    given.to_csv(tenfill.folder / "new.csv", index=False)
    tenfill("fit", "old.csv", "-o", "m.tenfill")
    summary = tenfill("fill", "new.csv", "--model", "m.tenfill", "-o", "out.csv")
    filled = pd.read_csv(tenfill.folder / "out.csv")
    assert error(new, filled, hidden, "level") < 0.15
    assert filled.extra.equals(extra), "the model lacks that column"
    assert any("4 ids of station" in note for note in summary["notes"])


def test_decimal_years_have_a_yearly_cycle(tenfill, rng):
    months = np.arange(200)
    sales = np.exp(months / 80) * (1 + 0.2 * (months % 12 == 11)) + rng.normal(0, 0.01, 200)
    truth = pd.DataFrame({"time": 1990 + months / 12, "sales": sales})
    summary, _, _ = fill(tenfill, rng, truth, ["sales"])
    assert "repeats every 12 steps" in summary["notes"][0]


def test_a_runaway_series_is_not_forecast_by_its_mean(tenfill, rng):
    prices = np.exp(np.cumsum(rng.uniform(0.05, 0.45, 68)))
    pd.DataFrame({"year": 1950 + np.arange(68), "prices": prices}).to_csv(
        tenfill.folder / "in.csv", index=False
    )
    summary = tenfill("fill", "in.csv", "--horizon", "12", "-o", "out.csv")
    assert not any("no structure" in note.lower() for note in summary["notes"])
    assert pd.read_csv(tenfill.folder / "out.csv").prices.iloc[-1] >= prices[-1]


@pytest.mark.parametrize("seed", [0, 2])
def test_intervals_hold_deep_in_a_hole_among_scattered_gaps(tenfill, seed):
    rng = np.random.default_rng(seed)
    truth = gaussian_filter(rng.normal(size=(120, 120)), 2)
    hole = np.zeros(truth.shape, bool)
    hole[40:60, 50:70] = True
    hidden = hole | (rng.random(truth.shape) < 0.3)
    np.save(tenfill.folder / "in.npy", np.where(hidden, np.nan, truth))
    tenfill("fill", "in.npy", "-o", "out.npy", "--lower", "lower.npy", "--upper", "upper.npy")
    lower, upper = (np.load(tenfill.folder / f"{name}.npy") for name in ("lower", "upper"))
    assert ((lower <= truth) & (truth <= upper))[distance_transform_cdt(hole) > 2].mean() > 0.7


@pytest.mark.parametrize("method", ["mixture", "forest", "network"])
@pytest.mark.parametrize(("rows", "columns"), [(200, 5), (1500, 14)])
def test_a_named_method_is_judged_on_part_of_the_only_column_with_gaps(method, rows, columns):
    rng = np.random.default_rng(0)
    truth = pd.DataFrame(rng.normal(size=(rows, 1)) + 0.5 * rng.normal(size=(rows, columns)))
    truth = truth.add_prefix("x").assign(x0=lambda table: np.exp(table.x0 / 2))
    lost = rng.random(rows) < 0.3
    result = tf.complete(truth.assign(x0=truth.x0.mask(lost)), method, validate=True)
    error = np.sqrt(np.mean((result.filled.x0 - truth.x0)[lost] ** 2))
    assert 0.5 < result.summary.columns[0]["expected"]["rmse"] / error < 2
    drawn = result.draws(1)[0].x0[lost]
    assert drawn.mean() == pytest.approx(truth.x0[lost].mean(), rel=0.2)


def test_a_cycle_that_is_not_the_calendars_is_followed_in_a_table_with_times():
    rng = np.random.default_rng(0)
    hours = pd.date_range("2024-01-01", periods=2000, freq="h", name="time")
    pump = pd.DataFrame({"flow": 5 * (np.arange(2000) % 17 < 6) + rng.normal(0, 0.2, 2000)}, hours)
    given = pump.mask(np.repeat(rng.random((50, 1)) < 0.15, 40, axis=0))
    model = tf.fit(given[:1500])
    assert "repeats every 17" in model.summary.notes[0]
    for filled in (tf.fill(given), model.fill(given[1500:])):
        assert ((filled - pump)[given.isna()] ** 2).mean().flow < 0.3**2


def test_a_switch_that_moves_during_an_outage_leaves_the_sensors_alone(rng):
    steps = np.arange(4800)
    weather = 6 * gaussian_filter(rng.normal(size=(len(steps), 4)), (8, 0))
    truth = pd.DataFrame(
        np.sin(steps[:, None] * np.pi / 12) + weather + rng.normal(0, 0.2, weather.shape),
        pd.date_range("2024-01-01", periods=len(steps), freq="h", name="time"),
        ["a", "b", "c", "d"],
    )
    table = truth.assign(mode=np.array(["off", "low", "high"])[steps // 300 % 3])
    outages = pd.Series((steps + 6) % 100 < 12, table.index)
    errors = tf.fill(table.mask(outages, axis=0), "var")[truth.columns] - truth
    assert errors.abs().max(axis=None) < 3
