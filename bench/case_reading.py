"""Reading text: a wide table and lists, beside pandas.read_csv."""

from pathlib import Path

import numpy as np
import pandas as pd
from frame import Bench, best_seconds

WIDE_BYTES = 200_000_000
LIST_ROWS = 5_000_000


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


def reading_seconds(bench: Bench, path: Path, cell: str, *flags: str) -> float:
    """All that a call takes but the fit, when it is asked for a single cell."""
    asked = bench.scratch / f"asked{path.suffix}"
    asked.write_text(cell)
    words = ["fill", path, "--at", asked, "-o", "out.csv", "--method", "mean", *flags]
    runs = [bench.tenfill(*words) for _ in range(2)]
    return min(run.wall_seconds - run.fit_seconds for run in runs)


def run(bench: Bench) -> None:
    path = bench.scratch / "table.csv"
    write_wide(path)
    ours = reading_seconds(bench, path, "0,0\n")
    peer = best_seconds(lambda: pd.read_csv(path))
    bench.versus("a wide CSV of 200 MB, against pandas.read_csv", ours, peer, least=1)

    write_list(path, "user,item,rating,timestamp\n", "{},{},{},{}\n")
    flags = ["--index", "user,item,timestamp:month", "--value", "rating"]
    ours = reading_seconds(bench, path, "user,item,timestamp\n1,1,1000000000\n", *flags)
    bench.row("a long CSV, binned by month", LIST_ROWS / ours / 1e6, "M rows/s", least=5)
    bench.versus("the same, against pandas.read_csv", ours, best_seconds(lambda: pd.read_csv(path)))

    write_list(path, "user,item,rating\n", "user-{0:x},item-{1:x},{2}\n")
    ours = reading_seconds(bench, path, "user,item\nuser-1,item-1\n", "--value", "rating")
    bench.row("a long CSV with text ids", LIST_ROWS / ours / 1e6, "M rows/s", least=5)

    path = path.rename(path.with_suffix(".tns"))
    write_list(path, "", "{0} {1} {4} {2}\n")
    ours = reading_seconds(bench, path, "1 1 1\n")
    bench.row("a .tns file of order 3", LIST_ROWS / ours / 1e6, "M rows/s", least=5)
