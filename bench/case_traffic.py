"""tnn on the Hangzhou metro counts, beside the same iteration in NumPy."""

import numpy as np
from frame import Bench, best_seconds
from numpy_peers import admm, shrink_by_gram
from scipy.io import loadmat
from threadpoolctl import threadpool_limits


def run(bench: Bench) -> None:
    counts = loadmat(bench.data("hangzhou.mat"))["tensor"].astype(float).transpose(0, 2, 1)
    hidden = np.random.default_rng(0).random(counts.shape) < 0.3
    given = np.ascontiguousarray(np.where(hidden | (counts == 0), np.nan, counts))
    np.save(bench.scratch / "given.npy", given)
    rho = 1 / np.sqrt(np.nanmean(given**2) * given.size)
    words = ("fill", "given.npy", "-o", "filled.npy", "--method", "tnn", "--set", "theta=0.1")
    for threads in sorted({1, bench.threads}):
        ours = min(bench.tenfill(*words, threads=threads).fit_seconds for _ in range(5))
        with threadpool_limits(threads):
            peer = best_seconds(lambda: admm(given, shrink_by_gram, rho, 100, 1.05, 0.1), 3)
        bench.versus(f"a fit with --threads {threads}, NumPy with Gram matrices", ours, peer, 5)
