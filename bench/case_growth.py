"""How the default method's time grows with the data, and how much of it is serial."""

import os
import resource
import time

import numpy as np
import sizes
from frame import Bench
from scipy.io import loadmat

#: Each smaller case, and one with ten times as much along one axis.
PAIRS = {
    "rows of 30 columns": (sizes.records(20_000, 30, 5), sizes.records(200_000, 30, 5)),
    "columns of 10,000 rows": (sizes.records(10_000, 60, 8), sizes.records(10_000, 600, 8)),
    "steps of 20 sensors": (sizes.sensors(15_000, 20, 96), sizes.sensors(150_000, 20, 96)),
    "sensors of 6000 steps": (sizes.sensors(6000, 60, 96), sizes.sensors(6000, 600, 96)),
}


def seconds_of(bench: Bench, given: np.ndarray) -> tuple[float, float]:
    """Wall and CPU seconds."""
    np.save(bench.scratch / "in.npy", given.astype(np.float32))
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    bench.tenfill("fill", "in.npy", "-o", "out.npy")
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def made(maker: sizes.Maker) -> np.ndarray:
    truth, hidden = maker(np.random.default_rng(1), 1)
    return np.where(hidden, np.nan, truth)


def run(bench: Bench) -> None:
    for name, pair in PAIRS.items():
        small, large = (seconds_of(bench, made(maker))[0] for maker in pair)
        note = f"{small:.3g} s and {large:.3g} s"
        bench.row(f"ten times the {name}", large / small, "times", most=12, note=note)
    if bench.threads < 2:
        return
    # Threads that wait must not count as busy.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    metro = loadmat(bench.data("hangzhou.mat"))["tensor"]
    load = np.genfromtxt(bench.data("ETTh1.csv"), delimiter=",", skip_header=1)[:, 1:]
    table = sizes.records(5000, 20, 4)(np.random.default_rng(1), 1)[0]
    for name, truth in {"Hangzhou": metro, "ETTh1": load, "a table": table}.items():
        hidden = np.random.default_rng(1).random(truth.shape) < 0.3
        wall, cpu = seconds_of(bench, np.where(hidden, np.nan, truth))
        serial = (bench.threads * wall - cpu) / (bench.threads - 1) / cpu
        bench.row(f"serial share, {name}", 100 * serial, "%", most=3)
    del os.environ["OMP_WAIT_POLICY"]
