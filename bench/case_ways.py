"""Every way in other than a plain fill, on a small and a large input, beside that fill."""

from functools import partial

import numpy as np
import pandas as pd
import sizes
from frame import Bench, best_seconds
from package import with_package

FORMATS = ("csv", "xlsx", "parquet", "dta", "npy", "npz", "mat", "nc", "h5", "tif")
SIZES = {"small": 2000, "large": 200_000}


def readings(steps: int) -> np.ndarray:
    truth, hidden = sizes.sensors(steps, 12, 24)(np.random.default_rng(1), 1)
    return np.where(hidden, np.nan, truth).round(2).astype(np.float32)


def commands(bench: Bench) -> float:
    """Returns the seconds of the plain fill."""
    plain = bench.tenfill("fill", "in.npy", "-o", "out.npy").wall_seconds
    bench.row("  fill", plain, "s")
    ways = {
        "fill --lower --upper": ("fill", "in.npy", "--lower", "low.npy", "--upper", "high.npy"),
        "fill --report": ("fill", "in.npy", "--report", "page.html"),
        "fill --draws 5": ("fill", "in.npy", "--draws", 5),
        "fit": ("fit", "in.npy", "-o", "saved.model"),
        "fill --model": ("fill", "in.npy", "--model", "saved.model"),
        "compare of three methods": ("compare", "in.npy", "--methods", "line,kalman,var"),
    }
    for name, words in ways.items():
        output = ("-o", "out.npy") if words[0] == "fill" else ()
        bench.row(f"  {name}", bench.tenfill(*words, *output).wall_seconds / plain, "fills")
    return plain


def formats(bench: Bench, plain: float, most: float | None) -> None:
    table = pd.DataFrame(np.load(bench.scratch / "in.npy")).add_prefix("sensor")
    table.to_parquet(bench.scratch / "gaps.parquet")
    table.to_stata(bench.scratch / "gaps.dta", write_index=False)
    for kind in FORMATS:
        # The other files are made by a fill that leaves the long gaps.
        if kind not in ("parquet", "dta"):
            bench.tenfill("fill", "in.npy", "-o", f"gaps.{kind}", "--method=line", "--max-gap=1")
        run = bench.tenfill("fill", f"gaps.{kind}", "-o", f"out.{kind}", "--method", "line")
        seconds = run.wall_seconds - run.fit_seconds
        bench.row(f"  reading and writing .{kind}", seconds / plain, "fills", most=most)


def ratings(bench: Bench, count: int) -> None:
    rng = np.random.default_rng(1)
    user, item = rng.integers(count // 40, size=count), rng.zipf(1.3, count) % (count // 50)
    tastes, traits = rng.normal(size=(2, count // 40, 4))
    rating = 3 + (tastes[user] * traits[item]).sum(1) / 2 + rng.normal(0, 0.5, count)
    table = pd.DataFrame({"user": user, "item": item, "rating": rating.round().clip(1, 5)})
    table.drop_duplicates(["user", "item"]).to_csv(bench.scratch / "list.csv", index=False)
    table[["user", "item"]].to_csv(bench.scratch / "cells.csv", index=False)
    reading = ("--index", "user,item", "--value", "rating")
    fit = bench.tenfill("fit", "list.csv", "-o", "list.model", *reading).wall_seconds
    bench.row(f"  fit of {count:,} ratings", fit, "s")
    for words in (
        ("predict", "list.model", "cells.csv", "-o", "out.csv"),
        ("top", "list.model", "--for", f"user={user[0]}"),
    ):
        bench.row(f"  {words[0]}", bench.tenfill(*words).wall_seconds / fit, "fits")


def estimator(bench: Bench) -> None:
    import tenfill

    for size, rows in SIZES.items():
        truth, hidden = sizes.records(rows, 12, 3)(np.random.default_rng(1), 1)
        table = np.where(hidden, np.nan, truth)
        imputer = tenfill.Imputer(threads=bench.threads)
        fit = best_seconds(partial(imputer.fit, table))
        again = best_seconds(partial(imputer.transform, table))
        bench.row(f"Imputer.fit, {size}", fit, "s")
        bench.row("  transform", again / fit, "fits")


def run(bench: Bench) -> None:
    for size, steps in SIZES.items():
        print(f"  {size}: {steps:,} steps of 12 sensors")
        np.save(bench.scratch / "in.npy", readings(steps))
        formats(bench, commands(bench), 1 if size == "large" else None)
        ratings(bench, 5 * steps)
    with_package(estimator, bench)
