"""A saved model on new data beside a refit, and its forecasts beside statsforecast's."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from accuracy.records import NUMERIC, stored
from frame import Bench, best_seconds
from package import with_package
from scipy.io import loadmat

STEPS, ORIGINS = 24, 20


def timed(work: Callable[..., Any], *given: Any, **keywords: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*given, **keywords), time.perf_counter() - start


def series(bench: Bench) -> dict[str, tuple[pd.DataFrame, int]]:
    """Tables with their times, and the steps of a day."""
    metro = loadmat(bench.data("hangzhou.mat"))["tensor"].reshape(80, -1).T.astype(float)
    # The nights, when it is shut, are not in the data; so its 108 steps are spread over the day.
    times = pd.date_range("2019-01-01", periods=len(metro), freq="800s", name="time")
    files = {"ETTh1": ("ETTh1.csv", 24), "solar power": ("field/serf_east.csv", 96)}
    tables = {
        name: (pd.read_csv(bench.data(file), index_col=0, parse_dates=True).dropna(), day)
        for name, (file, day) in files.items()
    }
    return {**tables, "Hangzhou": (pd.DataFrame(metro, times).add_prefix("station"), 108)}


def new_data(bench: Bench, name: str, truth: pd.DataFrame, given: pd.DataFrame) -> None:
    """Fills the last third by a model of the others, and by a search on everything."""
    import tenfill

    cut = 2 * len(given) // 3
    model = tenfill.fit(given[:cut], threads=bench.threads)
    ours, seconds = timed(model.fill, given[cut:], threads=bench.threads)
    refit, refit_seconds = timed(tenfill.fill, given, threads=bench.threads)
    numbers = truth.select_dtypes("number").columns
    errors = [
        np.nanmean(
            ((fill[numbers] - truth[numbers]) / truth[numbers].std()).where(given.isna())[cut:] ** 2
        )
        for fill in (ours, refit)
    ]
    bench.row(f"{name}: error over a refit's", (errors[0] / errors[1]) ** 0.5, most=1.05)
    bench.versus("  speed", seconds, refit_seconds, least=20)


def one_row(bench: Bench, given: pd.DataFrame) -> None:
    import tenfill

    rows = given.to_numpy(float)
    imputer = tenfill.Imputer(threads=bench.threads).fit(rows)
    row = rows[np.isnan(rows).any(axis=1)][:1]
    seconds = best_seconds(lambda: imputer.transform(row), 200)
    bench.row("  one row through Imputer", 1000 * seconds, "ms", most=1)


def new_users(bench: Bench) -> None:
    """A tenth of the users are new, and half their ratings are hidden."""
    import tenfill

    truth = pd.read_csv(bench.data("ml-latest-small/ratings.csv")).iloc[:, :3]
    new = truth.userId % 10 == 0
    hidden = new & (np.random.default_rng(0).random(len(truth)) < 0.5)
    given = truth.assign(rating=truth.rating.mask(hidden))
    reading: Any = {"index": ["userId", "movieId"], "value": "rating", "threads": bench.threads}
    ours, seconds = timed(tenfill.fit(given[~new], **reading).fill, given[new])
    refit, refit_seconds = timed(tenfill.fill, given, **reading)
    errors = [((fill.rating - truth.rating)[hidden] ** 2).mean() for fill in (ours, refit)]
    bench.row("new users: error over a refit's", (errors[0] / errors[1]) ** 0.5, most=1.01)
    bench.versus("  speed", seconds, refit_seconds, least=20)


def peer_forecasts(past: pd.DataFrame, day: int) -> dict[str, np.ndarray]:
    from statsforecast.models import MSTL, AutoETS

    cycles = [day, 7 * day] if len(past) >= 15 * day else [day]
    peers = {"MSTL": MSTL(cycles), "AutoETS": AutoETS(day)}
    return {
        name: np.transpose(
            [peer.forecast(one.to_numpy(), STEPS)["mean"] for _, one in past.items()]
        )
        for name, peer in peers.items()
    }


def forecasts(
    table: pd.DataFrame, day: int, origins: int, peers: bool
) -> tuple[dict[str, float], float]:
    """The RMSE in deviations of each forecast from the last ten weeks or less, and our cover."""
    import tenfill

    squares: dict[str, list[Any]] = {}
    covered = []
    for end in np.linspace(0.6 * len(table), len(table) - STEPS, origins).astype(int):
        past, truth = table[max(end - 70 * day, 0) : end], table[end : end + STEPS]
        model = tenfill.fit(past)
        cells = [(time, column) for time in truth.index for column in truth]
        made = {
            "ours": model.predict(cells).reshape(truth.shape),
            "the last cycle": past.to_numpy()[-day:][:STEPS],
            **(peer_forecasts(past, day) if peers else {}),
        }
        for name, values in made.items():
            squares.setdefault(name, []).append(((values - truth) / table.std()) ** 2)
        lower, upper = model.intervals(cells)
        covered.append((lower <= truth.to_numpy().ravel()) & (truth.to_numpy().ravel() <= upper))
    errors = {name: float(np.mean(each) ** 0.5) for name, each in squares.items()}
    return errors, 100 * float(np.mean(covered))


def measure(bench: Bench) -> None:
    warnings.simplefilter("ignore")
    for name in NUMERIC:
        records = stored(name)
        new_data(bench, name, records.truth, records.given)
        one_row(bench, records.given)
    new_users(bench)
    for name, (table, day) in series(bench).items():
        runs = np.random.default_rng(0).random((len(table) // 6 + 1, table.shape[1])) < 0.2
        new_data(bench, name, table, table.mask(np.repeat(runs, 6, axis=0)[: len(table)]))
        errors, cover = forecasts(table.iloc[:, :: table.shape[1] // 8 or 1], day, ORIGINS, True)
        ours = errors.pop("ours")
        for peer, error in errors.items():
            most = 0.9 if peer == "the last cycle" else 1
            bench.row(f"  {STEPS} steps ahead: error over {peer}'s", ours / error, most=most)
        bench.row("  cover of the 90 % interval", cover, "%", least=85, most=95)


def run(bench: Bench) -> None:
    with_package(measure, bench)
