"""An iteration of halrtc with a given rho, beside NumPy."""

import time

import numpy as np
from frame import Bench, best_seconds
from numpy_peers import Shrink, admm, shrink_by_gram, shrink_by_svd
from reference import Reference
from threadpoolctl import threadpool_limits


def our_step(tensor: Reference, threads: int) -> float:
    """From a short and a long run, so that setting up does not count."""

    def seconds(steps: int) -> float:
        settings = (f"rho={tensor.rho}", f"iterations={steps}", "tolerance=0")
        return min(tensor.fill("halrtc", *settings, threads=threads).fit_seconds for _ in range(3))

    return (seconds(40) - seconds(10)) / 30


def numpy_step(tensor: Reference, shrink: Shrink, steps: int) -> float:
    """The fastest of its iterations."""
    starts = []

    def timed(matrix: np.ndarray, threshold: float, keep: int) -> np.ndarray:
        starts.append(time.perf_counter())
        return shrink(matrix, threshold, keep)

    with threadpool_limits(1):
        admm(tensor.given, timed, tensor.rho, steps)
    return float(np.diff(starts[:: tensor.given.ndim]).min())


def bandwidth() -> float:
    """Bytes a second that one thread reads and writes, adding arrays far larger than the cache."""
    a, b = np.ones(25_000_000), np.ones(25_000_000)
    return 3 * a.nbytes / best_seconds(lambda: np.add(a, b, out=a), repeats=5)


def run(bench: Bench) -> None:
    small = our_step(Reference(bench, (28, 28, 28, 28), 2, 0.2), 1)
    tensor = Reference(bench, (50, 50, 50, 50), 2, 0.2)
    ours = our_step(tensor, 1)
    gram, svd = numpy_step(tensor, shrink_by_gram, 14), numpy_step(tensor, shrink_by_svd, 3)
    bench.versus("50^4, an iteration on one thread, NumPy with SVDs", ours, svd, 50)
    bench.versus("50^4, an iteration on one thread, NumPy with Gram matrices", ours, gram, 8)
    # Five grids are read and written once; the first axis takes three more reads and a write.
    moved = 14 * tensor.given.nbytes / ours
    share = 100 * moved / bandwidth()
    bench.row("share of one thread's memory bandwidth", share, "%", note=f"{moved / 1e9:.0f} GB/s")
    bench.versus("two threads against one", our_step(tensor, 2), ours, 1.6)
    bench.row("cost of ten times the cells (28^4 to 50^4)", ours / small, "times", most=13)
    copies = tensor.fill("halrtc").peak_bytes / tensor.given.nbytes
    bench.row("peak memory of the whole command, 50^4", copies, "copies", most=7)
