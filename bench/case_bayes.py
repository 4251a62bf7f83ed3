"""A sweep of `bayes` beside one of myFM, at rank 10 on one thread."""

import myfm
import numpy as np
from frame import Bench, best_seconds
from lists import Cells, fit, flags, movielens, synthetic
from scipy import sparse

RANK = 10


def myfm_sweep(cells: Cells, sweeps: int) -> float:
    """Seconds a sweep, with a one-hot group for each axis: biases and all pairwise terms."""
    rows = np.arange(len(cells.values))
    groups = [sparse.csr_matrix((np.ones(len(rows)), (rows, axis))) for axis in cells.indices]
    features = sparse.hstack(groups, format="csr")

    def sample(count: int) -> float:
        return best_seconds(
            lambda: myfm.MyFMRegressor(rank=RANK).fit(
                features,
                cells.values,
                n_iter=count,
                n_kept_samples=1,
                group_shapes=[group.shape[1] for group in groups],
            )
        )

    # The difference leaves out its start-up.
    return (sample(sweeps + 1) - sample(1)) / sweeps


def compare(bench: Bench, name: str, cells: Cells, peer_sweeps: int) -> None:
    sweeps = 10 * peer_sweeps
    for axes, chosen in (("2 axes", cells.matrix()), ("3 axes", cells)):
        file = chosen.write(bench.scratch / "cells.tns")
        peer = myfm_sweep(chosen, peer_sweeps)
        plain = flags(
            "bayes", rank=RANK, iterations=sweeps, terms="pairs", implicit="no", scales="no"
        )
        ours = fit(bench, file, plain).fit_seconds / sweeps
        bench.versus(f"{name}, {axes}, the same terms", ours, peer, least=5)
        ours = fit(bench, file, flags("bayes", rank=RANK, iterations=sweeps)).fit_seconds / sweeps
        bench.versus(f"{name}, {axes}, all of our terms", ours, peer)


def run(bench: Bench) -> None:
    compare(bench, "700,000 synthetic", synthetic((6040, 3706, 35), 700_000), 4)
    compare(bench, "MovieLens", movielens(bench), 20)
