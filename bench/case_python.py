"""What a call from Python adds to the library's own time, on a million cells and rows."""

import time
from typing import Any

import numpy as np
import pandas as pd
from frame import Bench
from package import with_package


def overhead(x: Any, method: str, threads: int, repeats: int) -> tuple[float, float]:
    """The least seconds spent outside the library's complete(), and the least spent in it."""
    import tenfill

    native: Any = tenfill._native
    complete = native.complete
    inside: list[float] = []
    outside = []

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = complete(*arguments)
        inside.append(time.perf_counter() - start)
        return result

    native.complete = timed
    try:
        for _ in range(repeats):
            start = time.perf_counter()
            tenfill.fill(x, method, threads=threads, progress=False)
            outside.append(time.perf_counter() - start - inside[-1])
    finally:
        native.complete = complete
    return min(outside), min(inside)


def beyond_the_fit(table: Any, threads: int) -> float:
    """The median seconds of a call that are not its fit: the way in, the fills and the way out."""
    import tenfill

    seconds = []
    for _ in range(7):
        start = time.perf_counter()
        result = tenfill.complete(table, "mean", level=None, threads=threads, progress=False)
        seconds.append(time.perf_counter() - start - result.summary.fit_seconds)
        del result
    return float(np.median(seconds))


def measure_frames(bench: Bench) -> None:
    import polars as pl

    rng = np.random.default_rng(0)
    cells = rng.normal(size=(1_000_000, 30))
    frame = pd.DataFrame(np.where(rng.random(cells.shape) < 0.1, np.nan, cells)).add_prefix("c")
    polars = pl.from_pandas(frame)
    for name, table in (("pandas", frame), ("polars", polars), ("Arrow", polars.to_arrow())):
        seconds = beyond_the_fit(table, bench.threads)
        bench.row(f"a million rows by 30 from {name}, beyond the fit", seconds, "s", most=0.3)


def measure(bench: Bench) -> None:
    measure_frames(bench)
    bench.tenfill(
        "synth", "--kind", "sensors", "--shape", "100,100,100", "--noise", 0.1, "-o", "x.npy"
    )
    cube = np.load(bench.scratch / "x.npy")
    times = pd.date_range("2024", periods=10_000, freq="15min", tz="UTC")
    table = pd.DataFrame(cube.reshape(100, -1).T, times)
    for what, x, method, repeats in (
        ("ndarray", cube, "tnn", 3),
        ("ndarray", cube, "auto", 1),
        ("DataFrame with times", table, "auto", 1),
    ):
        outside, inside = overhead(x, method, bench.threads, repeats)
        note = f"{1000 * outside:.1f} ms on {inside:.3g} s"
        bench.row(f"{what}, {method}", 100 * outside / inside, "%", most=5, note=note)


def run(bench: Bench) -> None:
    with_package(measure, bench)
