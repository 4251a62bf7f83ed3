"""Multiple imputation: the bias, cover and width of pooled intervals, and what draws cost.

R's mice is a second peer where R is installed, with Debian's r-cran-mice.
"""

import io
import shutil
import subprocess
import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from frame import Bench
from package import with_package
from scipy.special import expit

ROWS, DRAWS, SIMULATIONS = 200, 10, 500
SLOPE = 0.5
#: The column with gaps, and the predictor whose slope is judged.
SCENES = {"number": "number", "binary": "binary", "skewed": "skewed", "outcome": "number"}
Drawer = Callable[[pd.DataFrame, int], list[pd.DataFrame]]


def simulated(lost: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A regression's table, and the same with a third of one column missing at random."""
    rng = np.random.default_rng(seed)
    other = rng.normal(size=ROWS)
    table = pd.DataFrame(
        {
            "other": other,
            "number": 0.5 * other + rng.normal(0, 0.75**0.5, ROWS),
            "binary": (rng.random(ROWS) < expit(other)).astype(float),
            "skewed": np.exp(0.3 * other + rng.normal(0, 0.6, ROWS)),
        }
    )
    table["outcome"] = SLOPE * table.sum(axis=1) + rng.normal(0, 0.8, ROWS)
    cause = table["other" if lost == "outcome" else "outcome"]
    gaps = rng.random(ROWS) < expit((cause - cause.mean()) / cause.std() - 0.8)
    return table, table.assign(**{lost: table[lost].mask(gaps)})


def slope_of(table: pd.DataFrame, name: str) -> tuple[float, float]:
    """By least squares, with its variance."""
    design = np.column_stack([table.iloc[:, :-1], np.ones(ROWS)])
    weights, squares = np.linalg.lstsq(design, table["outcome"].to_numpy(), rcond=None)[:2]
    k = list(table).index(name)
    return weights[k], squares[0] / (ROWS - 5) * np.linalg.inv(design.T @ design)[k, k]


def by_tenfill(given: pd.DataFrame, seed: int) -> list[pd.DataFrame]:
    import tenfill

    return tenfill.complete(given, level=None, seed=seed, threads=1).draws(DRAWS)


def by_scikit_learn(given: pd.DataFrame, seed: int) -> list[pd.DataFrame]:
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    # With one column to fill, a second round would repeat the first.
    imputers = (
        IterativeImputer(sample_posterior=True, max_iter=1, skip_complete=True, random_state=state)
        for state in range(seed * DRAWS, (seed + 1) * DRAWS)
    )
    return [each.set_output(transform="pandas").fit_transform(given) for each in imputers]


def mice_drawer(lost: str, simulations: int) -> Drawer:
    """R's mice with its defaults, run once for all the simulations."""
    script = f"""
        tables <- read.csv(file("stdin")); tables$binary <- factor(tables$binary); set.seed(1)
        for (table in split(tables, (seq_len(nrow(tables)) - 1) %/% {ROWS})) {{
          imputed <- mice::mice(table, m = {DRAWS}, maxit = 1, printFlag = FALSE)
          cat(as.character(mice::complete(imputed, "long")${lost}), "\\n")
        }}"""
    tables = pd.concat(simulated(lost, seed)[1] for seed in range(simulations))
    run = subprocess.run(
        ["Rscript", "-e", script],
        input=tables.to_csv(index=False),
        text=True,
        check=True,
        capture_output=True,
    )
    columns = np.loadtxt(io.StringIO(run.stdout)).reshape(simulations, DRAWS, ROWS)
    return lambda given, seed: [given.assign(**{lost: column}) for column in columns[seed]]


def inference(drawer: Drawer, lost: str, simulations: int) -> tuple[float, float, float]:
    """The bias against the slope of the whole table and the cover, in %, and the mean width."""
    import tenfill

    figures = []
    for seed in range(simulations):
        whole, given = simulated(lost, seed)
        slopes, variances = np.transpose([slope_of(t, SCENES[lost]) for t in drawer(given, seed)])
        pooled = tenfill.pool(slopes, variances, df=ROWS - 5)
        bias = (pooled.estimate - slope_of(whole, SCENES[lost])[0]) / SLOPE
        covers = pooled.lower <= SLOPE <= pooled.upper
        figures.append((100 * bias, 100 * covers, pooled.upper - pooled.lower))
    bias, cover, width = np.mean(figures, axis=0)
    return bias, cover, width


def cover_of_totals(table: pd.DataFrame, column: str, fortnight: int, trials: int) -> float:
    """How often, in %, the 90 % interval of a column's total over a hidden fortnight holds it."""
    import tenfill

    covered = []
    for trial, start in enumerate(np.linspace(fortnight, len(table) - 2 * fortnight, trials)):
        gap = slice(int(start), int(start) + fortnight)
        given = table.copy()
        given.loc[given.index[gap], column] = np.nan
        known = table[column].iloc[gap].notna()
        draws = tenfill.complete(given, seed=trial, level=None).draws(20)
        total = tenfill.pool([draw[column].iloc[gap][known].sum() for draw in draws], 0, level=0.9)
        covered.append(total.lower <= table[column].iloc[gap].sum() <= total.upper)
    return 100 * float(np.mean(covered))


def series_for_totals(bench: Bench) -> dict[str, tuple[pd.DataFrame, str, int]]:
    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(bench.data(name), index_col=0, parse_dates=True)

    return {
        "a transformer's load": (read("ETTh1.csv")[:8760], "HUFL", 14 * 24),
        "solar power": (read("field/serf_east.csv").dropna(), "ac_power", 14 * 96),
        "rain": (read("field/rain_nb1.csv")[:3650], "rain", 14),
        "evaporation": (read("field/evap_nb1.csv")[:3650], "evap", 14),
    }


def cost_of_draws(table: pd.DataFrame) -> float:
    """The time of 20 draws, over that of the fill."""
    import tenfill

    given = table.mask(np.random.default_rng(0).random(table.shape) < 0.2)
    start = time.process_time()
    result = tenfill.complete(given, level=None, threads=1)
    filled = time.process_time()
    result.draws(20)
    return (time.process_time() - filled) / (filled - start)


def measure(bench: Bench) -> None:
    warnings.simplefilter("ignore")
    for lost in SCENES:
        bias, cover, width = inference(by_tenfill, lost, SIMULATIONS)
        peers = {"scikit-learn": inference(by_scikit_learn, lost, SIMULATIONS)}
        if shutil.which("Rscript"):
            peers["mice"] = inference(mice_drawer(lost, SIMULATIONS), lost, SIMULATIONS)
        notes = [", ".join(f"{name} {own[k]:.3g}" for name, own in peers.items()) for k in range(2)]
        bench.row(f"gaps in the {lost}: bias", abs(bias), "%", most=3, note=notes[0])
        bench.row("  cover of the 95 % interval", cover, "%", least=93, most=97, note=notes[1])
        for name, own in peers.items():
            bench.row(f"  its width over {name}'s", width / own[2], most=1)
    for name in ("records/penguins.csv", "records/abalone.csv", "ETTh1.csv"):
        table = pd.read_csv(bench.data(name), index_col=0 if name == "ETTh1.csv" else None)
        bench.row(f"20 draws over one fill, {name}", cost_of_draws(table), "times", most=2)
    for name, series in series_for_totals(bench).items():
        cover = cover_of_totals(*series, trials=60)
        bench.row(f"a fortnight's total of {name}: 90 % cover", cover, "%", least=85, most=95)


def run(bench: Bench) -> None:
    with_package(measure, bench)
