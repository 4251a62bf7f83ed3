"""Reading text: a wide table and lists, beside pandas.read_csv."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from frame import Bench, SkippedError, best_seconds

WIDE_BYTES = 200_000_000
LIST_ROWS = 5_000_000
LISTS = [
    (
        "rows of a long CSV, binned by month",
        "list.csv",
        "user,item,rating,timestamp\n",
        "{},{},{},{}\n",
    ),
    (
        "rows of a long CSV with text ids",
        "list.csv",
        "user,item,rating\n",
        "user-{0:x},item-{1:x},{2}\n",
    ),
    ("rows of a .tns file of order 3", "list.tns", "", "{0} {1} {4} {2}\n"),
]


def write_wide(path: Path) -> None:
    """An hourly table of 100 sensors with a tenth missing: one block of numbers, repeated."""
    random = np.random.default_rng(0)
    numbers = random.lognormal(3, 1, (2000, 100)).round(3)
    numbers[random.random(numbers.shape) < 0.1] = np.nan
    block = pd.DataFrame(numbers).to_csv(header=False, index=False).splitlines()
    rows = WIDE_BYTES * len(block) // sum(len(line) + 21 for line in block)
    times = np.datetime64("1990-01-01T00:00:00") + np.arange(rows) * 3600
    with path.open("w") as file:
        file.write(",".join(["time", *(f"sensor{k}" for k in range(100))]) + "\n")
        file.writelines(
            f"{time},{block[k % len(block)]}\n" for k, time in enumerate(times.astype(str))
        )


def write_list(path: Path, header: str, pattern: str) -> None:
    """Ratings in no order, with power-law counts: a million rows, repeated."""
    random = np.random.default_rng(0)
    size = 1_000_000
    users, items = (
        (count * random.random(size) ** 3).astype(int) + 1 for count in (200_000, 50_000)
    )
    seconds = random.integers(900_000_000, 1_500_000_000, size)
    columns = (users, items, random.integers(1, 11, size) / 2, seconds, seconds % 64 + 1)
    block = "".join(map(pattern.format, *(column.tolist() for column in columns)))
    with path.open("w") as file:
        file.writelines([header, *[block] * (LIST_ROWS // size)])


def reading_seconds(bench: Bench, path: Path) -> float:
    """From the file to observations, with ids resolved and times laid out."""
    program = bench.command.parent / "bench" / "reading_bench"
    if not program.exists():
        raise SkippedError(f"{program} is absent; configure with -DTENFILL_BENCH=ON")
    environment = {**os.environ, "OMP_NUM_THREADS": str(bench.threads)}
    return float(subprocess.check_output([program, path], env=environment))


def run(bench: Bench) -> None:
    path = bench.scratch / "table.csv"
    write_wide(path)
    peer = best_seconds(lambda: pd.read_csv(path), 3)
    bench.versus(
        "a wide CSV of 200 MB, against pandas.read_csv", reading_seconds(bench, path), peer, least=1
    )
    ours = min(bench.tenfill("inspect", path).wall_seconds for _ in range(3))
    bench.versus("all of `tenfill inspect` on it, against the same", ours, peer)

    for what, name, header, pattern in LISTS:
        path.unlink()
        path = bench.scratch / name
        write_list(path, header, pattern)
        bench.row(what, LIST_ROWS / reading_seconds(bench, path) / 1e6, "M/s", least=5)
