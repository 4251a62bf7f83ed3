"""Scenes of few observations, of wild values, and of how the rows lie."""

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
    warns_of,
    with_cells,
)

# Few observations


@scene("sparse")
def lab_results(rng: Lots) -> Scene:
    usual = np.tile([140, 4.2, 0.9, 250000, 7.4, 14, 95, 0.02, 5500, 37], 2)
    patient, test = np.nonzero(rng.random((300, 20)) < 0.1)
    value = usual[test] * (1 + 0.03 * related(rng, 300, 20)[patient, test])
    truth = pd.DataFrame(
        {"patient": [f"p{k}" for k in patient], "test": [f"t{k}" for k in test], "value": value}
    )
    hidden = rng.random(len(truth)) < 0.15
    return Scene(
        truth,
        hidden,
        mean_by(test, value, hidden),
        "value",
        miss=lambda x, true: x / true - 1,
        honest=False,
    )


@scene("sparse")
def two_hourly_on_a_minute_grid(rng: Lots) -> Scene:
    value, hidden = (20 + 0.05 * rng.normal(size=9601).cumsum()).round(2), np.arange(9601) % 120 > 0
    truth = pd.DataFrame(
        {"time": pd.date_range("2024-01-01", periods=9601, freq="min"), "level": value}
    )
    return Scene(truth, hidden, line(value, hidden), "level")


@scene("sparse")
def every_tenth_value(rng: Lots) -> Scene:
    value, hidden = wander(rng, 2001, 0.998), np.arange(2001) % 10 > 0
    return Scene(value, hidden, line(value, hidden))


# Wild values


@scene("wild")
def slipped_decimal(rng: Lots) -> Scene:
    height = rng.normal(170, 9, 200).round()
    truth = pd.DataFrame(
        {"height": height, "weight": (0.9 * height - 85 + rng.normal(0, 4, 200)).round(1)}
    )
    hidden = rng.random(200) < 0.2
    given = with_cells(truth, "weight", hidden, np.flatnonzero(~hidden)[[17]], 5710)
    return Scene(
        truth,
        hidden,
        regression(height, truth.weight, hidden),
        "weight",
        given=given,
        rule=warns_of("5710"),
    )


@scene("wild")
def three_logger_codes(rng: Lots) -> Scene:
    truth, hidden = pd.DataFrame({"time": hours(720), "temp": air(rng, 720)}), runs(rng, 720, 6, 20)
    given = with_cells(truth, "temp", hidden, rng.choice(np.flatnonzero(~hidden), 3), -7999)
    return Scene(
        truth, hidden, line(truth.temp, hidden), "temp", 0.9, given, rule=warns_of("-7999")
    )


@scene("wild")
def spikes_before_gaps(rng: Lots) -> Scene:
    truth, hidden = pd.DataFrame({"time": hours(720), "temp": air(rng, 720)}), runs(rng, 720, 6, 20)
    given = with_cells(
        truth, "temp", hidden, np.flatnonzero(np.diff(hidden.astype(int)) == 1)[::4], 85
    )
    return Scene(truth, hidden, line(truth.temp, hidden), "temp", 1.0, given, rule=warns_of("85"))


@scene("wild")
def survey_code(rng: Lots) -> Scene:
    answers = (
        (3 + rng.normal(size=(300, 1)) + 0.6 * rng.normal(size=(300, 4)))
        .round()
        .clip(1, 5)
        .astype(int)
    )
    truth = pd.DataFrame(answers, columns=["q1", "q2", "q3", "q4"]).assign(
        age=rng.integers(18, 100, 300)
    )
    hidden = rng.random(300) < 0.15
    given = with_cells(truth, "q1", hidden, np.flatnonzero(~hidden)[:25], 99)

    def rule(filled: pd.DataFrame, summary: dict) -> bool:
        return bool(warns_of("99")(filled, summary) and filled.q1[hidden].isin(range(1, 6)).all())

    return Scene(truth, hidden, mean_by(0, truth.q1, hidden), "q1", 0.85, given, rule=rule)


@scene("wild")
def real_storms(rng: Lots) -> Scene:
    """Not wild: large values that the neighbours share must still count."""
    storm = np.exp(1.5 * wander(rng, 1500, 0.9))
    flows = (storm[:, None] * [10, 14, 7] * rng.lognormal(0, 0.05, (1500, 3))).round(2)
    truth = pd.DataFrame(flows, columns=["upper", "middle", "lower"]).assign(time=hours(1500))
    hidden = rng.random(1500) < 0.2
    by_hand = np.exp(regression(np.log(flows[:, [0, 2]]), np.log(flows[:, 1]), hidden))
    return Scene(truth, hidden, by_hand, "middle", 1.4, honest=False)


# How the rows lie


@scene("rows")
def sorted_with_gaps_last(rng: Lots) -> Scene:
    school = rng.integers(9, 20, 300)
    truth = pd.DataFrame({"school": school, "age": rng.integers(20, 65, 300)})
    truth["income"] = (3000 * school * rng.lognormal(0, 0.35, 300)).round()
    truth = pd.concat([truth[:255].sort_values("income"), truth[255:]], ignore_index=True)
    hidden = np.arange(300) >= 255
    return Scene(truth, hidden, regression(truth.school, truth.income, hidden), "income")


@scene("rows")
def table_on_its_side(rng: Lots) -> Scene:
    truth, hidden = related(rng, 300, 6).T, rng.random((6, 300)) < 0.2
    hidden[:, hidden.all(0)] = False
    return Scene(truth, hidden, np.zeros((6, 300)), slack=0.55)


@scene("rows")
def uneven_times(rng: Lots) -> Scene:
    at = rng.exponential(1, 300).cumsum() + 40 * np.repeat(np.arange(30), 10)
    when = (pd.Timestamp("2024-01-01") + pd.to_timedelta(at, "h")).round("s")
    truth = pd.DataFrame(
        {"time": when, "level": (10 * np.sin(at / 30) + rng.normal(0, 0.1, 300)).round(2)}
    )
    hidden = (rng.random(300) < 0.2) & (np.arange(300) % 299 > 0)
    return Scene(truth, hidden, line(truth.level, hidden, at), "level")


@scene("rows")
def stacked_stations(rng: Lots) -> Scene:
    shared = air(rng, 240)
    parts = [
        pd.DataFrame(
            {"time": hours(240), "station": name, "temp": shared + offset + rng.normal(0, 0.2, 240)}
        )
        for name, offset in zip("ABCD", (0, 3, -2, 1), strict=True)
    ]
    truth = (
        pd.concat(parts, ignore_index=True)
        .assign(rh=lambda t: 100 - 2 * t.temp + rng.normal(0, 1, 960))
        .round({"temp": 2, "rh": 1})
    )
    hidden = np.isin(np.arange(960), np.r_[50:90, 400:440, 600:630])
    given = truth.assign(temp=truth.temp.mask(hidden), rh=truth.rh.mask(hidden))
    by_hand = np.concatenate([shared + offset for offset in (0, 3, -2, 1)])
    return Scene(
        truth, hidden, by_hand, "temp", 1.35, given, rule=lambda filled, _: filled.rh.notna().all()
    )


@scene("rows")
def shuffled_visits(rng: Lots) -> Scene:
    subject, visit = np.divmod(rng.permutation(300), 5)
    truth = pd.DataFrame({"subject_id": 1000 + subject, "visit": 1 + visit})
    truth["weight"] = (rng.normal(78, 12, 60)[subject] + rng.normal(0, 1, 300)).round(1)
    truth["sbp"] = (rng.normal(130, 14, 60)[subject] + rng.normal(0, 5, 300)).round()
    hidden = (rng.random(300) < 0.25) & (visit > 1)
    return Scene(truth, hidden, mean_by(subject, truth.weight, hidden), "weight")


@scene("rows", 1)
def country_called_na(rng: Lots) -> Scene:
    country, year = np.tile(["DE", "NA", "FR"], 15), np.repeat(np.arange(2000, 2015), 3)
    truth = pd.DataFrame(
        {"country": country, "year": year, "value": np.tile([80, 2, 60], 15) + (year - 2000) / 2}
    )
    hidden = np.isin(np.arange(45), [9, 22, 35])

    def rule(filled: pd.DataFrame, _: dict) -> bool:
        return bool((filled.country == country).all())

    return Scene(
        truth, hidden, mean_by(country, truth.value, hidden), "value", 1.0, rule=rule, honest=False
    )


@scene("rows", 1)
def last_row_is_called_average(rng: Lots) -> Scene:
    health = np.append(rng.choice(["poor", "average", "good"], 199), "average")
    values, hidden = (
        related(rng, 200, 3).round(2),
        (rng.random(200) < 0.2) | (np.arange(200) == 199),
    )
    truth = pd.DataFrame(values, columns=["a", "b", "c"]).assign(health=health)
    return Scene(truth, hidden, regression(values[:, 1:], values[:, 0], hidden), "a", 1.2)
