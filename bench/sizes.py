#!/usr/bin/env python3
"""Time a built tenfill, with nothing set, on made-up data of the sizes that users bring.

    python3 bench/sizes.py [--scale 0.1] [--limit SECONDS] [--against COMMAND] [WORD...] [-- FLAGS]

A row gives the whole command's wall time, the cores that it kept busy, its peak memory, and its
RMSE over that of a plain peer. `--scale` shortens the longest axis, and `--against` adds a row for
another build. Needs numpy, scipy and pandas.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from frame import add_comparisons, suite_options, suite_parser
from scipy import ndimage, signal

Made = tuple[np.ndarray, np.ndarray]  # the truth, and which cells are hidden
Maker = Callable[[np.random.Generator, float], Made]


def normal(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.standard_normal(shape, np.float32)


def lingering(noise: np.ndarray, memory: float) -> np.ndarray:
    gain, feedback = np.array([np.sqrt(1 - memory**2)], "f4"), np.array([1, -memory], "f4")
    return signal.lfilter(gain, feedback, noise, axis=0)


def field(
    rng: np.random.Generator, shape: tuple[int, ...], widths: tuple[float, ...]
) -> np.ndarray:
    smooth = ndimage.gaussian_filter(normal(rng, *shape), widths, mode="wrap", truncate=3)
    return smooth / smooth.std()


def sensors(steps: int, count: int, day: int) -> Maker:
    """Daily profiles, disturbances shared by near sensors, and outages of up to half a day."""

    def make(rng: np.random.Generator, scale: float) -> Made:
        length = max(int(steps * scale), 3 * day)
        profiles = field(rng, (day, 6), (max(day / 30, 1.5), 0))[np.arange(length) % day]
        near = lingering(field(rng, (length, count), (0, 2)), 0.97)
        truth = 60 + 4 * profiles @ normal(rng, 6, count) + 5 * near + normal(rng, length, count)
        outages = np.repeat(rng.random((length // (day // 2) + 1, count)) < 0.1, day // 2, axis=0)
        order = rng.permutation(count)
        return truth[:, order], outages[:length] | (rng.random(truth.shape, np.float32) < 0.05)

    return make


def sea(days: int, rows: int, columns: int) -> Maker:
    def make(rng: np.random.Generator, scale: float) -> Made:
        shape = (max(int(days * scale), 8), rows, columns)
        truth = 18 + 2 * field(rng, shape, (3, 14, 14)) + 0.5 * field(rng, shape, (1, 3, 3))
        return truth + 0.05 * normal(rng, *shape), field(rng, shape, (0, 12, 12)) > 0.1

    return make


def photo(rows: int, columns: int) -> Maker:
    def make(rng: np.random.Generator, scale: float) -> Made:
        shape = (max(int(rows * scale), 64), columns)
        shade = 40 * np.sign(field(rng, shape, (9, 9))) + 12 * field(rng, shape, (2, 2))
        truth = 128 + shade[..., None] + 10 * field(rng, (*shape, 3), (6, 6, 0))
        return truth.round().clip(0, 255), np.repeat(rng.random((*shape, 1)) < 0.5, 3, axis=2)

    return make


def records(rows: int, columns: int, rank: int) -> Maker:
    """Columns that are bent functions of a few hidden traits."""

    def make(rng: np.random.Generator, scale: float) -> Made:
        tall = rows >= columns
        shape = (
            (max(int(rows * scale), 100), columns)
            if tall
            else (rows, max(int(columns * scale), 100))
        )
        inner = np.tanh(normal(rng, shape[0], rank) @ normal(rng, rank, 4 * rank) / rank**0.5)
        truth = inner @ normal(rng, 4 * rank, shape[1]) / rank**0.5 + 0.2 * normal(rng, *shape)
        return truth, rng.random(shape, np.float32) < 0.2

    return make


CASES: dict[str, Maker] = {
    "table/150x6": records(150, 6, 2),
    "table/5000x20": records(5000, 20, 4),
    "table/1Mx30": records(1_000_000, 30, 5),
    "table/50kx600": records(50_000, 600, 12),
    "table/200x20k": records(200, 20_000, 8),
    "series/one-2M": sensors(2_000_000, 1, 1440),
    "series/2000x12": sensors(2000, 12, 24),
    "series/34kx207": sensors(34_272, 207, 288),
    "series/28kx883": sensors(28_224, 883, 288),
    "maps/365x200x300": sea(365, 200, 300),
    "images/2000x3000": photo(2000, 3000),
}


def plain_fill(name: str, given: np.ndarray) -> np.ndarray:
    """The column's mean for a table; otherwise linear interpolation along the first axis."""
    flat = pd.DataFrame(given.reshape(len(given), -1))
    filled = (
        flat.fillna(flat.mean())
        if name.startswith("table")
        else flat.interpolate(limit_direction="both")
    )
    return filled.fillna(np.nanmean(given)).to_numpy().reshape(given.shape)


def peak_bytes(process: int) -> float:
    """From /proc, since a child's own accounting starts at its parent's peak."""
    fields = dict(
        row.split(":", 1) for row in Path(f"/proc/{process}/status").read_text().splitlines()
    )
    return 1024.0 * int(fields.get("VmHWM", "0 kB").split()[0])


def timed(words: list[str], limit: float) -> tuple[dict | None, float, float, float]:
    """The summary (None on failure), wall and CPU seconds, and peak bytes."""
    with tempfile.TemporaryFile() as printed:
        start, peak = time.perf_counter(), 0.0
        child = subprocess.Popen([*words, "--json", "--quiet"], stdout=printed)
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            peak = max(peak, peak_bytes(child.pid))
            if time.perf_counter() - start > limit:
                os.kill(child.pid, 9)
            time.sleep(0.005)
        wall, (_, child.returncode, used) = time.perf_counter() - start, ended
        printed.seek(0)
        return (
            None if child.returncode else json.load(printed),
            wall,
            used.ru_utime + used.ru_stime,
            peak,
        )


def measure(
    name: str, command: str, flags: list[str], scale: float, limit: float, seed: int
) -> dict:
    truth, hidden = CASES[name](np.random.default_rng(seed), scale)
    given = np.where(hidden, np.nan, truth).astype(np.float32)
    with tempfile.TemporaryDirectory() as work:
        source, target = Path(work, "in.npy"), Path(work, "out.npy")
        np.save(source, given)
        summary, wall, cpu, peak = timed(
            [command, "fill", str(source), "-o", str(target), *flags], limit
        )
        row = {"case": name, "cells": given.size, "seconds": wall, "cpu": cpu, "peak": peak}
        if not summary:
            return row | {"ratio": np.nan, "blend": "failed, or ran out of time"}
        ours, plain = (
            np.sqrt(np.nanmean((x - truth)[hidden] ** 2))
            for x in (np.load(target), plain_fill(name, given))
        )
    used = sorted((c for c in summary["candidates"] if c.get("weight")), key=lambda c: -c["weight"])
    return row | {"ratio": ours / plain, "blend": " ".join(c["name"] for c in used[:3])}


def line(row: dict) -> str:
    return (
        f"{row['case']:18}{row['cells'] / 1e6:8.3f}{row['seconds']:9.2f}"
        f"{row['cpu'] / row['seconds']:7.1f}"
        f"{row['cpu'] / row['cells'] * 1e6:9.1f}{row['peak'] / 1e9:7.2f}{row['ratio']:7.3f}"
        f"  {row['blend']}"
    )


HEAD = f"{'case':18}{'M cells':>8}{'s':>9}{'cores':>7}{'us/cell':>9}{'GB':>7}{'error':>7}  blend"


def table(
    names: list[str],
    command: str,
    flags: list[str],
    against: str | None = None,
    scale: float = 1,
    limit: float = 600,
    seed: int = 0,
    other_flags: list[str] | None = None,
) -> None:
    print(HEAD)
    speeds = []
    for name in names:
        ours = measure(name, command, flags, scale, limit, seed)
        print(line(ours), flush=True)
        if against:
            other = measure(name, against, other_flags or flags, scale, limit, seed)
            speeds.append(other["seconds"] / ours["seconds"])
            print(line(other | {"case": f"  other, {speeds[-1]:.1f} x"}), flush=True)
    if against:
        print(f"{geometric_mean(speeds):.2f} times as fast, as a geometric mean")


def main() -> None:
    parser = suite_parser(__doc__)
    add_comparisons(parser)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--limit", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    args = suite_options(parser, CASES)
    table(
        args.chosen,
        args.command,
        args.flags,
        args.against,
        args.scale,
        args.limit,
        args.seed,
        args.other_flags,
    )


if __name__ == "__main__":
    main()
