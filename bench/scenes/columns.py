"""Scenes of kinds of column, of long gaps, and of spellings of time."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from scenes.scene import (
    Lots,
    Scene,
    air,
    hours,
    line,
    mean_by,
    regression,
    related,
    runs,
    scene,
    wander,
    with_cells,
)

# What a column is


@scene("kinds")
def text_that_predicts(rng: Lots) -> Scene:
    arm = rng.choice(["placebo", "low", "high"], 200)
    pressure = pd.Series(arm).map({"placebo": 158, "low": 141, "high": 122}) + rng.normal(0, 2, 200)
    truth = pd.DataFrame({"arm": arm, "age": rng.integers(30, 80, 200), "sbp": pressure.round(1)})
    hidden = rng.random(200) < 0.2
    return Scene(truth, hidden, mean_by(arm, truth.sbp, hidden), "sbp")


@scene("kinds")
def gaps_in_text(rng: Lots) -> Scene:
    kind = rng.integers(0, 3, 240)
    truth = pd.DataFrame(
        {"species": np.array(["finch", "gull", "tern"])[kind], "ringed": rng.random(240) < 0.7}
    )
    truth["wing"] = (np.array([80, 400, 270])[kind] * rng.lognormal(0, 0.05, 240)).round()
    hidden = rng.random(240) < 0.15
    given = truth.astype(object).assign(
        species=truth.species.mask(hidden), ringed=truth.ringed.mask(np.roll(hidden, 7))
    )

    def rule(filled: pd.DataFrame, _: dict) -> bool:
        return bool(
            (filled.species == truth.species).mean() > 0.99
            and filled.ringed.isin([True, False]).all()
        )

    return Scene(truth, hidden, given=given, rule=rule)


@scene("kinds")
def coded_columns(rng: Lots) -> Scene:
    trait = rng.normal(size=300)
    truth = pd.DataFrame(
        {
            "score": (50 + 10 * trait).round(1),
            "smoker": (trait + rng.normal(size=300) > 0).astype(int),
        }
    )
    truth["region"] = np.array([53, 11, 24])[
        np.digitize(trait + 0.3 * rng.normal(size=300), [-0.5, 0.5])
    ]
    truth["children"] = rng.poisson(np.exp(0.4 * trait))
    given = truth.astype("Float64").mask(rng.random(truth.shape) < 0.15)

    def rule(filled: pd.DataFrame, _: dict) -> bool:
        possible = (
            filled.smoker.isin([0, 1])
            & filled.region.isin([11, 24, 53])
            & filled.children.isin(range(20))
        )
        return bool(
            possible.all() and (filled.region == truth.region)[given.region.isna()].mean() > 0.55
        )

    return Scene(
        truth,
        given.region.isna().to_numpy(),
        given=given,
        rule=rule,
        writing={"float_format": "%g"},
    )


@scene("kinds", 1)
def ids_and_remarks_stay_empty(rng: Lots) -> Scene:
    truth = pd.DataFrame(
        {
            "PatientID": rng.permutation(9000)[:120] + 1000,
            "zip": rng.choice([10001, 60601, 94103], 120),
        }
    )
    truth["remark"] = np.where(rng.random(120) < 0.1, rng.choice(["checked", "late"], 120), "")
    truth[["a", "b", "c"]] = related(rng, 120, 3).round(2)
    hidden = rng.random(120) < 0.1
    given = truth.astype(object).assign(
        **{
            c: truth[c].astype(object).mask(np.roll(hidden, k))
            for k, c in enumerate(["a", "PatientID", "zip"])
        }
    )

    def rule(filled: pd.DataFrame, summary: dict) -> bool:
        kept = (
            filled.PatientID.isna().sum() == hidden.sum()
            and (filled.remark.fillna("") == truth.remark).all()
        )
        return bool(
            kept
            and filled.zip.dropna().isin(truth.zip).all()
            and summary["left_missing"] >= hidden.sum()
        )

    return Scene(truth, hidden, given=given, rule=rule)


@scene("kinds", 1)
def stages_with_letters(rng: Lots) -> Scene:
    stage = rng.integers(0, 5, 200)
    truth = pd.DataFrame(
        {
            "stage": np.array(["1", "2a", "2b", "3", "4"])[stage],
            "size": (10 + 8 * stage + rng.normal(0, 2, 200)).round(1),
        }
    )
    hidden = rng.random(200) < 0.2
    return Scene(truth, hidden, mean_by(stage, truth["size"], hidden), "size")


@scene("kinds")
def wind_from_the_north(rng: Lots) -> Scene:
    bearing, hidden = (20 * wander(rng, 500, 0.9)).round(), runs(rng, 500, 3, 25)
    truth = pd.DataFrame({"time": hours(500), "wind_dir": bearing % 360})

    def turn(x: np.ndarray, true: np.ndarray) -> np.ndarray:
        return (x - true + 180) % 360 - 180

    def rule(filled: pd.DataFrame, _: dict) -> bool:
        return bool(filled.wind_dir.between(0, 360).all())

    return Scene(
        truth, hidden, line(bearing, hidden), "wind_dir", rule=rule, miss=turn, honest=False
    )


def sunshine(rng: Lots) -> tuple[np.ndarray, np.ndarray]:
    power = np.sin((np.arange(960) % 24 - 6) / 12 * np.pi).round(6).clip(0) * rng.uniform(
        0.3, 3, 40
    ).repeat(24)
    return power, runs(rng, 960, 48, 2) | runs(rng, 960, 6, 10)


@scene("kinds")
def meter_readings(rng: Lots) -> Scene:
    power, hidden = sunshine(rng)
    truth = pd.DataFrame({"time": hours(960), "total": (5200 + power.cumsum()).round(2)})
    return Scene(
        truth,
        hidden,
        line(truth.total, hidden),
        "total",
        1.0,
        rule=lambda filled, _: filled.total.is_monotonic_increasing,
    )


@scene("kinds")
def solar_power_at_night(rng: Lots) -> Scene:
    power, hidden = sunshine(rng)
    truth = pd.DataFrame(
        {
            "time": hours(960),
            "watts": np.where(power > 0, 1000 * power * rng.uniform(0.6, 1, 960), -2.5).round(1),
        }
    )

    def rule(filled: pd.DataFrame, _: dict) -> bool:
        return bool((filled.watts[power == 0] + 2.5).abs().max() < 1)

    return Scene(
        truth, hidden, mean_by(np.arange(960) % 24, truth.watts, hidden), "watts", 1.05, rule=rule
    )


@scene("kinds")
def skewed_assays(rng: Lots) -> Scene:
    logs = 1.2 * rng.normal(size=(300, 1)) + 0.3 * rng.normal(size=(300, 3))
    truth, hidden = (
        pd.DataFrame(np.exp(logs).round(4), columns=["il6", "crp", "tnf"]),
        rng.random(300) < 0.2,
    )
    by_hand, apart = (
        np.exp(regression(logs[:, 1:], logs[:, 0], hidden)),
        lambda x, true: np.log(np.maximum(x, 1e-4) / true),
    )
    return Scene(
        truth,
        hidden,
        by_hand,
        "il6",
        1.15,
        rule=lambda filled, _: filled.il6.min() > 0,
        miss=apart,
        honest=False,
    )


@scene("kinds")
def under_the_detection_limit(rng: Lots) -> Scene:
    logs = rng.normal(size=(200, 1)) + 0.4 * rng.normal(size=(200, 2))
    truth = pd.DataFrame(np.exp(logs).round(3), columns=["crp", "il6"])
    hidden = (truth.crp < 0.5).to_numpy()
    given = with_cells(truth, "crp", hidden, np.flatnonzero(hidden), "<0.5")

    def rule(filled: pd.DataFrame, _: dict) -> bool:
        return bool(filled.crp[hidden].between(0, 0.5).all())

    return Scene(truth, hidden, np.full(200, 0.25), "crp", 1.0, given, rule=rule, honest=False)


@scene("kinds")
def small_units_beside_large(rng: Lots) -> Scene:
    values = related(rng, 200, 3) * [0.3, 9000, 12] + [4, 250000, 55]
    truth, hidden = (
        pd.DataFrame(values.round(2), columns=["albumin", "platelets", "age"]),
        rng.random(200) < 0.2,
    )
    return Scene(truth, hidden, regression(values[:, 1:], values[:, 0], hidden), "albumin")


# Gaps longer than, or unlike, any that can be held out


@scene("long")
def a_missing_year(rng: Lots) -> Scene:
    days = pd.date_range("2019-01-01", "2022-12-31")
    temp = (
        10
        - 9 * np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 15) / 365.25)
        + 2 * wander(rng, len(days), 0.7)
    ).round(1)
    hidden = days.year == 2021
    return Scene(
        pd.DataFrame({"date": days, "temp": temp}),
        hidden,
        mean_by(days.day_of_year, temp, hidden),
        "temp",
        1.0,
    )


@scene("long", 8)
def the_last_day(rng: Lots) -> Scene:
    temp, hidden = air(rng, 144), np.arange(144) >= 120
    return Scene(
        pd.DataFrame({"time": hours(144), "temp": temp}), hidden, np.roll(temp, 24), "temp"
    )


@scene("long", 8)
def the_end_of_a_trend(rng: Lots) -> Scene:
    value, hidden = np.arange(300) + 3 * wander(rng, 300, 0.8), np.arange(300) >= 270
    return Scene(value, hidden, line(value, hidden))


@scene("long", 16)
def a_fifth_of_a_random_walk(rng: Lots) -> Scene:
    value, hidden = rng.normal(size=300).cumsum(), (np.arange(300) >= 100) & (np.arange(300) < 160)
    return Scene(value, hidden, line(value, hidden), slack=1.15)


@scene("long")
def groups_that_share_no_column(rng: Lots) -> Scene:
    truth, hidden = related(rng, 200, 8), np.zeros((200, 8), bool)
    hidden[:100, 4:] = hidden[100:, :4] = True
    return Scene(
        truth, hidden, np.broadcast_to(np.nanmean(np.where(hidden, np.nan, truth), 0), truth.shape)
    )


# Time as loggers and agencies write it. Twelve rows are skipped, and must come back spelled alike.


def logged(rng: Lots, **stamps: Callable[[pd.DatetimeIndex], object]) -> Scene:
    times = pd.date_range("2024-02-26", periods=240, freq="h")
    truth = pd.DataFrame({name: np.asarray(spell(times)) for name, spell in stamps.items()}).assign(
        temp=air(rng, 240)
    )
    skipped, empty = (np.arange(240) >= 90) & (np.arange(240) < 102), runs(rng, 240, 2, 8)
    given = truth.assign(temp=truth.temp.mask(empty))[~skipped]

    def rule(filled: pd.DataFrame, _: dict) -> bool:
        return bool(filled[[*stamps]].equals(truth[[*stamps]].astype(filled[[*stamps]].dtypes)))

    return Scene(
        truth,
        skipped | empty,
        line(truth.temp, skipped | empty),
        "temp",
        0.9,
        given,
        ("--complete-time",),
        rule,
    )


@scene("time")
def start_and_end_stamps(rng: Lots) -> Scene:
    def spell(times: pd.DatetimeIndex) -> pd.Index:
        return times.strftime("%Y%m%d%H%M").astype("int64")

    return logged(
        rng, TIMESTAMP_START=spell, TIMESTAMP_END=lambda times: spell(times + pd.Timedelta("1h"))
    )


@scene("time")
def digits_under_any_name(rng: Lots) -> Scene:
    return logged(
        rng,
        STATIONS_ID=lambda times: [777] * len(times),
        MESS_DATUM=lambda times: times.strftime("%Y%m%d%H").astype("int64"),
    )


@scene("time")
def year_day_and_hour(rng: Lots) -> Scene:
    return logged(rng, Year=lambda t: t.year, DoY=lambda t: t.day_of_year, Hour=lambda t: t.hour)
