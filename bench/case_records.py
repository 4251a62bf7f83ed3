#!/usr/bin/env python3
"""auto on tables of records beside missForest, miceforest and scikit-learn, on one thread.

    python3 bench/case_records.py [WORD...] [-- FLAGS]

Each cell gives the RMSE in the columns' deviations, the share of wrong labels, and the seconds.
tenfill's time is the whole command's, with reading and writing; a peer's is the fit's alone.
"""

import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import score
from accuracy.cases import Table
from accuracy.records import MIXED, NUMERIC, stored
from frame import Bench, suite_options, suite_parser
from record_peers import PEERS
from threadpoolctl import threadpool_limits

GAPS = ("random-20", "random-50", "by-others-20", "by-value-20")
NAMES = [f"{name}/{gaps}" for gaps in GAPS for name in NUMERIC + MIXED]


def with_gaps(name: str, gaps: str) -> Table:
    """The chance of a gap is even, or rises with the rank of a whole column or of the value."""
    table = stored(name)
    if gaps == "random-20":
        return table
    truth, rng = table.truth, np.random.default_rng(6)
    ranks = truth.rank(pct=True).fillna(0.5).to_numpy()
    chance = np.full(truth.shape, 0.5)
    if gaps == "by-value-20":
        chance = 0.6 * ranks**2
    elif gaps == "by-others-20":
        whole = rng.choice(truth.shape[1], max(truth.shape[1] // 4, 1), replace=False)
        chance = 0.6 * ranks[:, rng.choice(whole, truth.shape[1])] ** 2
        chance[:, whole] = 0
    hidden = pd.DataFrame(rng.random(truth.shape) < chance, columns=truth.columns)
    hidden &= truth.notna()
    hidden.loc[(hidden | truth.isna()).all(axis=1)] = False
    return Table(truth.mask(hidden), truth, hidden, table.labels)


def by_tenfill(table: Table, command: str, flags: list[str]) -> tuple[pd.DataFrame, float]:
    with TemporaryDirectory() as work:
        given, out = Path(work, "in.csv"), Path(work, "out.csv")
        table.given.to_csv(given, index=False)
        summary = score.call([command, "fill", given, "-o", out, "--threads", 1, *flags])
        return pd.read_csv(out, low_memory=False), summary["wall_seconds"]


def error_of(table: Table, filled: pd.DataFrame, metric: str) -> float:
    if not table.columns(metric):
        return np.nan
    cells = (table.cells(frame, metric) for frame in (table.truth, filled))
    return score.Outcome(next(cells), next(cells), None, {}).error(metric)


def compare(names: list[str], command: str, flags: list[str]) -> None:
    efforts = {"auto": flags, "quick": ["--effort", "quick", *flags]}
    print(f"{'':24}" + "".join(f"{tool:>21}" for tool in [*efforts, *PEERS]))
    over_auto = defaultdict(list)
    for name in names:
        table = with_gaps(*name.split("/"))
        fills = {tool: by_tenfill(table, command, words) for tool, words in efforts.items()}
        for tool, peer in PEERS.items():
            start = time.perf_counter()
            with threadpool_limits(1):
                fills[tool] = peer(table.given), time.perf_counter() - start
        row, auto = f"{name:24}", (error_of(table, fills["auto"][0], "rmse"), fills["auto"][1])
        for tool, (filled, seconds) in fills.items():
            rmse = error_of(table, filled, "rmse")
            row += f"{rmse:8.3f}{error_of(table, filled, 'wrong'):6.3f}{seconds:7.2f}"
            over_auto[tool].append((rmse / auto[0], seconds / auto[1]))
        print(row, flush=True)
    means = (map(geometric_mean, zip(*pairs, strict=True)) for pairs in over_auto.values())
    print(f"{'over auto':24}" + "".join("{:8.3f}{:13.2f}".format(*pair) for pair in means))


def run(bench: Bench) -> None:
    bench.data("records")
    compare(NAMES, str(bench.command), [])


if __name__ == "__main__":
    args = suite_options(suite_parser(__doc__), NAMES)
    compare(args.chosen, args.command, args.flags)
