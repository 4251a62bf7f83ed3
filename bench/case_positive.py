"""`nmf` beside the dense masked update in NumPy, and an iteration of `plft`, on one thread."""

import itertools
import time

import numpy as np
import pandas as pd
from frame import Bench
from lists import Cells, Floats, fit, fit_and_test, flags, synthetic
from threadpoolctl import threadpool_limits


def planted(rows: int, columns: int, rank: int, noise: float) -> tuple[Floats, Floats]:
    """A noisy non-negative matrix, and a number in [0, 1) for each cell to split it by."""
    draw = np.random.default_rng(0)
    clean = draw.random((rows, rank)) @ draw.random((rank, columns)) * 4 / rank
    values = np.abs(clean + noise * draw.standard_normal(clean.shape)).round(3)
    return values, draw.random(clean.shape)


def listed(values: Floats, chosen: np.ndarray) -> Cells:
    return Cells(np.array(np.nonzero(chosen)), values[chosen])


def numpy_nmf(values: Floats, mask: Floats, rank: int, weight: float) -> tuple[float, float]:
    """The seconds and the cost of the published update, run to its own stopping rule."""
    draw = np.random.default_rng(0)
    u, v = draw.random((len(values), rank)), draw.random((values.shape[1], rank))
    start, cost = time.perf_counter(), np.inf
    known, fitted = mask * values, mask * (u @ v.T)
    while True:
        u *= weight * known @ v / (weight * fitted @ v + u + 1e-8)
        v *= weight * (known.T @ u) / (weight * ((mask * (u @ v.T)).T @ u) + v + 1e-8)
        fitted = mask * (u @ v.T)
        before = cost
        cost = (weight * np.sum((fitted - known) ** 2) + np.sum(u**2) + np.sum(v**2)) / 2
        if before - cost < 1e-4 * cost:
            return time.perf_counter() - start, cost


def same_cost(bench: Bench, rank: int) -> None:
    values, lots = planted(1500, 1000, 10, 0.1)
    with threadpool_limits(1):
        seconds, goal = numpy_nmf(values, (lots < 0.05).astype(float), rank, 1)
    file = listed(values, lots < 0.05).write(bench.scratch / "cells.tns")
    settings = {"rank": rank, "lambda": 1, "tolerance": 0}
    fit(
        bench, file, [*flags("nmf", **settings, iterations=100), "--no-validate", "--history=h.csv"]
    )
    costs = pd.read_csv(bench.scratch / "h.csv")["cost"].to_numpy()
    needed = int(np.argmax(costs <= goal)) + 1
    ours = fit(bench, file, flags("nmf", **settings, iterations=needed)).fit_seconds
    ours = ours if costs.min() <= goal else np.inf
    bench.versus(f"nmf, 5 % of 1500 x 1000, rank {rank}, the same cost", ours, seconds, least=50)
    bare = fit(bench, file, [*flags("nmf", **settings, iterations=needed), "--no-validate"])
    bench.versus("  without the check on held-out cells", bare.fit_seconds, seconds)


def against_grid(bench: Bench) -> None:
    values, lots = planted(400, 300, 5, 0.15)
    file = listed(values, lots < 0.1).write(bench.scratch / "cells.tns")
    test = listed(values, lots > 0.9)
    grid = [
        [*flags("nmf", rank=rank, **{"lambda": weight}), "--no-validate"]
        for rank, weight in itertools.product((1, 2, 3, 5, 10, 20, 100), (0.3, 1, 3, 10, 30))
    ]
    best = min(fit_and_test(bench, file, test, words)[1] for words in grid)
    chosen = fit_and_test(bench, file, test, flags("nmf"))[1]
    bench.row("nmf, no settings: RMSE over the best of a grid", chosen / best, most=1.03)


def run(bench: Bench) -> None:
    file = synthetic((6040, 3706, 35), 700_000).write(bench.scratch / "ratings.tns")
    seconds = fit(bench, file, flags("plft", rank=20, iterations=50, tolerance=0)).fit_seconds
    bench.row("plft, 700,000 cells, rank 20: an iteration", 1e3 * seconds / 50, "ms", most=25)
    same_cost(bench, 10)
    same_cost(bench, 100)
    against_grid(bench)
