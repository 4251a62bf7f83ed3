"""auto on the Hangzhou metro counts, beside scikit-learn's IterativeImputer."""

import time
import warnings

import numpy as np
from frame import Bench
from numpy.typing import NDArray
from scipy.io import loadmat
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer


def run(bench: Bench) -> None:
    counts = loadmat(bench.data("hangzhou.mat"))["tensor"].astype(float)
    scored = (np.random.default_rng(0).random(counts.shape) < 0.3) & (counts > 0)
    given = np.ascontiguousarray(np.where(scored | (counts == 0), np.nan, counts))
    np.save(bench.scratch / "given.npy", given)

    def rmse(filled: NDArray[np.float64]) -> float:
        return float(np.sqrt(np.mean((filled - counts)[scored] ** 2)))

    # A row for each time, and a column for each station.
    start = time.perf_counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        table = IterativeImputer().fit_transform(given.reshape(len(given), -1).T)
    peer = time.perf_counter() - start
    bench.row("IterativeImputer's RMSE", rmse(table.T.reshape(given.shape)))

    for effort in ("normal", "quick"):
        fill = bench.tenfill("fill", "given.npy", "-o", "filled.npy", "--effort", effort)
        bench.row(f"RMSE at --effort {effort}", rmse(np.load(bench.scratch / "filled.npy")))
        bench.versus("the whole command, IterativeImputer", fill.wall_seconds, peer, 1)
