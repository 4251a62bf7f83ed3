"""The time that `als` takes to reach a peer's final RMSE, on one thread."""

import math
import time

import cmfrec
import numpy as np
import pandas as pd
import surprise
from frame import Bench
from lists import Cells, fit, fit_and_test, flags, movielens, synthetic
from threadpoolctl import threadpool_limits

RANK = 16


def table(cells: Cells) -> pd.DataFrame:
    user, item = cells.indices
    return pd.DataFrame({"UserId": user, "ItemId": item, "Rating": cells.values})


def run_cmfrec(train: Cells, test: Cells) -> tuple[float, float]:
    """Its seconds and RMSE, with its default solver, penalty and ten iterations."""
    model = cmfrec.CMF(k=RANK, nthreads=1, verbose=False, precompute_for_predictions=False)
    rows = table(train)
    start = time.perf_counter()
    with threadpool_limits(1):
        model.fit(rows)
    seconds = time.perf_counter() - start
    return seconds, test.rmse(np.nan_to_num(model.predict(*test.indices), nan=train.values.mean()))


def run_surprise(train: Cells, test: Cells) -> tuple[float, float]:
    """Its seconds and RMSE, with its default steps, penalty and twenty epochs."""
    reader = surprise.Reader(rating_scale=(train.values.min(), train.values.max()))
    ratings = surprise.Dataset.load_from_df(table(train), reader).build_full_trainset()
    model = surprise.SVD(n_factors=RANK, random_state=0)
    start = time.perf_counter()
    model.fit(ratings)
    seconds = time.perf_counter() - start
    return seconds, test.rmse(np.array([model.predict(*pair).est for pair in test.indices.T]))


def compare(bench: Bench, name: str, cells: Cells, penalty: float) -> None:
    train, test = cells.matrix().split()
    file = train.write(bench.scratch / "train.tns")
    for peer, call, least in (("cmfrec", run_cmfrec, 3), ("Surprise's SVD", run_surprise, 10)):
        seconds, goal = call(train, test)
        ours = math.inf
        for iterations in range(1, 21):
            settings = {"rank": RANK, "lambda": penalty, "iterations": iterations, "tolerance": 0}
            fitted, error = fit_and_test(bench, file, test, flags("als", **settings))
            if error <= goal:
                ours = fitted.fit_seconds
                break
        bench.versus(f"{name}, {peer}, RMSE {goal:.4f}", ours, seconds, least)
        bare = fit(bench, file, [*flags("als", **settings), "--no-validate"])
        bench.versus("  without the check on held-out cells", bare.fit_seconds, seconds)


def run(bench: Bench) -> None:
    compare(bench, "a million synthetic", synthetic((6040, 3706), 1_000_000), 0.04)
    compare(bench, "MovieLens", movielens(bench), 0.1)
