"""Lists of cells for the benchmarks of the factor models: synthetic ones and MovieLens."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from frame import Bench, Run
from numpy.typing import NDArray

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Cells:
    """Indices from 0, an axis a row, and a value for each cell."""

    indices: NDArray[np.integer]
    values: Floats

    def __getitem__(self, chosen: NDArray[np.bool_] | slice) -> "Cells":
        return Cells(self.indices[:, chosen], self.values[chosen])

    def matrix(self) -> "Cells":
        """Without the axes after the second."""
        return Cells(self.indices[:2], self.values)

    def split(self) -> tuple["Cells", "Cells"]:
        """Nine tenths to fit and one to test."""
        test = np.random.default_rng(0).random(len(self.values)) < 0.1
        return self[~test], self[test]

    def rmse(self, predicted: Floats) -> float:
        return float(np.sqrt(np.mean((predicted - self.values) ** 2)))

    def lines(self) -> bytes:
        """As in a .tns file, with values under 10. Many times quicker than `savetxt`."""
        ends = [np.full((len(self.values), 1), ord(mark), np.uint8) for mark in " .\n"]
        parts = []
        for axis in self.indices:
            parts += [_digits(axis + 1, len(str(axis.max() + 1)), padded=False), ends[0]]
        value = _digits(np.rint(self.values * 1000), 4, padded=True)
        text = np.hstack([*parts, value[:, :1], ends[1], value[:, 1:], ends[2]])
        return text[text != 0].tobytes()

    def write(self, path: Path) -> Path:
        path.write_bytes(self.lines())
        return path


def _digits(numbers: NDArray[np.number], width: int, *, padded: bool) -> NDArray[np.uint8]:
    """A row of characters for each number; leading zeros are 0 bytes unless `padded`."""
    rest = numbers.astype(np.uint32)
    text = np.zeros((len(numbers), width), np.uint8)
    for place in reversed(range(width)):
        text[:, place] = (rest % 10 + ord("0")) * (padded | (rest > 0))
        rest //= 10
    return text


def synthetic(shape: tuple[int, ...], count: int, part: int = 0) -> Cells:
    """Noisy ratings of rank 8 with biases. Counts follow a power law along the first two axes."""
    model, draw = np.random.default_rng(0), np.random.default_rng(part + 1)
    indices = np.empty((len(shape), count), np.int32)
    product = np.ones((count, 8), np.float32)
    values = 3.5 + 0.7 * draw.standard_normal(count, np.float32)
    for axis, length in enumerate(shape):
        places = (draw.random(count) ** (2.5 if axis < 2 else 1) * length).astype(np.int32)
        indices[axis] = model.permutation(length)[places]
        centre, spread = (0, 0.45) if axis < 2 else (1, 0.2)
        product *= model.normal(centre, spread, (length, 8)).astype(np.float32)[indices[axis]]
        values += model.normal(0, 0.3, length).astype(np.float32)[indices[axis]]
    return Cells(indices, np.clip(values + product.sum(1), 0.5, 6.5).round(3).astype(float))


def write_synthetic(path: Path, shape: tuple[int, ...], count: int) -> Path:
    """Writes a long list a part at a time."""
    size = 2_000_000
    with path.open("wb") as file:
        for part, first in enumerate(range(0, count, size)):
            file.write(synthetic(shape, min(size, count - first), part).lines())
    return path


def movielens(bench: Bench) -> Cells:
    """User, film and month."""
    rows = pd.read_csv(bench.data("ml-latest-small/ratings.csv"))
    months = rows["timestamp"].to_numpy().astype("datetime64[s]").astype("datetime64[M]")
    columns = [rows["userId"].to_numpy(), rows["movieId"].to_numpy(), months]
    indices = [np.unique(column, return_inverse=True)[1] for column in columns]
    return Cells(np.array(indices), rows["rating"].to_numpy(float))


def flags(method: str, **settings: object) -> list[str]:
    return ["--method", method, *(f"--set={key}={value}" for key, value in settings.items())]


def fit(bench: Bench, file: Path, words: list[str], threads: int = 1) -> Run:
    return bench.tenfill("fit", file, "-o", "model.tenfill", *words, threads=threads)


def fit_and_test(bench: Bench, train: Path, test: Cells, words: list[str]) -> tuple[Run, float]:
    """A fit on one thread, and its RMSE on the test cells."""
    asked = test.write(bench.scratch / "asked.tns")
    run = bench.tenfill("fill", train, "--at", asked, "-o", "out.tns", *words, threads=1)
    return run, test.rmse(np.loadtxt(bench.scratch / "out.tns", usecols=-1))
