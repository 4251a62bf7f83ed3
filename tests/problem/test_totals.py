"""Running totals that start again by the calendar."""

import numpy as np
import pandas as pd
import pytest
import tenfill

CALENDARS = {
    "day": ("h", lambda when: when.date),
    "day from nine": ("h", lambda when: (when - pd.Timedelta(hours=9)).date),
    "week": ("6h", lambda when: when.to_period("W")),
    "month": ("D", lambda when: when.to_period("M")),
    "year": ("MS", lambda when: when.year),
}


def totals(calendar, rows=600):
    step, span_of = CALENDARS[calendar]
    when = pd.date_range("1971-03-01", periods=rows, freq=step)
    spans = np.asarray(span_of(when))
    amounts = pd.Series(np.random.default_rng(0).poisson(20, rows), index=when, dtype=float)
    return amounts.groupby(spans).cumsum().to_frame("total"), spans


def kind_of(table):
    return tenfill.complete(table, effort="quick").summary["columns"][0]["kind"]


def falls_within_spans(total, spans):
    return int((total.groupby(spans).diff() < 0).sum())


@pytest.mark.parametrize("calendar", CALENDARS)
def test_a_total_rises_within_its_span_and_starts_again_in_a_gap(calendar):
    truth, spans = totals(calendar)
    hidden = np.arange(len(truth)) % 150 >= 110
    result = tenfill.complete(truth.mask(hidden[:, None]))
    total = result.filled.total
    starts = np.r_[False, spans[1:] != spans[:-1]] & hidden
    assert starts.any()
    assert total[starts].between(10, 30).all()
    assert falls_within_spans(total, spans) == 0
    assert falls_within_spans(result.draws(1)[0].total, spans) == 0
    assert (total == total.round()).all()


def test_a_shower_that_another_column_shows_is_not_put_on_the_floor():
    rng = np.random.default_rng(0)
    when = pd.date_range("2024-01-01", periods=24 * 60, freq="h")
    wet = (when.day % 5 == 0) & (when.hour >= 6) & (when.hour < 14)
    rate = pd.Series(rng.gamma(2, 1, len(when)).round(1) * wet, index=when)
    evening = (when.day_of_year == 12) & (when.hour >= 20)
    rate[evening] = 2.0
    truth = rate.groupby(when.date).cumsum()
    hidden = evening | (rng.random(len(when)) < 0.1)
    filled = tenfill.fill(pd.DataFrame({"rate": rate, "total": truth.mask(hidden)}))
    assert np.abs(filled.total - truth)[evening].max() < 0.5


def test_a_saved_model_starts_again_where_new_data_shows_no_fall(tmp_path):
    truth, _ = totals("day", 24 * 26 + 6)
    old, new = truth[: 24 * 25], truth[24 * 25 :].copy()
    tenfill.fit(old).save(tmp_path / "rain.model")
    new.iloc[20:] = np.nan
    total = tenfill.load(tmp_path / "rain.model").fill(new).total
    assert np.abs(total - truth.total[24 * 25 :]).max() < 30


def test_a_total_that_moves_its_hour_late_in_a_long_record_is_a_number():
    when = pd.date_range("2024-01-01", periods=30_000, freq="h")
    days = (when + pd.to_timedelta(np.arange(len(when)) // 25_000, "h")).date
    total = pd.Series(0.5, index=when).groupby(days).cumsum().to_frame("total")
    assert kind_of(total[:25_000]) == "cumulative"
    assert kind_of(total) == "number"


def test_a_level_that_drops_at_any_time_is_no_total():
    rng = np.random.default_rng(0)
    when = pd.date_range("2024-01-01", periods=600, freq="h")
    level = pd.Series(rng.gamma(2, 1, 600), index=when).groupby(np.cumsum(rng.random(600) < 0.04))
    table = level.cumsum().mask(rng.random(600) < 0.1).to_frame("level")
    assert kind_of(table) == "number"
