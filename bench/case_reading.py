"""Reading text: a wide table and lists, beside pandas.read_csv."""

from pathlib import Path

import numpy as np
import pandas as pd
from frame import Bench, best_seconds

WIDE_BYTES = 200_000_000
LIST_ROWS = 10_000_000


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
        file.writelines(f"{time},{block[k % len(block)]}\n" for k, time in enumerate(times.astype(str)))


def write_list(path: Path, header: str, pattern: str) -> None:
    """Ratings in no order, with power-law counts: a million rows, repeated."""
    random = np.random.default_rng(0)
    size = 1_000_000
    users, items = ((count * random.random(size) ** 3).astype(int) + 1 for count in (200_000, 50_000))
    seconds = random.integers(900_000_000, 1_500_000_000, size)
    columns = (users, items, random.integers(1, 11, size) / 2, seconds, seconds % 64 + 1)
    block = "".join(map(pattern.format, *(column.tolist() for column in columns)))
    with path.open("w") as file:
        file.writelines([header, *[block] * (LIST_ROWS // size)])


def run(bench: Bench) -> None:
    wide = bench.scratch / "wide.csv"
    write_wide(wide)
    ours, _ = bench.reading(wide)
    bench.versus("a wide CSV of 200 MB, against pandas", ours, best_seconds(lambda: pd.read_csv(wide)), least=1)
