"""The reference experiment: a Tucker tensor of low rank with uniform gaps."""

from dataclasses import dataclass

import numpy as np
from frame import Bench, Run


@dataclass
class Reference:
    """A tensor of the reference experiment, written to the scratch folder."""

    bench: Bench
    shape: tuple[int, ...]
    rank: int
    observed: float
    seed: int = 0

    def __post_init__(self) -> None:
        self.bench.tenfill(
            *("synth", "-o", "given.npy", "--truth", "truth.npy", "--seed", self.seed),
            *("--shape", ",".join(map(str, self.shape))),
            *("--rank", self.rank, "--observed", self.observed),
        )
        self.given = np.load(self.bench.scratch / "given.npy")
        self.truth = np.load(self.bench.scratch / "truth.npy")
        self.rho = 3 / np.sqrt(np.nanmean(self.given**2) * self.given.size)

    def fill(self, method: str, *settings: str, threads: int | None = None) -> Run:
        flags = [word for setting in settings for word in ("--set", setting)]
        words = ("fill", "given.npy", "-o", "filled.npy", "--method", method, *flags)
        return self.bench.tenfill(*words, threads=threads)

    def error(self, filled: np.ndarray | None = None, scale: float = 1) -> float:
        """The RSE of `filled`, or of the last fill."""
        if filled is None:
            filled = np.load(self.bench.scratch / "filled.npy")
        return float(np.linalg.norm(filled / scale - self.truth) / np.linalg.norm(self.truth))
