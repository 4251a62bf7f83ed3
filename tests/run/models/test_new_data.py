"""A fitted model fills new rows, later steps and new users."""

import pickle

import numpy as np
import pandas as pd
import pytest
import tenfill as tf
import xarray as xr
from samples_of_data import coverage, people, ratings, rmse, sensors, with_gaps

PEOPLE = people(500)
NEW = with_gaps(PEOPLE[400:])
NUMBERS = ["height", "weight"]
SENSORS = sensors(1080)
GAPPY = with_gaps(SENSORS, run=6)
RATINGS = ratings(300)


@pytest.fixture(scope="module")
def records():
    return tf.fit(PEOPLE[:400], threads=1)


@pytest.fixture(scope="module")
def series():
    return tf.fit(GAPPY[:720], threads=1)


def test_new_rows_are_filled_as_well_as_by_a_refit(records):
    result = records.complete(NEW)
    refit = tf.fill(pd.concat([PEOPLE[:400], NEW]), threads=1)[400:]
    errors = [rmse(f[NUMBERS], PEOPLE[400:][NUMBERS], NEW[NUMBERS]) for f in (result.filled, refit)]
    assert errors[0] < 1.1 * errors[1]
    assert (result.filled.build == PEOPLE.build[400:])[NEW.build.isna()].mean() > 0.8
    pd.testing.assert_frame_equal(result.filled.mask(NEW.isna()), NEW)
    assert (result.lower.weight < result.upper.weight).sum() == NEW.weight.isna().sum()
    assert [column.filled for column in result.summary.columns] == NEW.isna().sum().tolist()
    assert result.summary.columns[2].expected.wrong < 0.2 and result.model is records
    assert "<html" in result.report


def test_the_command_the_file_and_the_pickle_agree(records, tenfill, tmp_path):
    records.save(tmp_path / "model")
    NEW.to_csv(tmp_path / "new.csv", index=False)
    tenfill("fill", "new.csv", "--model", "model", "-o", "out.csv")
    filled = records.fill(NEW)
    out = pd.read_csv(tmp_path / "out.csv").set_index(NEW.index)
    pd.testing.assert_frame_equal(out, filled, atol=0.01)
    pd.testing.assert_frame_equal(tf.fill(NEW, model=tmp_path / "model"), filled)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(records)).fill(NEW), filled)
    assert "--method" in tenfill.refuses(
        "fill", "new.csv", "--model", "model", "--method", "mean", "-o", "out.csv"
    )


def test_columns_are_matched_by_name(records):
    turned = NEW[NEW.columns[::-1]]
    pd.testing.assert_frame_equal(records.fill(turned)[NEW.columns], records.fill(NEW))
    result = records.complete(NEW.drop(columns="income"))
    assert any("income" in note for note in result.summary.notes)
    empty = records.fill(NEW.assign(income=np.nan))
    pd.testing.assert_frame_equal(result.filled, empty.drop(columns="income"))
    assert np.corrcoef(empty.income, PEOPLE.income[400:])[0, 1] > 0.9
    with pytest.warns(tf.FillWarning) as caught:
        assert records.fill(NEW.assign(shoe=NEW.height / 4)).shoe.isna().any()
    assert "shoe" in str(caught[0].message)
    with pytest.raises(ValueError, match="none of the model's columns"):
        records.fill(NEW.add_prefix("my_"))


def test_an_unseen_label_is_counted_and_named(records):
    new = NEW.copy()
    new.iloc[:3, 2] = "giant"
    with pytest.warns(tf.FillWarning, match="'build'.*'giant'"):
        result = records.complete(new)
    assert result.summary.unseen == 3 and (result.filled.build == "giant").sum() == 3


@pytest.mark.parametrize("column", ["weight", "build"])
def test_a_column_of_another_kind_is_refused(records, tenfill, tmp_path, column):
    records.save(tmp_path / "model")
    other = NEW.build if column == "weight" else NEW.weight
    NEW.assign(**{column: other}).to_csv(tmp_path / "new.csv", index=False)
    assert column in tenfill.refuses("fill", "new.csv", "--model", "model", "-o", "out.csv")
    assert not (tmp_path / "out.csv").exists()
    with pytest.raises(ValueError, match=column):
        records.fill(NEW.assign(**{column: other}))


def test_one_row_is_filled_as_it_is_among_others(records, tenfill, tmp_path):
    records.save(tmp_path / "model")
    (tmp_path / "one.csv").write_text("height,weight,build,income\n180.5,,,94000\n")
    tenfill("fill", "one.csv", "--model", "model", "-o", "out.csv")
    row = pd.read_csv(tmp_path / "out.csv").iloc[0]
    assert row.build == "large" and 81 < row.weight < 88
    assert records.fill(pd.read_csv(tmp_path / "one.csv")).build[0] == "large"
    alone = pd.concat([records.fill(NEW[k : k + 1]) for k in range(30)])
    pd.testing.assert_frame_equal(alone, records.fill(NEW)[:30], rtol=1e-5)


def test_a_code_for_missing_in_one_row_informs_nothing(records):
    row = PEOPLE[400:401].assign(weight=np.nan)
    with pytest.warns(tf.FillWarning, match="-999"):
        filled = records.fill(row.assign(height=-999.0))
    assert filled.height.item() == -999
    assert filled.weight.item() == pytest.approx(
        records.fill(row.assign(height=np.nan)).weight.item()
    )


def test_the_next_third_of_a_sensor_table(series):
    truth, new = SENSORS[720:], GAPPY[720:]
    result = series.complete(new)
    error = rmse(result.filled, truth, new)
    assert error < 1.1 * rmse(tf.fill(GAPPY, threads=1)[720:], truth, new)
    assert 0.8 < coverage(result, truth, new) < 0.98
    assert result.expected.rmse == pytest.approx(error, rel=0.3)


def test_the_phase_of_data_without_times_is_found():
    given = with_gaps(SENSORS[["north"]], 0.2, run=12).to_numpy()
    model = tf.fit(given[:720], threads=1)
    truth = SENSORS[["north"]].to_numpy()
    errors = [rmse(model.fill(given[t:])[-330:], truth[-330:], given[-330:]) for t in (720, 731)]
    assert errors[1] < 1.1 * errors[0] < 1.5


def test_an_absent_sensor_and_a_few_rows_have_honest_intervals(series):
    truth = SENSORS[720:]
    new = truth.assign(east=np.nan)
    result = series.complete(new)
    assert rmse(result.filled, truth, new) < 1.3 and coverage(result, truth, new) > 0.75
    for rows in ([5], [5, 8], [5, 6, 7]):
        few = truth.iloc[rows].copy()
        few.iloc[0, 1] = np.nan
        assert rmse(series.fill(few), truth.iloc[rows], few) < 2.5


def test_a_limit_that_later_data_passes_is_dropped(series):
    truth = SENSORS[720:] - np.linspace(0, 12, 360)[:, None]
    new = with_gaps(truth)
    with pytest.warns(tf.FillWarning, match="'north' goes beyond the limits"):
        filled = series.fill(new)
    assert filled.north[new.north.isna()].min() < -2


def test_another_step_is_refused(series):
    with pytest.raises(ValueError, match="step of 10800 s"):
        series.fill(GAPPY[720::3])


@pytest.mark.parametrize("dims", [("time", "site"), ("site", "time")])
def test_later_steps_of_a_cube(dims):
    cube = xr.DataArray(GAPPY.rename_axis(columns="site"), name="heat").transpose(*dims)
    model = tf.fit(cube.isel(time=slice(720)), effort="quick", threads=1)
    filled = model.fill(cube.isel(time=slice(730, None), site=[2, 0, 3, 1]))
    assert filled.dims == dims
    assert rmse(filled.transpose("time", ...).sel(site=cube.site), SENSORS[730:], GAPPY[730:]) < 0.6


def test_one_station_of_a_stacked_table():
    def stacked(wide):
        sites = {"hill": ["north", "east"], "vale": ["south", "west"]}
        parts = {site: wide[own].set_axis(["p", "q"], axis=1) for site, own in sites.items()}
        return pd.concat(parts, names=["site"]).reset_index()

    model = tf.fit(stacked(GAPPY[:400]), effort="quick", threads=1)
    new, truth = (stacked(wide[720:]).query("site == 'vale'") for wide in (GAPPY, SENSORS))
    assert rmse(model.fill(new).q, truth.q, new.q) < 0.8
    row = model.fill(truth[:1].assign(q=np.nan))
    assert row.q.item() == pytest.approx(truth.q.iloc[0], abs=2)
    both = stacked(GAPPY[720:])
    assert model.fill(both.assign(site=both.site.mask(both.index == 5))).q.equals(
        model.fill(both).q
    )
    with pytest.raises(ValueError, match="each new row needs its 'site'"):
        model.fill(both.assign(site=both.site.mask(both.index % 4 == 1)))


def test_more_days_of_a_bare_cube():
    truth, given = (table.to_numpy().reshape(45, 24, 4) for table in (SENSORS, GAPPY))
    model = tf.fit(given[:20], effort="quick", threads=1)
    assert rmse(model.fill(given[30:]), truth[30:], given[30:]) < 0.7


def test_an_array_of_another_width_is_refused():
    model = tf.fit(PEOPLE[NUMBERS].to_numpy(), "mixture", clusters=1)
    assert model.fill(np.array([[180, np.nan]]))[0, 1] == pytest.approx(84, abs=1)
    with pytest.raises(ValueError, match="has 3 .* fitted to 2"):
        model.fill(np.array([[180, np.nan, 1]]))


def test_a_refit_is_told_of():
    model = tf.fit(GAPPY[:300], "line", validate=True)
    assert any(
        "again" in note and "line" in note for note in model.complete(GAPPY[720:]).summary.notes
    )
    with pytest.raises(ValueError, match="refit"):
        tf.fit(GAPPY[:300], "line").fill(GAPPY[720:])


@pytest.mark.parametrize("flags", [[], ["--index", "user,film", "--value", "stars"]])
def test_new_users_are_folded_in(tenfill, tmp_path, flags):
    old, truth = RATINGS[: 260 * 14], RATINGS[260 * 14 :]
    new = truth.assign(stars=truth.stars.mask(np.arange(len(truth)) % 14 > 9))
    for name, table in {
        "old": old,
        "new": new,
        "all": pd.concat([old, new]),
        "one": new[:14],
    }.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    tenfill("fit", "old.csv", *flags, "--threads", 1, "-o", "model")
    tenfill("fill", "new.csv", "--model", "model", "-o", "folded.csv", "--lower", "low.csv")
    tenfill("fill", "one.csv", "--model", "model", "-o", "alone.csv")
    tenfill("fill", "all.csv", *flags, "--threads", 1, "-o", "refit.csv")
    folded, refit, alone = (
        pd.read_csv(tmp_path / f"{n}.csv").stars for n in ("folded", "refit", "alone")
    )
    assert rmse(folded, truth.stars, new.stars) < 1.1 * rmse(
        refit[len(old) :], truth.stars, new.stars
    )
    np.testing.assert_allclose(alone, folded[:14], atol=0.011)
    np.testing.assert_allclose(tf.load(tmp_path / "model").fill(new).stars, folded, atol=0.011)


def test_new_data_that_behaves_otherwise_gets_wider_intervals_and_a_warning(series):
    assert not series.complete(GAPPY[720:]).summary.warnings
    # The sensor is put back the wrong way round.
    truth = SENSORS[720:].assign(north=2 * SENSORS.north.mean() - SENSORS.north)
    given = with_gaps(truth)
    with pytest.warns(tf.FillWarning, match="behaves otherwise.*'north'"):
        result = series.complete(given)
    inside = (result.lower <= truth) & (truth <= result.upper)
    assert inside.north[given.north.isna()].mean() > 0.8
    error = rmse(result.filled.north, truth.north, given.north)
    assert result.summary.columns[0].expected.rmse == pytest.approx(error, rel=0.4)


def stacked_sensors(wide):
    return wide.rename_axis("time").reset_index().melt("time", var_name="site")


def last_column(data):
    return np.asarray(data)[:, -1].astype(float)


@pytest.mark.parametrize(
    ("form", "keywords"),
    [
        (pd.DataFrame.copy, {}),
        (pd.DataFrame.to_numpy, {}),
        (stacked_sensors, {}),
        (stacked_sensors, {"index": ["time", "site"], "value": "value"}),
    ],
)
def test_a_series_that_never_had_a_value_stays_missing(form, keywords, tmp_path):
    wide = GAPPY.assign(dead=np.nan)
    tf.fit(form(wide[:400]), effort="quick", threads=1, **keywords).save(tmp_path / "m.model")
    model, new = tf.load(tmp_path / "m.model"), form(wide[720:820])
    with pytest.warns(UserWarning, match="nothing informs 100 of the gaps"):
        filled = model.fill(new)
    assert np.isnan(last_column(filled)[-100:]).all()
    assert pd.isna(np.asarray(filled)).sum() == 100
    assert not pd.isna(np.asarray(model.fill(new, fill_all=True))).any()


def test_a_sensor_that_starts_after_the_fit_is_filled_in_its_own_unit():
    truth = SENSORS.assign(pressure=1000 + 10 * SENSORS.north)[720:]
    model = tf.fit(GAPPY[:400].assign(pressure=np.nan), effort="quick", threads=1)
    new = with_gaps(truth, run=6)
    assert rmse(model.fill(new).pressure, truth.pressure, new.pressure) < truth.pressure.std() / 2


def test_a_new_station_without_a_value_stays_missing():
    model = tf.fit(stacked_sensors(GAPPY[:400]), effort="quick", threads=1)
    with pytest.warns(UserWarning, match="nothing informs 100 of the gaps"):
        filled = model.fill(stacked_sensors(GAPPY[720:820].assign(dead=np.nan)))
    assert filled.value.isna().equals(filled.site == "dead")


def test_land_stays_missing_in_later_maps_of_several_variables():
    t, y, x = np.ogrid[:40, :8, :8]
    sea = np.where((y < 3) & (x < 3), np.nan, np.sin(t / 4 + y / 5) + np.cos(x / 4))
    sea[np.random.default_rng(0).random(sea.shape) < 0.1] = np.nan
    dims = ("time", "y", "x")
    maps = xr.Dataset(
        {"warmth": (dims, 15 + sea), "salt": (dims, 35 - sea)},
        {"time": pd.date_range("2024-01-01", periods=40)},
    )
    model = tf.fit(maps.isel(time=slice(30)), effort="quick", threads=1)
    with pytest.warns(UserWarning, match="nothing informs 180 of the gaps"):
        filled = model.fill(maps.isel(time=slice(30, None)))
    assert (filled.salt.isnull().to_numpy() == ((y < 3) & (x < 3))).all()


def test_a_new_station_is_filled_in_its_own_unit():
    truth = SENSORS.assign(pressure=1000 + 10 * SENSORS.north)[720:]
    model = tf.fit(stacked_sensors(GAPPY[:400]), effort="quick", threads=1)
    new = stacked_sensors(with_gaps(truth, run=6))
    filled, own = model.fill(new), new.site == "pressure"
    error = rmse(filled.value[own], stacked_sensors(truth).value[own], new.value[own])
    assert error < truth.pressure.std() / 2
